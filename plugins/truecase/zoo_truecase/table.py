"""A read-only map from hashes to rows, looked up a whole array at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from zoo_core.examples import Array, run_starts
from zoo_core.weights import packed_keys, smallest, unpacked_keys


@dataclass(frozen=True, eq=False)
class Table:
    #: Sorted, and never empty.
    keys: Array
    rows: Array

    @classmethod
    def summing(cls, keys: Array, rows: Array) -> Self:
        """A table in which each key has the sum of its rows."""
        keys = np.concatenate([np.zeros(1, np.uint32), keys])
        rows = np.concatenate([np.zeros((1, *rows.shape[1:]), rows.dtype), rows])
        order = np.argsort(keys)
        firsts = run_starts(keys[order])
        return cls(keys[order[firsts]], np.add.reduceat(rows[order], firsts, dtype=rows.dtype))

    @classmethod
    def counting(cls, keys: Array, columns: Array, width: int) -> Self:
        """A table of how often each key occurs with each column."""
        pairs = np.sort(keys.astype(np.int64) * width + columns)
        firsts = run_starts(pairs)
        keys, columns = np.divmod(pairs[firsts], width)
        counts = np.zeros((len(firsts), width), np.int32)
        counts[np.arange(len(firsts)), columns] = np.diff(firsts, append=len(pairs))
        return cls.summing(keys.astype(np.uint32), counts)

    @classmethod
    def unpacked(cls, packed: Mapping[str, Array]) -> Self:
        return cls(unpacked_keys(packed), packed["palette"].take(packed["choices"], axis=0))

    def packed(self) -> dict[str, Array]:
        """In about four bytes a key, as most rows repeat."""
        palette, choices = np.unique(self.rows, axis=0, return_inverse=True)
        return packed_keys(self.keys) | {"palette": palette, "choices": smallest(choices.ravel())}

    def __getitem__(self, keys: Array) -> Array:
        """The row of each key, and zeros for a key that is absent."""
        # Searching in sorted order stays in the cache, and more than repays the sort.
        order = np.argsort(keys)
        places = np.empty_like(order)
        places[order] = np.searchsorted(self.keys, keys[order])
        rows = self.rows.take(places, axis=0, mode="clip")
        rows[self.keys.take(places, mode="clip") != keys] = 0
        return rows

    def __add__(self, other: "Table") -> "Table":
        keys = np.concatenate([self.keys, other.keys])
        return Table.summing(keys, np.concatenate([self.rows, other.rows]))

    def where(self, kept: Array) -> "Table":
        return Table.summing(self.keys[kept], self.rows[kept])
