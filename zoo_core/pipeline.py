"""A loaded model, as Python users call it."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path
from time import perf_counter
from typing import Any

from zoo_core import registry, runtime, settings
from zoo_core.errors import ZooError
from zoo_core.files import Data, read_records
from zoo_core.folder import ModelConfig, reading
from zoo_core.runtime.threads import in_parallel

BATCH_CHARACTERS = 1 << 21
BATCH_TEXTS = 1 << 15
#: A batch is answered in pieces of about this size, several at a time.
PIECE_CHARACTERS = 1 << 17
SLOW_SOURCE_SECONDS = 0.02
_NO_TEXT: Any = object()


class Pipeline:
    """A task and its network: text in, answers out."""

    def __init__(self, folder: Path, device: str = "auto") -> None:
        self.config = ModelConfig.read(folder)
        self.folder = folder.absolute()
        task_class = registry.task_class(self.config.task)
        with reading(folder):
            self.config.check_whole(folder)
            task_settings = settings.build(task_class.Settings, self.config.settings)
            self.task = task_class.load(folder, task_settings)
            self.runner = runtime.open_runner(self.folder, self.config, self.task, device)

    def __repr__(self) -> str:
        return f"<{self.config.task} model at {self.folder}>"

    def __call__(self, inputs: str | Iterable[str] = _NO_TEXT, /, **options: Any) -> Any:
        """One answer for a string; a list of answers for any sequence of strings."""
        if inputs is _NO_TEXT:
            if (text := self.task.default_text(self.options(options))) is None:
                raise ZooError(f"A {self.config.task} model needs a text, or a sequence of them.")
            inputs = text
        if isinstance(inputs, str):
            return self.predict([inputs], self.options(options))[0]
        return list(self.stream(inputs, **options))

    def stream(self, inputs: Iterable[str], /, **options: Any) -> Iterator[Any]:
        """Answers in order, computed a batch at a time as they are asked for."""
        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable):
            raise ZooError(f"Expected a sequence of texts, not one {type(inputs).__name__}.")
        checked = self.options(options)
        return (answer for texts in _batches(inputs) for answer in self.predict(texts, checked))

    def options(self, given: Mapping[str, Any]) -> Any:
        """The task's options, checked and with their defaults filled in."""
        settings.reject_unknown("option", given, self.task.Options)
        return settings.build(self.task.Options, given)

    def predict(self, texts: Sequence[str], options: Any) -> list[Any]:
        answers = in_parallel(lambda p: self.task.predict(self.runner, p, options), _pieces(texts))
        return list(chain.from_iterable(answers))


def load(model: str | os.PathLike[str], device: str = "auto") -> Pipeline:
    """Load a registered model by name, or a model folder."""
    return Pipeline(registry.locate(model), device)


def evaluate(model: Pipeline | str | os.PathLike[str], data: Data) -> dict[str, Any]:
    """The task's metrics on one or more data files."""
    pipeline = model if isinstance(model, Pipeline) else load(model)
    task = pipeline.task
    return task.evaluate(pipeline.runner, read_records(data, task.columns, task.record))


def _pieces(texts: Sequence[str]) -> list[Sequence[str]]:
    """An even number of runs of about equal size, unless there is too little to divide."""
    ends = list(accumulate(map(len, texts), initial=0))
    count = 2 * -(-ends[-1] // (2 * PIECE_CHARACTERS)) if ends[-1] > PIECE_CHARACTERS // 8 else 1
    cuts = {0, len(texts), *(bisect_left(ends, ends[-1] * n // count) for n in range(count))}
    return [texts[start:end] for start, end in pairwise(sorted(cuts))]


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Fill batches from a fast source, but never hold back a text that was slow to come."""
    batch: list[str] = []
    characters, asked = 0, perf_counter()
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise ZooError(f"Input {position} is {type(text).__name__}, not text.")
        batch.append(text)
        characters += len(text)
        slow = perf_counter() - asked > SLOW_SOURCE_SECONDS
        if slow or characters >= BATCH_CHARACTERS or len(batch) == BATCH_TEXTS:
            yield batch
            batch, characters = [], 0
        asked = perf_counter()
    if batch:
        yield batch
