"""Lays words out as the network's input: one long row, with empty slots between lines."""

import numpy as np

from zoo_core.examples import Array, Batch
from zoo_truecase.alphabet import KINDS
from zoo_truecase.words import Words

#: Empty slots after each line. No dilation is wider, so no line sees another.
LINE_GAP = 4
MOST_LAYERS = 16
ROW_SLOTS = 128
AFFIX_LENGTHS = (2, 3, 4)
LONGEST = 16

# A word's traits share one embedding table: a range for each small trait, then hashed affixes.
_SMALL_TRAITS = (KINDS * 3, KINDS * 4, KINDS * 2, LONGEST)
NO_AFFIX = sum(_SMALL_TRAITS)
FIRST_AFFIX = NO_AFFIX + 1
AFFIXES = 2 * len(AFFIX_LENGTHS)
TRAITS = len(_SMALL_TRAITS) + AFFIXES


def slots(words: Words) -> Array:
    return np.asarray(np.arange(len(words)) + LINE_GAP * (np.cumsum(words.opens_line) - 1))


def lay_out(places: Array, length: int, **columns: Array) -> Batch:
    """Spread each per-word array over `length` slots, with zeros in the empty ones."""
    laid_out = {}
    for name, column in columns.items():
        laid_out[name] = np.zeros((length, *column.shape[1:]), column.dtype)
        laid_out[name][places] = column
    return laid_out


def traits(words: Words, affix_buckets: int) -> Array:
    """(words, TRAITS) ids for the marks around each word, its length and its affixes."""
    last, second, spacing = words.marks_before
    after, joined = words.mark_after
    small = (
        last * 3 + spacing,
        second * 4 + words.opens_line * np.uint8(2) + words.line_is_bare,
        after * 2 + joined,
        np.minimum(words.lengths, LONGEST) - 1,
    )
    ids = np.empty((TRAITS, len(words)), np.uint16)
    ids[: len(small)] = small
    ids[: len(small)] += np.cumsum((0, *_SMALL_TRAITS[:-1]), dtype=np.uint16)[:, None]
    ids[len(small) :] = FIRST_AFFIX + _affix_hashes(words) * affix_buckets // (1 << 16)
    return ids.T


def _affix_hashes(words: Words) -> Array:
    """(affixes, words) hashes of 16 bits."""
    heads, tails = words.ends_as_numbers
    heads, tails = heads.astype(np.uint32), (tails >> 32).astype(np.uint32)
    affixes = np.array(
        [heads & ((1 << 8 * n) - 1) for n in AFFIX_LENGTHS]
        + [tails >> (32 - 8 * n) for n in AFFIX_LENGTHS]
    )
    affixes += np.arange(len(affixes), dtype=np.uint32)[:, None] * 0x2545F491
    affixes *= 0x9E3779B1
    return np.asarray((affixes ^ (affixes >> 15)) * 0x85EBCA6B >> 16)
