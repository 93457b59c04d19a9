"""Tools for the authors of plugins: start one, check it, and pack a trained model."""

from zoo_core import hookimpl


@hookimpl
def zoo_commands() -> dict[str, str]:
    return {name: f"zoo_devkit.commands:{name}" for name in ("new", "check", "pack")}
