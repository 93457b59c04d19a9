"""What the truecaser needs to know about each character, as arrays."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from zoo_core.examples import Array

# Kinds of character. Every kind from LINE_BREAK on is a mark: it lies between words.
LETTER, ACCENT, SPACE, LINE_BREAK, OTHER_MARK = range(5)
_MARKS = [
    ".。", ",", "?", "!", ":", ";", "'’ʼ", '"“”„«»', "`‘", "(", ")", "[{<", "]}>", "-‐‑", "–—", "…",
    "/\\", "&", "$£€¥", "%", "#", "@", "_", "*•", "=+", "¿¡",
]  # fmt: skip
_KIND_OF_MARK = {mark: OTHER_MARK + 1 + i for i, marks in enumerate(_MARKS) for mark in marks}
KINDS = OTHER_MARK + 1 + len(_MARKS)

# The pairs that are worth changing although the way back leads to another letter.
_ONE_WAY_SMALL = {"İ": "i", "ẞ": "ß"}
_ONE_WAY_CAPITAL = {"ς": "Σ", "ı": "I"}
_ASCII = 128


class Alphabet(NamedTuple):
    """A column for each property, with a row for each distinct character of a text."""

    kind: Array
    #: One byte that stands for the letter whatever its case or accents. All digits share one.
    folded: Array
    small: Array
    capital: Array
    is_small: Array
    is_capital: Array


def spell(codes: Array) -> tuple[Alphabet, Array]:
    """The alphabet of some code points, and the row of each in it."""
    rows = codes.astype(np.intp)
    rare = np.flatnonzero(codes >= _ASCII)
    if not len(rare):
        return _ASCII_ALPHABET, rows
    distinct, places = np.unique(codes[rare], return_inverse=True)
    rows[rare] = _ASCII + places
    described = np.array([_describe(code) for code in distinct.tolist()])
    return _alphabet(np.concatenate([_ASCII_ROWS, described])), rows


def kinds_of(marks: str) -> Array:
    """For each kind of character, whether one of `marks` is of it."""
    return np.isin(np.arange(KINDS), [_KIND_OF_MARK[mark] for mark in marks])


@lru_cache(1 << 14)
def _describe(code: int) -> tuple[int, int, int, int, bool, bool]:
    character = chr(code)
    kind = _kind(character)
    if kind != LETTER:
        return kind, 0, code, code, False, False
    # A letter changes only into one letter that changes back, so ß and ﬁ stay as they are.
    small, capital = character.lower(), character.title()
    if len(small) != 1 or character not in (small.upper(), small.title()):
        small = _ONE_WAY_SMALL.get(character, character)
    if len(capital) != 1 or capital.lower() != character:
        capital = _ONE_WAY_CAPITAL.get(character, character)
    return kind, _fold(small), ord(small), ord(capital), capital != character, small != character


def _kind(character: str) -> int:
    if character in "\n\r":
        return LINE_BREAK
    if character in _KIND_OF_MARK:
        return _KIND_OF_MARK[character]
    category = unicodedata.category(character)
    if category[0] == "L" or category == "Nd":
        return LETTER
    if category[0] == "M" or character in "\xad\u200c\u200d\u2060\ufeff":
        return ACCENT  # or anything else that is invisible within a word
    return SPACE if character.isspace() else OTHER_MARK


def _fold(small: str) -> int:
    if small.isdecimal():
        return ord("0")
    base = ord(unicodedata.normalize("NFD", small.translate({0x3C2: "σ", 0x131: "i"}))[0])
    return base if base < _ASCII else _ASCII + base % 127


def _alphabet(rows: Array) -> Alphabet:
    types = (np.uint8, np.uint8, np.uint32, np.uint32, bool, bool)
    return Alphabet(*(column.astype(kind) for column, kind in zip(rows.T, types, strict=True)))


_ASCII_ROWS = np.array([_describe(code) for code in range(_ASCII)])
_ASCII_ALPHABET = _alphabet(_ASCII_ROWS)
