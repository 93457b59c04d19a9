"""The plugins that the registry files know, installed or not, and where each installs from."""

import json
import os
import shlex
import tomllib
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path

from zoo_core.errors import ZooError

CORE = "zoo-core"
#: Names further registry files, separated as in PATH.
REGISTRY_VARIABLE = "ZOO_REGISTRY"


@dataclass(frozen=True)
class KnownPlugin:
    name: str
    package: str
    #: Relative to the core's source, or to a team's registry file.
    path: str = ""
    url: str = ""
    tasks: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    models: dict[str, dict[str, str]] = field(default_factory=dict)

    def install_command(self) -> str:
        return shlex.join(["zoo", "install", self.name])

    def requirement(self) -> str | None:
        """Always with its place, or None if that is unknown: a bare name would go to an index."""
        url = self.url or self._beside_the_core()
        return url and f"{self.package} @ {url}"

    def _beside_the_core(self) -> str | None:
        origin = json.loads(distribution(CORE).read_text("direct_url.json") or "{}")
        if vcs := origin.get("vcs_info"):
            return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}#subdirectory={self.path}"
        if "dir_info" in origin:
            return f"{origin['url'].rstrip('/')}/{self.path}"
        if origin.get("url", "").endswith(".whl"):
            folder, _, wheel = origin["url"].rpartition("/")
            return f"{folder}/{wheel.replace('zoo_core', self.package.replace('-', '_'))}"
        if origin.get("url", "").endswith(".zip"):
            return f"{origin['url']}#subdirectory={self.path}"
        return None


def known_plugins() -> dict[str, KnownPlugin]:
    """Ours, then a team's, which wins where both have a name."""
    in_wheel = Path(__file__).with_name("registry.toml")
    in_checkout = Path(__file__).parent.with_name("registry.toml")
    known = _read(in_wheel if in_wheel.exists() else in_checkout, is_ours=True)
    for path in filter(None, os.environ.get(REGISTRY_VARIABLE, "").split(os.pathsep)):
        known |= _read(Path(path).expanduser(), is_ours=False)
    return known


def _read(file: Path, is_ours: bool) -> dict[str, KnownPlugin]:
    known = {}
    try:
        for name, entry in tomllib.loads(file.read_text("utf-8-sig"))["plugins"].items():
            if not is_ours and "url" not in entry:
                entry["url"] = (file.parent / entry["path"]).resolve().as_uri()
            entry["models"] = {
                model: {"task": each["task"], "description": each.get("description", "")}
                for model, each in entry.get("models", {}).items()
            }
            known[name] = KnownPlugin(name, **entry)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"it lacks the key {error}" if isinstance(error, KeyError) else error
        raise ZooError(f"The registry {file} cannot be used: {cause}.") from error
    return known
