"""What a plugin can contribute. Its entry module, in the group `zoo`, implements any of these."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pluggy import HookimplMarker, HookspecMarker

GROUP = "zoo"
hookspec = HookspecMarker(GROUP)
hookimpl = HookimplMarker(GROUP)


@hookspec
def zoo_tasks() -> Mapping[str, str]:
    """Task names, each with its `module:Class`. The module is imported on first use."""
    return {}


@hookspec
def zoo_models() -> Mapping[str, Path]:
    """Model names, each with its folder."""
    return {}


@hookspec
def zoo_architectures() -> Mapping[str, Mapping[str, Any]]:
    """Further architectures, as `task/name`, each with the fields of `zoo_core.Architecture`."""
    return {}


@hookspec
def zoo_commands() -> Mapping[str, str]:
    """Subcommands of `zoo`, each with the `module:name` of a click command."""
    return {}


@hookspec
def zoo_formats() -> Mapping[str, Mapping[str, Any]]:
    """File formats, each with the fields of `zoo_core.files.formats.Format`."""
    return {}
