"""How titles are spelled for a network: in cased subwords, or in the reference model's words."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from zoo_core import Ragged, Tokenizer, setting
from zoo_core.errors import require_extra
from zoo_core.examples import Array
from zoo_core.text import CasedSubwords, WordTokenizer, cased


@dataclass(frozen=True)
class Settings:
    tokens: Literal["subwords", "words"] = setting(
        "subwords", "subwords, or words as NLTK splits them."
    )
    vocabulary: int = setting(8192, "The most pieces or words.", minimum=4, maximum=200_000)
    lower: bool = setting(True, "For words: put them in lower case.")
    alphabetic: bool = setting(True, "For words: keep only those that are all letters.")


class Script(ABC):
    """An id is `cases` × a piece, plus its case."""

    tokenizer: Tokenizer
    cases: int
    start: int
    end: int
    #: The bytes of each piece, with a space before one that starts a word.
    spellings: Sequence[bytes]
    #: The bounds on a title's words where the user sets none.
    usual_words: tuple[int, int]

    @staticmethod
    def fit(titles: Sequence[str], settings: Settings) -> "Script":
        if settings.tokens == "subwords":
            # Merging down to single sightings makes each word of a short list one piece, so a
            # model that has too little text to learn spelling from does not need to.
            return Subwords(CasedSubwords().extended(titles, settings.vocabulary, rarest=1))
        rows = (_words(title, settings) for title in titles)
        size = settings.vocabulary + 1  # padding is no word
        tokenizer = WordTokenizer.commonest(rows, size, ["<s>", "</s>"], lower=settings.lower)
        return Words(tokenizer, settings)

    @staticmethod
    def load(folder: Path, settings: Settings) -> "Script":
        if settings.tokens == "subwords":
            return Subwords(CasedSubwords.load(folder))
        return Words(WordTokenizer.load(folder), settings)

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> Ragged: ...

    @abstractmethod
    def continuation(self, ids: Iterable[int]) -> str:
        """The text of some ids, with a space in front if they start a new word."""

    @cached_property
    def starts_word(self) -> Array:
        return np.array([each.startswith(b" ") for each in self.spellings])

    @cached_property
    def is_writable(self) -> Array:
        """False for the marks: padding, the start, the end and the unknown word."""
        return np.array([each not in (b"", b"\xff") for each in self.spellings])

    @cached_property
    def unwritable(self) -> Array:
        """The pieces that no draft may hold."""
        return np.setdiff1d(np.flatnonzero(~self.is_writable), self.end // self.cases)

    @cached_property
    def is_wordlike(self) -> Array:
        """Whether each piece ends in a letter or a digit, taking any byte past ASCII for one."""
        return np.array([s[-1:].isalnum() or b"\x80" <= s[-1:] < b"\xff" for s in self.spellings])


class Subwords(Script):
    cases, start, end = cased.CASES, cased.END, cased.END
    usual_words = (1, 40)

    def __init__(self, tokenizer: CasedSubwords) -> None:
        self.tokenizer = tokenizer
        self.spellings = tokenizer.spellings

    def encode(self, texts: Sequence[str]) -> Ragged:
        return self.tokenizer.encode(texts)

    def continuation(self, ids: Iterable[int]) -> str:
        ids = list(ids)
        space = " " if ids and self.starts_word[ids[0] // self.cases] else ""
        return space + self.tokenizer.decode(ids)


class Words(Script):
    tokenizer: WordTokenizer
    cases, start, end = 1, 2, 3
    usual_words = (7, 15)

    def __init__(self, tokenizer: WordTokenizer, settings: Settings) -> None:
        self.tokenizer = tokenizer
        self._settings = settings
        words = tokenizer.tokens[self.end + 1 :]
        self.spellings = [b""] * (self.end + 1) + [f" {word}".encode() for word in words]

    def encode(self, texts: Sequence[str]) -> Ragged:
        return self.tokenizer.encode(_words(text, self._settings) for text in texts)

    def continuation(self, ids: Iterable[int]) -> str:
        return b"".join(self.spellings[each] for each in ids).decode()


def _words(title: str, settings: Settings) -> list[str]:
    require_extra("train", "A model of words")
    from nltk.tokenize import NLTKWordTokenizer

    words: list[str] = NLTKWordTokenizer().tokenize(title)
    return [word for word in words if word.isalpha() or not settings.alphabetic]
