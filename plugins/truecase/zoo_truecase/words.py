"""Splits text into words and describes them, all at once, with no Python loop over words."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from zoo_core.examples import Array, spans
from zoo_truecase.alphabet import ACCENT, LETTER, LINE_BREAK, SPACE, spell

#: How a mark sits between two words: `a, b`, `a "b` and `a-b`.
SPACED, TOUCHING, JOINED = range(3)

#: Tags, entities and terminal colour codes. Their letters are no words, and their case matters.
_MARKUP = re.compile(
    r"</?[a-zA-Z]\w{0,20}+(?: [\w:-]{1,40}+=[^<>\r\n]{0,500}+| ?/)?>"
    r"|&#?\w{1,20}+;|\x1b\[[0-9;]{0,40}+[a-zA-Z]"
)

_WINDOW = 8
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(_WINDOW + 1)], np.uint64)
_HIGH_BYTES = ~_LOW_BYTES[::-1]
_ODD = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)


class Words:
    """The runs of letters and digits in some lines. Each array has an entry for each word."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.text = "\n".join(["", *lines, ""])
        self.codes = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), "<u4")
        self.alphabet, rows = spell(self.codes)
        kinds = self.alphabet.kind.take(rows)
        if any(opener in self.text for opener in "<&\x1b"):
            for markup in _MARKUP.finditer(self.text):
                kinds[markup.start() : markup.end()] = SPACE
        # Accents are set aside, so that composed and decomposed text look the same.
        self._places = np.flatnonzero(kinds != ACCENT) if ACCENT in kinds else None
        if self._places is not None:
            rows, kinds = rows[self._places], kinds[self._places]
        self.rows, self._kinds = rows, kinds

        in_word = kinds == LETTER
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        self.starts, self.ends = edges[0::2].copy(), edges[1::2].copy()
        self.lengths = self.ends - self.starts

    def __len__(self) -> int:
        return len(self.starts)

    def in_text(self, positions: Array) -> Array:
        """Positions such as `starts` as indices of `text`, which still has its accents."""
        return positions if self._places is None else self._places[positions]

    def spelling(self, word: int) -> str:
        start, end = self.in_text(np.array([self.starts[word], self.ends[word]]))
        return self.text[start:end]

    def letters(self, words: Array) -> tuple[Array, Array, Array]:
        """For each letter of the chosen words: its word, its offset in it, and its position."""
        lengths = self.lengths[words]
        owners, positions = np.repeat(words, lengths), spans(self.starts[words], lengths)
        return owners, positions - self.starts[owners], positions

    def count(self, column: Array) -> Array:
        """How many of each word's letters have a property of the alphabet."""
        having = column.take(self.rows) & (self._kinds == LETTER)
        return np.add.reduceat(having, self.starts, dtype=np.int32)

    # Identity, whatever the case

    @cached_property
    def ends_as_numbers(self) -> tuple[Array, Array]:
        """The first and the last eight letters, each read as the bytes of one number."""
        folded = np.zeros(len(self.rows) + 2 * _WINDOW, np.uint8)
        folded[_WINDOW:-_WINDOW] = self.alphabet.folded.take(self.rows)
        windows: Array = np.ndarray(len(folded) - _WINDOW + 1, "<u8", folded, strides=(1,))
        inside = np.minimum(self.lengths, _WINDOW)
        heads = windows[self.starts + _WINDOW] & _LOW_BYTES.take(inside)
        return heads, windows[self.ends] & _HIGH_BYTES.take(inside)

    @cached_property
    def keys(self) -> Array:
        heads, tails = self.ends_as_numbers
        return mix(heads + self.lengths.astype(np.uint64), tails)

    # Surroundings

    @cached_property
    def _marks(self) -> tuple[Array, Array]:
        """The kind of every mark in the text, and how many marks come before each word."""
        positions = np.flatnonzero(self._kinds > SPACE)
        following_word = np.searchsorted(self.starts, positions)
        before = np.bincount(following_word, minlength=len(self) + 1).cumsum()[:-1]
        return self._kinds[positions], before

    @cached_property
    def lines(self) -> Array:
        marks, before = self._marks
        return np.asarray(np.cumsum(marks == LINE_BREAK)[before - 1] - 1)

    @cached_property
    def opens_line(self) -> Array:
        return np.diff(self.lines, prepend=-1).astype(bool)

    @cached_property
    def marks_before(self) -> tuple[Array, Array, Array]:
        """The last mark before each word, the one before that, and how the last one sits."""
        marks, before = self._marks
        in_gap = np.diff(before, prepend=0)
        last = marks[before - 1] * (in_gap > 0)
        is_punctuation = last > LINE_BREAK
        second = marks[before - 2] * ((in_gap > 1) & is_punctuation)
        touching = is_punctuation & (self._kinds[self.starts - 1] != SPACE)
        joined = touching & (self._kinds[self.starts - 2] == LETTER)
        return last, second, touching.astype(np.uint8) + joined

    @cached_property
    def mark_after(self) -> tuple[Array, Array]:
        """The first mark after each word, and whether it joins the word to the next."""
        marks, before = self._marks
        first = marks[before] * (np.diff(before, append=len(marks)) > 0)
        return first, np.roll(self.marks_before[2] == JOINED, -1)

    @cached_property
    def line_is_bare(self) -> Array:
        """With no punctuation in a line, a missing full stop is no sign that a sentence goes on."""
        last, _, spacing = self.marks_before
        after, joined = self.mark_after
        is_marked = ((last > LINE_BREAK) & (spacing != JOINED)) | ((after > LINE_BREAK) & ~joined)
        return np.asarray(np.bincount(self.lines, is_marked)[self.lines] == 0)


def as_text(codes: Array) -> str:
    return str(codes.data, "utf-32-le", "surrogatepass")


def mix(first: Array, second: Array) -> Array:
    """A 32-bit hash of two arrays of numbers. Saved tables depend on it, so it cannot change."""
    mixed = first * _ODD[0]
    mixed = (mixed ^ (mixed >> 29)) + second
    mixed = (mixed ^ (mixed >> 32)) * _ODD[1]
    return np.asarray(mixed >> 32).astype(np.uint32)
