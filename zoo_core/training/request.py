"""What a user asked to train, checked before any slow work begins."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from zoo_core import registry, settings
from zoo_core.errors import ZooError
from zoo_core.files import DataFile
from zoo_core.pipeline import Pipeline, load
from zoo_core.task import AnyTask, Architecture
from zoo_core.training.schedule import Schedule
from zoo_core.training.vectors import Vectors


@dataclass(frozen=True)
class Request:
    task_name: str
    task_class: type[AnyTask]
    data: list[DataFile]
    valid: list[DataFile] | None
    arch: str
    base: Pipeline | None
    base_name: str | None
    vectors: Vectors | None
    settings: Mapping[str, Any]

    @classmethod
    def checked(
        cls,
        task: str,
        data: list[DataFile],
        valid: list[DataFile] | None,
        arch: str | None,
        base: str | os.PathLike[str] | Pipeline | None = None,
        vectors: Vectors | None = None,
        given: Mapping[str, Any] | None = None,
    ) -> Self:
        given = given or {}
        if base is not None and vectors is not None:
            raise ZooError("A model to fine-tune has its own vectors. Leave out --vectors.")
        task_class = registry.task_class(task)
        base_name = None
        if base is not None:
            base_name = Path(base.folder if isinstance(base, Pipeline) else base).name
            base = base if isinstance(base, Pipeline) else load(base, "cpu")
            if base.config.task != task:
                raise ZooError(f"{base_name} is a {base.config.task} model, not a {task} one.")
            if arch not in (None, base.config.architecture):
                raise ZooError(f"{base_name} is a {base.config.architecture}. Leave out --arch.")
            arch = base.config.architecture
        arch = arch or next(iter(task_class.architectures))
        request = cls(task, task_class, data, valid, arch, base, base_name, vectors, given)
        settings.reject_unknown("setting", given, *request.setting_groups())
        for group in request.setting_groups():
            settings.build(group, request.chosen())
        if base and (fixed := given.keys() & settings.declared(task_class.Settings)):
            raise ZooError(f"{min(fixed)} was fixed when {base_name} was trained. Leave it out.")
        return request

    @property
    def architecture(self) -> Architecture:
        return registry.architecture(self.task_name, self.arch)

    def setting_groups(self) -> tuple[type[Any], type[Any], type[Schedule]]:
        return self.task_class.Settings, self.architecture.model_class().Config, Schedule

    def chosen(self) -> dict[str, Any]:
        """The settings that do not depend on the data. Later sources win."""
        inherited = self.base.config.settings if self.base else {}
        return {**self.architecture.settings, **inherited, **self.settings}

    def resolve(self, records: list[Any]) -> tuple[Any, Any, Schedule]:
        """The task's, the network's and the trainer's settings."""
        suggested = self.task_class.suggest(records, self.arch, fine_tuning=self.base is not None)
        values = {**suggested, **self.chosen()}
        for_task, for_network, _ = self.setting_groups()
        return (
            settings.build(for_task, values),
            settings.build(for_network, values),
            settings.build(Schedule, values),
        )

    def file_names(self) -> list[str]:
        paths = [each.path for each in self.data]
        paths += [self.vectors] if self.vectors and not callable(self.vectors) else []
        return [Path(path).name for path in paths]

    def command(self, out: Path) -> str:
        """For the card, which gets shared: it names files, but not the folders that they lie in."""
        words = ["zoo", "train", self.task_name, *(Path(each.path).name for each in self.data)]
        words += ["-o", out.name]
        words += ["--from", self.base_name] if self.base_name else ["--arch", self.arch]
        for file in self.valid or []:
            words += ["--valid", Path(file.path).name]
        if self.vectors and not callable(self.vectors):
            words += ["--vectors", Path(self.vectors).name]
        first = self.data[0]
        for option in ("format", "encoding", "sheet"):
            if (value := getattr(first, option)) != getattr(DataFile, option):
                words += [f"--{option}", value]
        for role, name in first.columns.items():
            words += ["--column", f"{role}={name}"]
        for key, value in self.settings.items():
            shown = ",".join(map(str, value)) if isinstance(value, list | tuple) else value
            words += ["--set", f"{key}={'none' if shown is None else shown}"]
        return shlex.join(words)
