"""Subwords that give any text back exactly, for models that write."""

import re
from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property

from zoo_core.text.subwords import MARKS, Subwords

LOWER, CAPITAL, UPPER = range(CASES := 3)
#: The piece that ends a text. It is the byte 0xFF, which UTF-8 never uses.
END_PIECE = 256
END = END_PIECE * CASES

_JOINERS = " -'"
_WORD = re.compile(
    rf"[{re.escape(_JOINERS)}]?(?:[^\W\d_]|[{MARKS}]){{1,32}}| ?\d{{1,4}}| ?[^\w\s]{{1,3}}|.",
    re.DOTALL,
)
#: Over a word with its capitals as `A`: `GANs` is GAN, s; `BERTScore` is BERT, Score.
_ONE_CASE = re.compile(r"-?(?:(AA+)(?!aa)|(A)a*|a+)|-")


class CasedSubwords(Subwords):
    """An id is `CASES` × a lower-case piece, plus its case. A space goes with the word after it."""

    _separator = " "

    @cached_property
    def tokens(self) -> list[str]:
        ids = range(CASES, len(self.spellings) * CASES)
        return [*["<pad>"] * CASES, *(self._written([each], "backslashreplace") for each in ids)]

    def decode(self, ids: Iterable[int]) -> str:
        return self._written((each for each in ids if each != END), "replace").removeprefix(" ")

    def _written(self, ids: Iterable[int], errors: str) -> str:
        # A character may span pieces, so case is applied to whole runs of bytes.
        runs: list[tuple[int, bytearray]] = []
        for each in ids:
            piece, case = divmod(each, CASES)
            spelling = self.spellings[piece]
            if (runs and spelling and 0x80 <= spelling[0] < 0xC0) or (
                runs and case == runs[-1][0] != CAPITAL
            ):
                runs[-1][1].extend(spelling)
            else:
                runs.append((case, bytearray(spelling)))
        return "".join(_in_case(run.decode(errors=errors), case) for case, run in runs)

    def _words(self, run: str) -> list[str]:
        return [word for word, _ in _lowered_words(run)]

    def _pack(self, run: str) -> bytes:
        ids = array("i")
        for word, case in _lowered_words(run):
            for piece in self._spell(word):
                is_joiner = self.spellings[piece] in _LONE_JOINERS
                ids.append(piece * CASES + (LOWER if is_joiner else case))
                case = LOWER if case == CAPITAL and not is_joiner else case
        return ids.tobytes()


_LONE_JOINERS = {each.encode() for each in _JOINERS}


def _lowered_words(run: str) -> Iterator[tuple[str, int]]:
    """The words of some text between spaces, cut wherever the case changes."""
    for word in _WORD.findall(" " + run):
        shape = "".join(map(_shape, word))
        if "A" not in shape:
            yield word, LOWER
            continue
        for part in _ONE_CASE.finditer(shape):
            letters = zip(word[part.start() :], part[0], strict=False)
            lowered = "".join(each.lower() if kind == "A" else each for each, kind in letters)
            yield lowered, UPPER if part[1] else CAPITAL if part[2] else LOWER


def _shape(character: str) -> str:
    """Only a capital that can be had back from its lower case counts as one: `İ` does not."""
    lower = character.lower()
    is_capital = lower != character and lower.upper() == character
    return "A" if is_capital else "-" if character in _JOINERS else "a"


def _in_case(text: str, case: int) -> str:
    if case == CAPITAL:
        first = int(text[:1] in _JOINERS)
        return text[: first + 1].upper() + text[first + 1 :]
    return text.upper() if case == UPPER else text
