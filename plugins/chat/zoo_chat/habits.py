"""How often the training text has each piece in each case, and what follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from zoo_core.examples import Array
from zoo_core.text import CasedSubwords
from zoo_core.text.cased import CASES, LOWER
from zoo_core.weights import read_arrays, write_arrays

HABITS_FILE = "habits.safetensors"
#: A piece that has one case this often is given it in a prompt that was typed without.
_NEARLY_ALWAYS = 0.8


@dataclass(frozen=True)
class Habits:
    #: (pieces, cases)
    counts: Array

    @classmethod
    def of(cls, turns: Sequence[str], tokenizer: CasedSubwords) -> Self:
        blank = cls(np.zeros((len(tokenizer.spellings), CASES), np.int32))
        return blank.with_turns(turns, tokenizer)

    def with_turns(self, turns: Sequence[str], tokenizer: CasedSubwords) -> Self:
        seen = np.bincount(tokenizer.encode(turns).values, minlength=self.counts.size)
        return type(self)(self.counts + seen.reshape(self.counts.shape).astype(np.int32))

    def well_cased(self, ids: Array) -> Array:
        """The network writes as it is written to, so `i` and `paris` get their capitals first."""
        counts = self.counts[ids // CASES]
        is_usual = (ids % CASES == LOWER) & (counts.max(1) > _NEARLY_ALWAYS * (counts.sum(1) + 1))
        return np.asarray(ids + counts.argmax(1) * is_usual)

    def save(self, folder: Path) -> None:
        write_arrays(folder / HABITS_FILE, {"counts": self.counts})

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_arrays(folder / HABITS_FILE)["counts"])
