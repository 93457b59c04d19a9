"""Turkish and its kin pair i with İ and ı with I, except in borrowed names such as Instagram."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from zoo_core.examples import Array
from zoo_core.weights import read_arrays, write_arrays
from zoo_truecase.table import Table
from zoo_truecase.words import Words, mix

DOTS_FILE = "dots.safetensors"
_FORMS = np.array([ord(each) for each in "iıIİ"], np.uint32)
_SMALL_DOTTED, _SMALL_PLAIN, _CAPITAL_PLAIN, _CAPITAL_DOTTED = range(4)
_COMBINING_DOT = 0x307
#: Turkish has about one ı to every two i. A few Turkish names in English text come nowhere near.
_LEAST_DOTLESS_SHARE = 0.05


@dataclass(frozen=True)
class Dots:
    #: For each place in each word, how often it had each of the four forms.
    seen: Table

    @classmethod
    def of(cls, lines: Sequence[str], earlier: "Dots | None" = None) -> Self | None:
        """None for text in a language with one kind of i."""
        dotless, dotted = (sum(line.count(letter) for line in lines) for letter in "ıi")
        if not earlier and dotless <= _LEAST_DOTLESS_SHARE * dotted:
            return None
        words = Words(lines)
        keys, places = _every_i(words)
        forms = (words.codes[places, None] == _FORMS).argmax(1)
        forms[words.codes[places + 1] == _COMBINING_DOT] = _CAPITAL_DOTTED
        seen = Table.counting(keys, forms, len(_FORMS))
        return cls(seen + earlier.seen if earlier else seen)

    @staticmethod
    def lower(text: str) -> str:
        return text.replace("İ", "i").replace("I\u0307", "i").replace("I", "ı").lower()

    def correct(self, words: Words, codes: Array) -> None:
        """Mend each i that `codes` has recased the English way, unless its word is spelt so."""
        keys, places = _every_i(words)
        seen = self.seen[keys] > 0
        is_plain = words.codes[places + 1] != _COMBINING_DOT
        before, after = words.codes[places] * is_plain, codes[places]
        takes_plain = seen[:, _CAPITAL_PLAIN] & ~seen[:, _CAPITAL_DOTTED] & ~seen[:, _SMALL_PLAIN]
        takes_dot = seen[:, _SMALL_DOTTED] & ~seen[:, _SMALL_PLAIN]
        codes[places[(before == ord("i")) & (after == ord("I")) & ~takes_plain]] = ord("İ")
        codes[places[(before == ord("I")) & (after == ord("i")) & ~takes_dot]] = ord("ı")

    def save(self, folder: Path) -> None:
        write_arrays(folder / DOTS_FILE, vars(self.seen))

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        path = folder / DOTS_FILE
        return cls(Table(**read_arrays(path))) if path.exists() else None


def _every_i(words: Words) -> tuple[Array, Array]:
    """A key for each i of any form, from its word and its offset; and its place in the text."""
    owners, offsets, positions = words.letters(np.arange(len(words)))
    places = words.in_text(positions)
    is_i = np.isin(words.codes[places], _FORMS)
    return mix(words.keys[owners[is_i]], offsets[is_i].astype(np.uint64)), places[is_i]
