"""The slips that give a small language model away: loops, and marks that are left open."""

import re
from itertools import pairwise

import numpy as np

from zoo_core.examples import Array

_WORD = re.compile(r"[^\W_]+")
_ECHO = re.compile(r"\b(\w{5,}),? \w+ \1\b", re.IGNORECASE)
_CLOSERS = dict(zip("([{«（「『《“‘„", ")]}»）」』》”’“", strict=True))
_EITHER_WAY = '"$`'
STRAY = "!"
#: Single quotes, as against apostrophes: one that opens a word, or any that follows a word.
_MARK = re.compile(
    rf"""[{re.escape("".join({*_CLOSERS, *_CLOSERS.values(), *'"`'} - {"’"}))}]|\$(?!\d)"""
    r"|(?<!\w)'(?!\d|(?i:em|cause|til|n)\b)|['’](?!\w)"
)


def ban_repeats(chances: Array, written: Array, length: int) -> None:
    """Rule out each token that would complete a second run of the same `length` tokens."""
    runs = written.shape[1] - length + 1
    if runs <= 0:
        return
    is_same = np.ones((len(written), runs), bool)
    for offset in range(length - 1):
        is_same &= written[:, offset : offset + runs] == written[:, runs + offset, None]
    rows, starts = np.nonzero(is_same)
    chances[rows, written[rows, starts + length - 1]] = -np.inf


def stutters(text: str, after: int = 0) -> bool:
    """Whether a text repeats itself, past its first `after` characters.

    That is a word twice in a row, a pair of words twice, or a long word on both sides of another.
    """
    words = _WORD.findall(text.casefold())
    pairs = list(pairwise(words))
    start = max(len(_WORD.findall(text[:after].casefold())) - 1, 0)
    return bool(_ECHO.search(text, after)) or any(
        first == second or (first, second) in pairs[:place]
        for place, (first, second) in enumerate(pairs[start:], start)
    )


def awaited_marks(text: str) -> list[str]:
    """The marks that would close what is open, innermost last; `STRAY` for one never opened."""
    awaited: list[str] = []
    for match in _MARK.finditer(text):
        mark = match[0]
        if awaited and mark == awaited[-1]:
            awaited.pop()
        elif mark in "'’":
            opens = mark == "'" and text[match.end() : match.end() + 1].isalnum()
            awaited += [mark] * opens
        else:
            awaited.append(mark if mark in _EITHER_WAY else _CLOSERS.get(mark, STRAY))
    return awaited
