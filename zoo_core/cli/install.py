"""`zoo install`."""

import re
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from zoo_core.catalogue import CORE, KnownPlugin, known_plugins
from zoo_core.cli.options import completing
from zoo_core.errors import ZooError, unknown
from zoo_core.terminal import say

_URL = re.compile(r"(?:[\w.-]+(?:\[[\w,]+\])? ?@ ?)?[a-z][a-z+]*://\S+")


@click.command()
@click.argument("plugins", nargs=-1, required=True, shell_complete=completing(known_plugins))
@click.option("--dry-run", is_flag=True, help="Show the command, and stop.")
def install(plugins: tuple[str, ...], dry_run: bool) -> None:
    """Install PLUGINS, each by its name, path or URL, into this environment."""
    known = known_plugins()
    command = [*_installer(), *(_requirement(each, known) for each in plugins)]
    say(shlex.join(command))
    if dry_run:
        return
    others = [each for each in known.values() if each.requirement() not in command]
    with TemporaryDirectory() as folder:
        pins = Path(folder, "constraints.txt")
        pins.write_text(f"{CORE}=={version(CORE)}\n" + "".join(map(_pin, others)), "utf-8")
        if subprocess.run([*command, "--constraint", pins], stdout=sys.stderr).returncode:
            raise ZooError("The installer failed, for the reason that it gives above.")


def _installer() -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--python", sys.executable]
    raise ZooError("This environment has neither pip nor uv. Get pip with: python -m ensurepip")


def _requirement(wanted: str, known: dict[str, KnownPlugin]) -> str:
    for plugin in known.values():
        if wanted in (plugin.name, plugin.package, *plugin.models, *plugin.tasks):
            if requirement := plugin.requirement():
                return requirement
            raise ZooError(
                f"The installer kept no record of where {CORE} came from. Give the path of "
                f"{plugin.package}'s wheel, or of {plugin.path} in a clone."
            )
    if _URL.fullmatch(wanted):
        return wanted
    if (path := Path(wanted).expanduser()).exists():
        return str(path.resolve())
    raise unknown("plugin", wanted, known)


def _pin(plugin: KnownPlugin) -> str:
    """Should something depend on one of ours, this keeps an index's namesake from standing in."""
    try:
        return f"{plugin.package}=={version(plugin.package)}\n"
    except PackageNotFoundError:
        return f"{plugin.requirement() or f'{plugin.package}<0'}\n"
