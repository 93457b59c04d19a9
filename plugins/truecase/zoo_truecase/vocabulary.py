"""The tokenizer: an id for each of the commonest words, whatever its case."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from zoo_core import Ragged, Tokenizer
from zoo_core.examples import Array
from zoo_core.tokenizer import TOKENIZER_FILE
from zoo_truecase.table import Table
from zoo_truecase.words import Words

PADDING, UNKNOWN = 0, 1
_RESERVED = ["<pad>", "<unk>"]


class Vocabulary(Tokenizer):
    def __init__(self, spellings: list[str]) -> None:
        self._spellings = spellings
        ids = np.arange(len(spellings), dtype=np.int32) + len(_RESERVED)
        self._ids = Table.summing(Words(spellings).keys, ids)

    @classmethod
    def of(cls, keys: Array, blocks: Iterable[Words]) -> Self:
        """A vocabulary of the words with these keys, spelt as they first appear."""
        spellings: dict[int, str] = {}
        missing = keys
        for words in blocks:
            distinct, firsts = np.unique(words.keys, return_index=True)
            missing, found = missing[~np.isin(missing, distinct)], np.isin(distinct, missing)
            spellings |= {words.keys[i]: words.spelling(i) for i in firsts[found]}
            if not len(missing):
                break
        return cls([spellings[key] for key in keys])

    @property
    def tokens(self) -> list[str]:
        return [*_RESERVED, *map(str.lower, self._spellings)]

    def ids(self, words: Words) -> Array:
        return np.maximum(self._ids[words.keys], UNKNOWN)

    def encode(self, texts: Sequence[str]) -> Ragged:
        words = Words(texts)
        text_ends = np.cumsum([len(text) + 1 for text in texts])
        words_by_end = np.searchsorted(words.in_text(words.starts), text_ends)
        return Ragged(self.ids(words), np.diff(words_by_end, prepend=0))

    def decode(self, ids: Iterable[int]) -> str:
        tokens = self.tokens
        return " ".join(tokens[each] for each in ids if each != PADDING)

    def save(self, folder: Path) -> None:
        words = json.dumps({"words": self._spellings}, ensure_ascii=False, separators=(",", ":"))
        (folder / TOKENIZER_FILE).write_text(words, "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(json.loads((folder / TOKENIZER_FILE).read_bytes())["words"])
