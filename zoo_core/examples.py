"""Token ids as compact arrays, and the padded batches that are cut from them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zoo_core.threads import in_parallel

Array = NDArray[Any]
Batch = dict[str, Array]

#: The target of a position that has nothing to predict.
IGNORED = -1


@dataclass(frozen=True, eq=False)
class Ragged:
    """Rows of different lengths, stored end to end."""

    values: Array
    lengths: Array

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> Self:
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls(np.fromiter(chain.from_iterable(rows), np.int32, lengths.sum()), lengths)

    @classmethod
    def from_packed(cls, rows: Sequence[bytes]) -> Self:
        """From each row's values as C ints."""
        values = np.frombuffer(b"".join(rows), np.intc)
        return cls(values, np.fromiter(map(len, rows), np.int64, len(rows)) // values.itemsize)

    @classmethod
    def concatenate(cls, parts: Iterable["Ragged"]) -> Self:
        values, lengths = zip(*((part.values, part.lengths) for part in parts), strict=True)
        return cls(np.concatenate(values), np.concatenate(lengths))

    @cached_property
    def starts(self) -> Array:
        return np.asarray(np.cumsum(self.lengths) - self.lengths)

    @cached_property
    def _longest(self) -> int:
        return int(self.lengths.max(initial=1))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> Array:
        start = int(self.starts[row])
        return self.values[start : start + int(self.lengths[row])]

    def __iter__(self) -> Iterator[Array]:
        bounds = pairwise([0, *self.lengths.cumsum().tolist()])
        return (self.values[start:end] for start, end in bounds)

    def owners(self) -> Array:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def where(self, kept: Array) -> Self:
        dropped_before = np.searchsorted(np.flatnonzero(~kept), self.starts + self.lengths)
        return type(self)(self.values[kept], self.lengths - np.diff(dropped_before, prepend=0))

    def joined(self, choices: "Ragged") -> Self:
        """For each row of `choices`, the rows that it lists, end to end."""
        lengths = self.lengths.take(choices.values)
        ends = np.append(0, lengths.cumsum())[choices.lengths.cumsum()]
        values = self.values.take(spans(self.starts.take(choices.values), lengths))
        return type(self)(values, np.diff(ends, prepend=0))

    def followed_by(self, mark: int) -> Self:
        """Each row with one more value at its end."""
        return type(self)(np.insert(self.values, self.lengths.cumsum(), mark), self.lengths + 1)

    def padded(self, rows: Array) -> Array:
        """The chosen rows as a matrix, with zeros after each row's end."""
        lengths = self.lengths[rows]
        columns = np.arange(min(int(padded_length(lengths.max(initial=0))), self._longest))
        inside = columns < lengths[:, None]
        matrix = np.zeros((*inside.shape, *self.values.shape[1:]), np.int64)
        matrix[inside] = self.values[(self.starts[rows, None] + columns)[inside]]
        return matrix


class Examples:
    """Training examples as named arrays, with a row for each example."""

    def __init__(self, lengths: Array | None = None, /, **fields: Array | Ragged) -> None:
        self.fields = fields
        if lengths is None:
            first = next(iter(fields.values()))
            lengths = first.lengths if isinstance(first, Ragged) else np.full(*first.shape[:2])
        #: Each example's size in tokens, for batching: by default, that of its first field.
        self.lengths: Array = lengths

    def __len__(self) -> int:
        return len(self.lengths)

    def batch(self, rows: Array) -> Batch:
        return {
            name: each.padded(rows) if isinstance(each, Ragged) else each[rows]
            for name, each in self.fields.items()
        }

    def map_batches(
        self, work: Callable[[Batch], Array], tokens: int = 512, rows: Array | None = None
    ) -> Array:
        """What `work` gives for each of `rows`, or of all. Like lengths are batched together."""
        chosen = np.arange(len(self)) if rows is None else rows
        groups = length_batches(self.lengths[chosen], tokens)
        # A result left in the runtime's memory would split the block that the next batch needs.
        results = in_parallel(lambda group: work(self.batch(chosen[group])).copy(), groups)
        return np.concatenate(results)[np.argsort(np.concatenate(groups))]


def spans(starts: Array, lengths: Array) -> Array:
    """The positions that some spans cover, one span after another."""
    ends = np.cumsum(lengths)
    return np.asarray(np.repeat(starts + lengths - ends, lengths) + np.arange(lengths.sum()))


def run_starts(ordered: Array) -> Array:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.concatenate([[len(ordered) > 0], ordered[1:] != ordered[:-1]]))


def padded_length(length: ArrayLike) -> Array:
    """Round up to one of eight lengths per doubling: kernels are compiled anew for every shape."""
    length = np.maximum(length, 1)
    step = 1 << np.maximum(np.log2(length).astype(np.int64) - 3, 1)
    return np.asarray(-(-length // step) * step)


def length_batches(
    lengths: Array, tokens: int, most_rows: int | None = None, order: Array | None = None
) -> list[Array]:
    """Group rows of like length, up to `tokens` a batch with padding. `order` breaks the ties."""
    widths = padded_length(lengths)
    order = np.arange(len(lengths)) if order is None else order
    order = order[np.argsort(-widths[order], kind="stable")]
    batches, start = [], 0
    while start < len(order):
        size = max(1, min(tokens // int(widths[order[start]]), most_rows or tokens))
        batches.append(order[start : start + size])
        start += size
    return batches
