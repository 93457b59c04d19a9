"""Looks models and tasks up by name. Listing them imports none of their code."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from zoo_core import plugins
from zoo_core.catalogue import KnownPlugin, known_plugins
from zoo_core.errors import ZooError, unknown
from zoo_core.folder import ModelConfig, size_on_disk

if TYPE_CHECKING:
    from zoo_core.task import AnyTask, Architecture

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelInfo:
    name: str
    task: str
    installed: bool
    package: str
    description: str
    score: str | None = None
    size_bytes: int | None = None
    path: Path | None = None
    install: str | None = None


@dataclass(frozen=True)
class TaskInfo:
    name: str
    installed: bool
    package: str


def models() -> list[ModelInfo]:
    """Every installed model, then every known one that could be installed."""
    claims = plugins.installed().claims("zoo_models")
    found = []
    for name in [*claims, *(name for name in _known_models() if name not in claims)]:
        try:
            found.append(lookup(name))
        except ZooError as error:
            log.warning("%s", error)
    return found


def tasks() -> list[TaskInfo]:
    """Every installed task, then every known one that could be installed."""
    claims = plugins.installed().claims("zoo_tasks")
    return [TaskInfo(name, True, claim.package) for name in claims for claim in claims[name]] + [
        TaskInfo(name, False, plugin.package)
        for name, plugin in _known_tasks().items()
        if name not in claims
    ]


def lookup(name: str) -> ModelInfo:
    """The model registered as `name`, installed or not."""
    claims = plugins.installed().claims("zoo_models")
    if name in claims:
        package, folder = plugins.sole("model", name, claims[name])
        config = ModelConfig.read(Path(folder))
        return ModelInfo(
            name,
            config.task,
            installed=True,
            package=package,
            description=config.card.description,
            score=config.card.score,
            size_bytes=size_on_disk(Path(folder)),
            path=Path(folder),
        )
    if plugin := _known_models().get(name):
        return ModelInfo(
            name,
            plugin.models[name]["task"],
            installed=False,
            package=plugin.package,
            description=plugin.models[name]["description"],
            install=plugin.install_command(),
        )
    raise unknown("model", name, {*claims, *_known_models()})


def locate(model: str | os.PathLike[str]) -> Path:
    """The folder of a name, a path or an `hf://` address. A name wins over a folder's."""
    if isinstance(model, str) and model.startswith("hf://"):
        from zoo_core.hub import fetch

        return fetch(model)
    if not isinstance(model, str) or Path(model).name != model:
        return Path(model).expanduser()
    if model not in plugins.installed().claims("zoo_models") and Path(model).exists():
        return Path(model)
    if folder := lookup(model).path:
        return folder
    raise not_installed("model", model, _known_models()[model])


def task_class(name: str) -> "type[AnyTask]":
    claims = plugins.installed().claims("zoo_tasks")
    if name not in claims:
        if plugin := _known_tasks().get(name):
            raise not_installed("task", name, plugin)
        raise unknown("task", name, {*claims, *_known_tasks()})
    task: type[AnyTask] = plugins.imported("task", name, claims[name])
    return task


def architectures(task: str) -> "dict[str, Architecture]":
    """The task's own, with its default first, and then those that other packages add."""
    from zoo_core.task import Architecture

    found = dict(task_class(task).architectures)
    for key, claims in plugins.installed().claims("zoo_architectures").items():
        owner, _, name = key.partition("/")
        if owner == task and name not in found:
            found[name] = Architecture(**plugins.sole("architecture", key, claims).value)
    return found


def architecture(task: str, name: str) -> "Architecture":
    if name not in (known := architectures(task)):
        raise unknown("architecture", name, known)
    return known[name]


def _known_models() -> dict[str, KnownPlugin]:
    return {name: plugin for plugin in known_plugins().values() for name in plugin.models}


def _known_tasks() -> dict[str, KnownPlugin]:
    return {name: plugin for plugin in known_plugins().values() for name in plugin.tasks}


def not_installed(kind: str, name: str, plugin: KnownPlugin) -> ZooError:
    return ZooError(
        plugins.installed().failures.get(plugin.package)
        or f"The {kind} {name!r} is not installed. Install it with: {plugin.install_command()}"
    )
