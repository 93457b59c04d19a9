"""A user's own words and phrases, which always get the case that the user gave them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np

from zoo_core import Column, ZooError
from zoo_core.examples import Array, run_starts, spans
from zoo_core.files import read_records
from zoo_truecase.words import Words, mix

_TERM = Column("term", ("terms", "text", "name", "phrase", "word", "keyword"))
_FILTER_BITS = 22
_UNIT = re.compile(r"\s+|\S[\u0300-\u036f]*")
_READING = Lock()


class Terms:
    """Hashes pick out the few likely places, and only those are compared with the terms."""

    def __init__(self, terms: Sequence[str]) -> None:
        self._spellings = dict(zip(_folded("\n".join(terms)).split("\n"), terms, strict=True))
        words = Words(terms)
        firsts = run_starts(words.lines)
        counts = np.diff(firsts, append=len(words))
        # The marks that a term has outside its words, as in `.NET` and `C++`.
        breaks = np.flatnonzero(words.codes == ord("\n"))
        leads = words.in_text(words.starts[firsts]) - breaks[words.lines[firsts]] - 1
        tails = breaks[words.lines[firsts] + 1] - words.in_text(words.ends[firsts + counts - 1])
        keys, self._is_start = words.keys[firsts], np.zeros(1 << _FILTER_BITS, bool)
        longer, length = np.arange(len(firsts)), 1
        while len(longer := longer[counts[longer] > length]):
            self._is_start[_slots(keys[longer])] = True
            keys[longer] = mix(keys[longer], words.keys[firsts[longer] + length])
            length += 1
        # Each hash with its distinct margins, the widest first.
        distinct = np.unique(np.stack([keys, -leads - tails, leads, tails]), axis=1)
        self._wholes, (self._leads, self._tails) = distinct[0].astype(np.uint32), distinct[2:]
        self._is_whole = np.zeros_like(self._is_start)
        self._is_whole[_slots(keys)] = True

    @staticmethod
    def read(path: str) -> "Terms":
        """Once for as long as the file stays the same."""
        try:
            file = Path(path).expanduser().absolute()
            status = file.stat()
        except OSError as error:
            raise ZooError(f"Cannot read the terms in {path}: {error.strerror}.") from error
        with _READING:
            return _read(file, status.st_mtime_ns, status.st_size)

    def applied(self, cased: str, words: Words, is_free: Array) -> str:
        """From left to right, and the longest where several terms start together."""
        parts, done = [], 0
        found = sorted(self._likely_spans(words, is_free), key=lambda s: (s[0], -s[1]))
        for start, end, lead, tail in found:
            typed = cased[start - lead : end + tail]
            if start - lead >= done and (term := self._spellings.get(_folded_spaces(typed))):
                parts += [cased[done : start - lead], _respelled(typed, term)]
                done = end + tail
        return "".join([*parts, cased[done:]])

    def _likely_spans(self, words: Words, is_free: Array) -> Iterator[tuple[int, ...]]:
        """Where a term's words may start and end, and how many marks it has on either side."""
        firsts, keys, length = np.arange(len(words)), words.keys, 1
        ends_line = np.roll(words.opens_line, -1)
        while len(firsts):
            slots = _slots(keys)
            likely = np.flatnonzero(self._is_whole.take(slots))
            likely = likely[is_free[firsts[likely]]]
            lowest = self._wholes.searchsorted(keys[likely])
            counts = self._wholes.searchsorted(keys[likely], "right") - lowest
            whole, terms = firsts[likely].repeat(counts), spans(lowest, counts)
            bounds = map(words.in_text, (words.starts[whole], words.ends[whole + length - 1]))
            columns = *bounds, self._leads[terms], self._tails[terms]
            yield from zip(*(each.tolist() for each in columns), strict=True)
            goes_on = np.flatnonzero(self._is_start.take(slots))
            goes_on = goes_on[~ends_line[firsts[goes_on] + length - 1]]
            firsts = firsts[goes_on]
            keys, length = mix(keys[goes_on], words.keys[firsts + length]), length + 1


@lru_cache(4)
def _read(path: Path, *version: int) -> Terms:
    terms = read_records(path, [_TERM], lambda cells: " ".join(cells["term"].split()))
    return Terms(unicodedata.normalize("NFC", "\n".join(filter(None, terms))).split("\n"))


def _slots(keys: Array) -> Array:
    return keys >> 32 - _FILTER_BITS


def _folded(text: str) -> str:
    """The same for any two ways of typing a term that differ only in case, or in an apostrophe."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFC", text).replace("İ", "i").lower()
    return text.replace("ı", "i").replace("ς", "σ").replace("’", "'")


def _folded_spaces(text: str) -> str:
    return _folded(text if text[:1].isspace() or text[-1:].isspace() else " ".join(text.split()))


def _respelled(typed: str, term: str) -> str:
    """The term's letters, with the spacing, apostrophes and accents of the text."""
    if typed.lower() == term.lower() and len(typed) == len(term):
        return term
    units = zip(_UNIT.findall(typed), _UNIT.findall(term), strict=False)
    spelling = "".join(
        unit if not unit[0].isalpha() else right if len(unit) == len(right)
        else (unit[0].upper() if right.isupper() else unit[0].lower())[0] + unit[1:]
        for unit, right in units
    )  # fmt: skip
    return spelling if len(spelling) == len(typed) else typed
