"""The classic ways to find case: from nothing but a line's words, or its letters."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from zoo_core import Examples, Ragged, Runner
from zoo_core.examples import IGNORED, Array, length_batches
from zoo_core.text import WordTokenizer
from zoo_truecase.alphabet import LINE_BREAK
from zoo_truecase.corpus import count
from zoo_truecase.dotted import Dots
from zoo_truecase.lexicon import Lexicon
from zoo_truecase.shapes import PATTERN_BITS, Shape, read_case
from zoo_truecase.task import Settings, Truecase
from zoo_truecase.words import Words, as_text

_LONGEST_ROW, _BATCH_TOKENS = 1024, 8192


@dataclass(eq=False)
class Classic(Truecase):
    """A text is one stream of tokens, cut into rows at its line breaks."""

    tokenizer: WordTokenizer

    @classmethod
    def fit(cls, records: Sequence[str], settings: Settings) -> Self:
        lexicon = count(records).pruned(settings.pairs).lexicon()
        tokens, _ = cls.tokens(Words(records))
        tokenizer = WordTokenizer.commonest([tokens], settings.vocabulary)
        return cls(settings, lexicon, Dots.of(records), tokenizer)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        return cls(settings, Lexicon.load(folder), Dots.load(folder), WordTokenizer.load(folder))

    @staticmethod
    @abstractmethod
    def tokens(words: Words) -> tuple[list[str], Array]:
        """The stream, and the places in it that have a tag."""

    @abstractmethod
    def true_tags(self, words: Words) -> Array: ...

    def examples(self, records: Sequence[str], training: bool) -> Examples:
        words = Words(records)
        ids, places = self._rows(words)
        tags = np.full(len(ids.values), IGNORED)
        tags[places] = self.true_tags(words)
        return Examples(ids=ids, tags=Ragged(tags, ids.lengths))

    def guessed_tags(self, runner: Runner, words: Words) -> Array:
        ids, places = self._rows(words)
        tags = np.zeros(len(ids.values), np.int64)
        numbered = Ragged(np.arange(len(tags)), ids.lengths)
        for rows in length_batches(ids.lengths, _BATCH_TOKENS):
            batch = ids.padded(rows)
            (logits,) = runner("forward", ids=batch)
            tags[numbered.padded(rows)[batch != 0]] = logits.argmax(-1)[batch != 0]
        return np.asarray(tags[places])

    def _rows(self, words: Words) -> tuple[Ragged, Array]:
        """Each row starts with its line break, which tells the network that a line starts."""
        tokens, places = self.tokens(words)
        breaks = [place for place, token in enumerate(tokens) if token == "\n"]
        starts = [at for start, end in pairwise(breaks) for at in range(start, end, _LONGEST_ROW)]
        ids = self.tokenizer.encode([tokens[: breaks[-1]]]).values
        return Ragged(ids, np.diff([*starts, breaks[-1]])), places


class ByWord(Classic):
    def add_words(self, words: Iterable[str]) -> None:
        self.tokenizer.add_words(words, self.settings.vocabulary)

    def sizes(self) -> dict[str, int]:
        return {**super().sizes(), "tags": len(Shape)}

    @staticmethod
    def tokens(words: Words) -> tuple[list[str], Array]:
        tokens, places, end = [], [], 0
        spans = zip(words.in_text(words.starts), words.in_text(words.ends), strict=True)
        for start, next_end in spans:
            tokens += [mark for mark in words.text[end:start] if mark == "\n" or mark.strip()]
            places.append(len(tokens))
            tokens.append(words.text[start : (end := next_end)])
        tokens += [mark for mark in words.text[end:] if mark == "\n" or mark.strip()]
        return tokens, np.array(places, np.int64)

    def true_tags(self, words: Words) -> Array:
        return read_case(words)[0]

    def patterns(self, runner: Runner, words: Words) -> Array:
        return self.lexicon.patterns_for(words, self.guessed_tags(runner, words))


class ByLetter(Classic):
    def sizes(self) -> dict[str, int]:
        return {**super().sizes(), "tags": 2}

    @staticmethod
    def tokens(words: Words) -> tuple[list[str], Array]:
        small = np.where(words.alphabet.kind == LINE_BREAK, ord("\n"), words.alphabet.small)
        letters = as_text(small.astype(np.uint32)[words.rows])
        return list(letters), words.letters(np.arange(len(words)))[2]

    def true_tags(self, words: Words) -> Array:
        positions = words.letters(np.arange(len(words)))[2]
        return np.asarray(words.alphabet.is_capital[words.rows[positions]])

    def patterns(self, runner: Runner, words: Words) -> Array:
        owners, offsets, _ = words.letters(np.arange(len(words)))
        bits = (
            self.guessed_tags(runner, words) * (offsets < PATTERN_BITS)
        ) << offsets % PATTERN_BITS
        return np.bincount(owners, bits).astype(np.int64)
