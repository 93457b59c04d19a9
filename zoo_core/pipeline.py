"""A loaded model, as Python users call it."""

import math
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from numbers import Real
from pathlib import Path
from time import perf_counter
from typing import Any

from zoo_core import registry, runtime, settings
from zoo_core.errors import ZooError
from zoo_core.files import Data, read_records
from zoo_core.folder import ModelConfig, reading
from zoo_core.threads import can_divide, in_parallel

BATCH_CHARACTERS = 1 << 21
BATCH_TEXTS = 1 << 15
#: A batch is answered in pieces of about this size, several at a time.
PIECE_CHARACTERS = 1 << 19
_WORTH_SHARING = 1 << 14
SLOW_SOURCE_SECONDS = 0.02
_NO_TEXT: Any = object()


class Pipeline:
    """A task and its network: text in, answers out."""

    def __init__(self, model: str | os.PathLike[str], device: str = "auto") -> None:
        folder = registry.locate(model)
        # A name or an address finds the model on another machine too.
        self._source = str(folder.absolute() if folder == Path(model).expanduser() else model)
        self._device = device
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

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle says only where the model is, and each process loads it once."""
        return _reopened, (self._source, self._device, tuple(self.config.checksums.values()))

    def __call__(self, inputs: str | Iterable[str] = _NO_TEXT, /, **options: Any) -> Any:
        """One answer for a string; a list of answers for any sequence of strings."""
        if inputs is _NO_TEXT:
            if (text := self.task.default_text(self.options(options))) is None:
                raise ZooError(f"A {self.config.task} model needs a text, or a sequence of them.")
            inputs = text
        if isinstance(inputs, str):
            return self.predict([inputs], self.options(options))[0]
        if _is_missing(inputs):
            return None
        return list(self.stream(inputs, **options))

    def stream(self, inputs: Iterable[str], /, **options: Any) -> Iterator[Any]:
        """Answers in order, computed a batch at a time as they are asked for."""
        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable):
            raise ZooError(f"Expected a sequence of texts, not one {type(inputs).__name__}.")
        if len(getattr(inputs, "shape", ())) > 1:
            raise ZooError("Expected one column of texts, not a table. Pick it: frame['text'].")
        checked = self.options(options)

        def answers(texts: list[str | None]) -> list[Any]:
            found = iter(self.predict([text for text in texts if text is not None], checked))
            return [None if text is None else next(found) for text in texts]

        return chain.from_iterable(map(answers, _batches(inputs)))

    def options(self, given: Mapping[str, Any]) -> Any:
        """The task's options, checked and with their defaults filled in."""
        settings.reject_unknown("option", given, self.task.Options)
        return settings.build(self.task.Options, given)

    def predict(self, texts: Sequence[str], options: Any) -> list[Any]:
        answers = in_parallel(lambda p: self.task.predict(self.runner, p, options), _pieces(texts))
        return list(chain.from_iterable(answers))


def load(model: str | os.PathLike[str], device: str = "auto") -> Pipeline:
    """Load a model by its name, its folder or its `hf://` address."""
    return Pipeline(model, device)


def evaluate(model: Pipeline | str | os.PathLike[str], data: Data) -> dict[str, Any]:
    """The task's metrics on one or more data files."""
    pipeline = model if isinstance(model, Pipeline) else load(model)
    task = pipeline.task
    return task.evaluate(pipeline.runner, read_records(data, task.columns, task.record))


@lru_cache(8)
def _reopened(source: str, device: str, checksums: tuple[int, ...]) -> Pipeline:
    pipeline = Pipeline(source, device)
    if tuple(pipeline.config.checksums.values()) != checksums:
        raise ZooError(f"The model {source} here is not the one that was pickled. Copy that one.")
    return pipeline


def _is_missing(value: object) -> bool:
    """None, NaN, or the marks of pandas and NumPy, which are known by name to spare the import."""
    is_mark = type(value).__name__ in ("NoneType", "NAType", "NaTType", "MaskedConstant")
    return is_mark or (isinstance(value, Real) and math.isnan(value))


def _pieces(texts: Sequence[str]) -> list[Sequence[str]]:
    """Runs of about equal size: an even number, if there are threads and enough to share."""
    ends = list(accumulate(map(len, texts), initial=0))
    ways = 2 if can_divide() and ends[-1] > _WORTH_SHARING else 1
    count = ways * -(-ends[-1] // (ways * PIECE_CHARACTERS))
    cuts = {0, len(texts), *(bisect_left(ends, ends[-1] * n // count) for n in range(count))}
    return [texts[start:end] for start, end in pairwise(sorted(cuts))]


def _batches(texts: Iterable[Any]) -> Iterator[list[str | None]]:
    """Fill batches from a fast source, but never hold back a text that was slow to come."""
    batch: list[str | None] = []
    characters, asked = 0, perf_counter()
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            text = text.as_py() if hasattr(text, "as_py") else text  # from an Arrow array
            if not (isinstance(text, str) or _is_missing(text)):
                raise ZooError(f"Input {position} is {type(text).__name__}, not text.")
        batch.append(text if isinstance(text, str) else None)
        characters += len(batch[-1] or "")
        slow = perf_counter() - asked > SLOW_SOURCE_SECONDS
        if slow or characters >= BATCH_CHARACTERS or len(batch) == BATCH_TEXTS:
            yield batch
            batch, characters = [], 0
        asked = perf_counter()
    if batch:
        yield batch
