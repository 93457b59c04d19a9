"""Lays words out as the network's input: one long row, with empty slots between lines."""

import numpy as np

from zoo_core.examples import Array, Batch
from zoo_truecase.alphabet import KINDS, LINE_BREAK
from zoo_truecase.words import JOINED, Words

#: Empty slots after each line. No layer looks further, so no line sees another.
LINE_GAP = 3
#: The furthest that a network may see, to either side.
REACH = 16
ROW_SLOTS = 128
AFFIX_LENGTHS = (2, 3, 4)
LONGEST = 16
#: The longer a line with no punctuation, the likelier that a new sentence starts within it.
_LINE_WORDS = (10, 20, 40, 80)
_LINE_KINDS = 4 * (len(_LINE_WORDS) + 1)

# A word's traits share one embedding table: a range for each small trait, then hashed affixes.
_SMALL_TRAITS = (KINDS * 3, KINDS * _LINE_KINDS, KINDS * 2, LONGEST)
_FIRSTS = np.cumsum((0, *_SMALL_TRAITS[:-1]), dtype=np.uint16)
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
    line_size = np.digitize(np.bincount(words.lines), _LINE_WORDS)[words.lines]
    small = (
        last * 3 + spacing,
        second * np.uint16(_LINE_KINDS) + line_size * 4 + words.opens_line * 2 + words.line_is_bare,
        after * 2 + joined,
        np.minimum(words.lengths, LONGEST) - 1,
    )
    ids = np.empty((TRAITS, len(words)), np.uint16)
    ids[: len(small)] = small
    ids[: len(small)] += _FIRSTS[:, None]
    ids[len(small) :] = FIRST_AFFIX + _affix_hashes(words) * affix_buckets // (1 << 16)
    return ids.T


def unpunctuated(ids: Array, ends_line: Array) -> Array:
    """The traits that some words would have with no marks but those inside words."""
    before, line, after, length = np.moveaxis(ids[..., : len(_FIRSTS)] - _FIRSTS, -1, 0)
    line = line % _LINE_KINDS | 1
    small = (
        np.where(before % 3 == JOINED, before, (line & 2 > 0) * LINE_BREAK * 3),
        line,
        np.where(after % 2, after, ends_line * LINE_BREAK * 2),
        length,
    )
    return np.concatenate([np.stack(small, -1) + _FIRSTS, ids[..., len(_FIRSTS) :]], -1)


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
