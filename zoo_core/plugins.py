"""Finds the installed plugins, and asks each what it contributes."""

import logging
import re
from collections import defaultdict
from functools import cache
from importlib.metadata import Distribution, entry_points
from pkgutil import resolve_name
from typing import Any, NamedTuple

import pluggy
from packaging.specifiers import SpecifierSet

from zoo_core import __version__, hooks
from zoo_core.errors import ZooError

log = logging.getLogger(__name__)

_NEEDS_CORE = re.compile(r"(?i)zoo[-_.]core(?:\[.*\])? ?\(?([<>=!~][^;)]*)\)?")


class Claim(NamedTuple):
    """A package's offer of a task or model under some name."""

    package: str
    value: Any


class Plugins:
    """The loaded entry modules. One that fails is reported and left out; the rest still work."""

    def __init__(self) -> None:
        self.failures: dict[str, str] = {}
        self._packages: dict[str, str] = {}
        self._manager = pluggy.PluginManager(hooks.GROUP)
        self._manager.add_hookspecs(hooks)
        for entry in entry_points(group=hooks.GROUP):
            package = entry.dist.name if entry.dist else entry.name
            if entry.dist and (mismatch := _mismatch(entry.dist)):
                self._fail(package, mismatch)
                continue
            try:
                self.register(entry.load(), package)
            except (Exception, SystemExit) as error:
                self._fail(package, failure(package, error))

    def register(self, plugin: object, package: str) -> None:
        """Add a plugin: any object or module with `hookimpl` functions."""
        name = f"{package}:{id(plugin)}"
        self._packages[name] = package
        self._manager.register(plugin, name)

    def claims(self, hook: str) -> dict[str, list[Claim]]:
        """Every name offered through `hook`, with all the packages that offer it."""
        claims = defaultdict(list)
        # Called one by one, not through pluggy's loop, which would stop at the first failure.
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            package = self._packages[implementation.plugin_name]
            try:
                for name, value in implementation.function().items():
                    claims[name].append(Claim(package, value))
            except Exception as error:
                self._fail(package, failure(package, error))
        return dict(sorted(claims.items()))

    def _fail(self, package: str, message: str) -> None:
        if package not in self.failures:
            self.failures[package] = message
            log.warning("%s", message)


@cache
def installed() -> Plugins:
    return Plugins()


def imported(kind: str, name: str, claims: list[Claim]) -> Any:
    """What the one claim to a name points at."""
    package, target = sole(kind, name, claims)
    try:
        return resolve_name(target)
    except Exception as error:
        raise ZooError(failure(package, error)) from error


def _mismatch(plugin: Distribution) -> str | None:
    """Installers only warn when an upgrade leaves a plugin behind."""
    for needed in filter(None, map(_NEEDS_CORE.fullmatch, plugin.requires or ())):
        if not SpecifierSet(needed[1]).contains(__version__, prereleases=True):
            return (
                f"The plugin {plugin.name} {plugin.version} needs zoo-core {needed[1]}, and this "
                f"is {__version__}. Upgrade one of them, or uninstall the plugin."
            )
    return None


def failure(package: str, error: BaseException) -> str:
    return (
        f"The plugin {package} failed to load ({type(error).__name__}: {error}). "
        "Reinstall or uninstall it."
    )


def sole(kind: str, name: str, claims: list[Claim]) -> Claim:
    """The one claim to a name. Picking among several would make answers depend on install order."""
    if len(claims) > 1:
        packages = " and ".join(sorted(claim.package for claim in claims))
        raise ZooError(f"{packages} both provide the {kind} {name!r}. Uninstall one of them.")
    return claims[0]
