"""A word's case: as one of a few shapes, and as a pattern with a bit for each letter."""

from enum import IntEnum

import numpy as np

from zoo_core.examples import Array
from zoo_truecase.words import Words

PATTERN_BITS = 32
_ALL = (1 << PATTERN_BITS) - 1
_CAPITAL_SIGMA, _FINAL_SIGMA = ord("Σ"), ord("ς")


class Shape(IntEnum):
    LOWER = 0
    TITLE = 1
    UPPER = 2
    PLURAL = 3  # APIs
    PREFIXED = 4  # McBride
    LISTED = 5  # iPhone: the lexicon has the pattern


_PATTERNS = np.array([0, 1, _ALL, _ALL, 0b101, 1])


def pattern_of(shapes: Array, lengths: Array) -> Array:
    """Each shape's pattern. A listed word has that of a title until the lexicon says otherwise."""
    patterns = _PATTERNS.take(shapes)
    plural = np.flatnonzero(shapes == Shape.PLURAL)
    patterns[plural] = (1 << np.clip(lengths[plural] - 1, 1, PATTERN_BITS)) - 1
    return patterns


def read_case(words: Words) -> tuple[Array, Array]:
    """The shape and the pattern that each word is written in."""
    capitalized = np.flatnonzero(words.count(words.alphabet.is_capital))
    owners, offsets, positions = words.letters(capitalized)
    bits, rows = (
        np.ldexp(offsets < PATTERN_BITS, offsets % PATTERN_BITS, dtype=float),
        words.rows[positions],
    )
    patterns, small = (
        np.bincount(owners, bits * column[rows], len(words)).astype(np.int64)
        for column in (words.alphabet.is_capital, words.alphabet.is_small)
    )
    shapes = np.zeros(len(words), np.int8)
    shapes[capitalized] = Shape.LISTED
    wanted, cased = patterns[capitalized], (patterns | small)[capitalized]
    for shape in (Shape.PREFIXED, Shape.PLURAL, Shape.UPPER, Shape.TITLE):  # the plainest wins
        made = pattern_of(np.full(len(capitalized), shape), words.lengths[capitalized])
        shapes[capitalized[made & cased == wanted]] = shape
    return shapes, patterns


def write_case(words: Words, patterns: Array, chosen: Array) -> Array:
    """The text's code points, with each chosen word rewritten in its pattern."""
    owners, offsets, positions = words.letters(chosen)
    rows, places = words.rows[positions], words.in_text(positions)
    is_capital = (patterns[owners] >> np.minimum(offsets, PATTERN_BITS - 1)) & 1 == 1
    letters = np.where(is_capital, words.alphabet.capital[rows], words.alphabet.small[rows])
    sigmas = np.flatnonzero((words.codes[places] == _CAPITAL_SIGMA) & ~is_capital & (offsets > 0))
    letters[sigmas[positions[sigmas] + 1 == words.ends[owners[sigmas]]]] = _FINAL_SIGMA
    codes = words.codes.copy()
    codes[places] = letters
    return codes
