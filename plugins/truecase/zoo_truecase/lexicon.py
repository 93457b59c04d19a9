"""How often each word, and each pair of words, was written in each case.

The network reads these counts beside the words, which is how a small one knows so many names.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from zoo_core.examples import Array
from zoo_core.weights import read_arrays, write_arrays
from zoo_truecase.alphabet import kinds_of
from zoo_truecase.shapes import Shape, pattern_of, read_case
from zoo_truecase.table import Table
from zoo_truecase.words import JOINED, Words, mix

_FILES = {name: f"{name}.safetensors" for name in ("words", "pairs", "patterns")}

# A word's columns: lower, title, upper, mixed, and a title that may be due only to its place.
# Then the blocks that have it without and with a capital, as one document proves less than five.
_MIXED, _OPENING, _BLOCKS = 3, 4, 5
_WORD_COLUMNS = 7
# A pair's columns: whether its first and its second word have a capital, as two bits.
_PAIR_COLUMNS = 4
EVIDENCE_COLUMNS = _WORD_COLUMNS + _PAIR_COLUMNS
#: A count is saved in one byte, as this multiple of its logarithm.
LOG_SCALE = 16
#: A pair is worth its sightings with a capital, times this plus its surprise.
_BASE_WORTH = 0.1
_LEAST_WORTH = 0.15
_BEFORE_SENTENCES = kinds_of('.?!:"`…¿')


@dataclass(frozen=True)
class Lexicon:
    """The counts as a model holds them."""

    words: Table
    pairs: Table
    #: The commonest pattern of each word that was seen in no regular shape.
    patterns: Table

    def evidence(self, words: Words) -> Array:
        return np.hstack([self.words[words.keys], self.pairs[_pair_keys(words)]])

    def patterns_for(self, words: Words, shapes: Array) -> Array:
        patterns = pattern_of(shapes, words.lengths)
        listed = np.flatnonzero(shapes == Shape.LISTED)
        patterns[listed] = np.maximum(self.patterns[words.keys[listed]], 1)
        return patterns

    def owes_capital_to_place(self, words: Words, patterns: Array) -> Array:
        """The words in title case that start a sentence, and would be small within one."""
        counts, pairs = self.words[words.keys], np.roll(self.pairs[_pair_keys(words)], -1, 0)
        is_common = counts[:, Shape.LOWER] > counts[:, [Shape.TITLE, Shape.UPPER]].max(1)
        next_is_small = np.roll((patterns == 0) | words.opens_line, -1)
        starts_name = ~next_is_small & (pairs[:, 3] > pairs[:, 1])  # New York, but the Alps
        # With no punctuation to go by, a common word's lone capital is the network's new sentence.
        is_lone = words.line_is_bare & next_is_small & np.roll(patterns == 0, 1)
        return np.asarray((patterns == 1) & (_may_open(words) | is_lone) & is_common & ~starts_name)

    def save(self, folder: Path) -> None:
        for name, table in vars(self).items():
            write_arrays(folder / _FILES[name], table.packed())

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(Table.unpacked(read_arrays(folder / file)) for file in _FILES.values()))


@dataclass(frozen=True)
class Tally:
    """The exact counts, as training needs them."""

    words: Table
    pairs: Table
    patterns: Table
    #: For each pair with a capital, how often the word that had it is otherwise small, from 0 to 1.
    #: One `Red Sea` tells more than ten of `Barack Obama`, whose words alone settle their case.
    surprises: Table
    #: Pairs that are worth no more than this are forgotten.
    least_worth: float = 0

    @classmethod
    def of(cls, blocks: Iterable[Words]) -> Self:
        columns = map(np.concatenate, zip(*map(_sightings, blocks), strict=True))
        keys, cases, pair_keys, pair_cases, capitalized, listed = columns
        words = Table.counting(keys, cases, _WORD_COLUMNS)
        pairs = Table.counting(pair_keys, pair_cases, _PAIR_COLUMNS)
        distinct, firsts = np.unique(pair_keys[pair_cases > 0], return_index=True)
        small = words.rows[:, Shape.LOWER] / (words.rows[:, :_OPENING].sum(1) + 1)
        surprises = Table(words.keys, small.astype(np.float32))[capitalized[firsts].ravel()]
        surprises = surprises.reshape(-1, 2).max(1)
        return cls(words, pairs, _commonest(listed), Table.summing(distinct, surprises))

    def occurrences(self) -> Array:
        """(words, cases) counts, with lower case first."""
        return self.words.rows[:, :_BLOCKS]

    def on_top_of(self, older: Lexicon) -> "Tally":
        replaced = self.patterns[older.patterns.keys] > 0
        kept = Table(older.pairs.keys, np.ones(len(older.pairs.keys), np.float32))
        return Tally(
            self.words + Table(older.words.keys, _counts(older.words.rows)),
            self.pairs + Table(older.pairs.keys, _counts(older.pairs.rows)),
            self.patterns + older.patterns.where(~replaced),
            self.surprises + kept,
        )

    def pruned(self, most_pairs: int) -> "Tally":
        worth = self._worth(self.pairs.keys, self.pairs.rows)
        least = max(_LEAST_WORTH, np.sort(worth)[:-most_pairs].max(initial=0))
        return replace(self, pairs=self.pairs.where(worth > least), least_worth=least)

    def lexicon(self) -> Lexicon:
        words, pairs = (Table(each.keys, _levels(each.rows)) for each in (self.words, self.pairs))
        return Lexicon(words, pairs, self.patterns)

    def evidence_without(self, own: "Tally", words: Words) -> Array:
        """The evidence as it would be had `own` never been counted.

        Counts that included the text being learned would give its answers away, and the network
        would never learn what to do with a new name.
        """
        pair_keys = _pair_keys(words)
        pairs = np.maximum(self.pairs[pair_keys] - own.pairs[pair_keys], 0)
        pairs[self._worth(pair_keys, pairs) <= self.least_worth] = 0
        singles = np.maximum(self.words[words.keys] - own.words[words.keys], 0)
        return _levels(np.hstack([singles, pairs]))

    def _worth(self, keys: Array, pairs: Array) -> Array:
        return np.asarray(pairs[:, 1:].sum(1) * (_BASE_WORTH + self.surprises[keys]))


def _sightings(words: Words) -> tuple[Array, ...]:
    shapes, patterns = read_case(words)
    opening = _may_open(words) & (shapes == Shape.TITLE)
    has_capital = (shapes != Shape.LOWER).astype(np.int8)
    telling = ~(words.opens_line | opening | np.roll(opening, 1))
    listed = shapes == Shape.LISTED
    in_block = np.unique((words.keys.astype(np.int64) << 1 | has_capital)[~opening])
    cases = np.where(opening, _OPENING, np.minimum(shapes, _MIXED))
    pair_cases = 2 * np.roll(has_capital, 1) + has_capital
    capitalized = words.keys * has_capital.astype(bool)
    return (
        np.concatenate([words.keys, (in_block >> 1).astype(np.uint32)]),
        np.concatenate([cases, _BLOCKS + (in_block & 1).astype(np.int8)]),
        _pair_keys(words)[telling],
        pair_cases[telling],
        np.column_stack([np.roll(capitalized, 1), capitalized])[telling & (pair_cases > 0)],
        words.keys[listed].astype(np.uint64) << 32 | patterns[listed].astype(np.uint64),
    )


def _may_open(words: Words) -> Array:
    """Whether each word stands where a sentence could start."""
    last, second, spacing = words.marks_before
    after_stop = (_BEFORE_SENTENCES[last] | _BEFORE_SENTENCES[second]) & (spacing != JOINED)
    return np.asarray(words.opens_line | after_stop)


def _pair_keys(words: Words) -> Array:
    """A key for each word together with the one before it in its line."""
    return mix(np.roll(words.keys, 1) * ~words.opens_line, words.keys)


def _commonest(listed: Array) -> Table:
    """From sightings with a key in the high half and a pattern in the low half."""
    distinct, counts = np.unique(listed, return_counts=True)
    distinct = distinct[np.argsort(-counts, kind="stable")]
    keys, firsts = np.unique((distinct >> 32).astype(np.uint32), return_index=True)
    return Table.summing(keys, distinct[firsts].astype(np.uint32))


def _levels(counts: Array) -> Array:
    levels = np.log1p(counts, dtype=np.float32) * LOG_SCALE
    return np.asarray(levels.round().clip(max=255), np.uint8)


def _counts(levels: Array) -> Array:
    return np.asarray(np.expm1(levels / LOG_SCALE).round(), np.int32)
