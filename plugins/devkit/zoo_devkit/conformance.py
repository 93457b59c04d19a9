"""The rules that every task keeps, tried on a model that is trained for the purpose."""

import json
import math
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from zoo_core import Pipeline, Runner, ZooError, registry, settings, train
from zoo_core.errors import require_extra
from zoo_core.examples import Array
from zoo_core.files import read_records
from zoo_core.task import AnyTask

HEAVY_MODULES = ("torch", "numpy", "onnxruntime", "nltk", "pandas", "scipy", "transformers")
BRIEFLY = {"epochs": 16, "batch_size": 4, "checks": 8, "patience": None}
#: The loss must fall to this share of what it was at the start.
LEARNED = 0.8
#: The mean error of a function in 8 bits may be this share of its mean result.
ROUNDING = 0.05
ODD_TEXTS = ["", " \t", "?!", "你好，世界", "Привет, мир", "مرحبا", "e\u0301 🙂", "a\nb\x00c"]


def assert_conforms(task: str, arch: str | None = None, data: Path | None = None) -> None:
    """For a plugin's own tests."""
    found = [f"{rule}: {why}" for rule, why in problems(task, arch, data).items() if why]
    if found:
        raise AssertionError("\n".join(found))


def problems(task: str, arch: str | None = None, data: Path | None = None) -> dict[str, str | None]:
    """Each rule, with how it was broken, or None. Most rules need training to have worked."""
    require_extra("train", "Checking a task")
    if arch:
        registry.architecture(task, arch)
    if not (data := data or registry.task_class(task).sample):
        raise ZooError(f"{task} has no `sample` file of training data. Name one with --data.")
    with TemporaryDirectory() as folder:
        trial = Trial(task, arch, data, Path(folder, "model"))
        found = {"imports lightly": _tried(trial.imports_lightly), "learns": _tried(trial.learns)}
        if "model" in vars(trial):
            for rule in (trial.survives_saving, trial.ignores_its_batch, trial.exports_faithfully,
                         trial.takes_any_text):  # fmt: skip
                found[rule.__name__.replace("_", " ")] = _tried(rule)
    return found


@dataclass
class Trial:
    """Each rule returns how it was broken, or None."""

    task: str
    arch: str | None
    data: Path
    folder: Path

    def imports_lightly(self) -> str | None:
        package = next(each.package for each in registry.tasks() if each.name == self.task)
        for entry in distribution(package).entry_points.select(group="zoo"):
            script = f"import sys; sys.path[:] = {sys.path!r}; import {entry.module}"
            script += "; print(*sys.modules)"
            modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
            if heavy := [name for name in HEAVY_MODULES if name in modules]:
                return f"{entry.module} imports {', '.join(heavy)}, which slows every zoo command."
        return None

    def learns(self) -> str | None:
        lines = (self.model.folder / "history.jsonl").read_text().splitlines()
        history = [*map(json.loads, lines)]
        first, best = history[0]["train_loss"], min(each["valid_loss"] for each in history)
        return None if best < LEARNED * first else f"the loss went from {first:.3f} to {best:.3f}."

    def survives_saving(self) -> str | None:
        kind = registry.task_class(self.task)
        fixed = settings.build(kind.Settings, self.model.config.settings)
        records = kind.select(read_records(self.data, kind.columns, kind.record), fixed)
        unsaved = kind.fit(records, fixed)
        unsaved.calibrate(self.model.runner, records)
        return self._differs(self._answers(self.texts, task=unsaved), "before saving")

    def ignores_its_batch(self) -> str | None:
        alone = [answer for text in self.texts for answer in self._answers([text])]
        return self._differs(alone, "alone")

    def exports_faithfully(self) -> str | None:
        from zoo_core.runtime.torch_runner import TorchRunner

        torch = TorchRunner.load(self.folder, self.model.config, self.model.task, "cpu")
        for name in torch.model.signatures():
            if not (self.folder / torch.model.graph_file(name)).exists():
                return f"{name} has a signature, but its export failed."

        def on_torch(function: str, /, **inputs: Array) -> list[Array]:
            """Samples from 8-bit scores cannot match torch's, so that graph is only held near."""
            exact = torch(function, **inputs)
            if function not in torch.model.approximate:
                return exact
            rounded = self.model.runner(function, **inputs)
            if not np.abs(rounded[0] - exact[0]).mean() <= ROUNDING * np.abs(exact[0]).mean():
                raise ValueError(f"{function} is too far from torch in 8 bits")
            return rounded

        return self._differs(self._answers(self.texts, runner=on_torch), "on torch")

    def takes_any_text(self) -> None:
        for batch in [ODD_TEXTS, *([text] for text in ODD_TEXTS)]:
            json.dumps(self._answers(batch), allow_nan=False)
        with suppress(ZooError):  # a stated limit is fine, and a crash is not
            self._answers([" ".join(self.texts * (30_000 // len(" ".join(self.texts)) + 1))])

    @cached_property
    def model(self) -> Pipeline:
        options: dict[str, Any] = {"arch": self.arch, "valid": self.data, "settings": BRIEFLY}
        return train(self.task, self.data, self.folder, device="cpu", quiet=True, **options)

    @cached_property
    def texts(self) -> list[str]:
        """Of several lengths, so that a batch of them needs padding."""
        column = self.model.task.columns[0]
        texts = read_records(self.data, [column], lambda cells: cells[column.name])[:4]
        return [*texts, texts[0].lower(), texts[-1].split()[0], " ".join(texts[:2])]

    def _answers(
        self, texts: Sequence[str], task: AnyTask | None = None, runner: Runner | None = None
    ) -> list[Any]:
        task = task or self.model.task
        seeded = {"seed": 0} if "seed" in settings.declared(task.Options) else {}
        answers = task.predict(runner or self.model.runner, texts, self.model.options(seeded))
        if len(answers) != len(texts):
            raise ValueError(f"predict gave {len(answers)} answers for {len(texts)} texts")
        return [[*map(task.to_json, task.results(answer))] for answer in answers]

    def _differs(self, others: list[Any], when: str) -> str | None:
        for text, usual, other in zip(self.texts, self._answers(self.texts), others, strict=True):
            if not _is_close(usual, other):
                return f"{text!r} gets {usual}, but {other} {when}."
        return None


def _tried(rule: Callable[[], str | None]) -> str | None:
    try:
        return rule()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def _is_close(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return _is_close([*map(list, first.items())], [*map(list, second.items())])
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_is_close, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-3, abs_tol=1e-3)
    return bool(first == second)
