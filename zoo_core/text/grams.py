"""N-grams of tokens and of letters, found by hash with no Python loop."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from zoo_core.examples import Array, Ragged, run_starts

_ODD = np.uint64(0x9E3779B97F4A7C15)
_LOW_HALF = (1 << 32) - 1
#: With fewer texts than this, even an n-gram that occurs once is worth a weight.
_FEW_TEXTS = 3000
#: An n-gram's lean towards a label is shrunk as if it had also been seen this often with none.
_SMOOTHING = 2.0


@dataclass(frozen=True)
class GramKinds:
    """The longest runs of tokens and of letters that count as n-grams."""

    tokens: int
    letters: int

    def sightings(self, texts: Sequence[str], ids: Ragged) -> Array:
        """Each text's n-grams once each, sorted: a hash in the high half, the row in the low."""
        found = [np.empty(0, np.uint64), *_runs(ids, 1, self.tokens, salt=1)]
        if self.letters:
            spaced = [f" {' '.join(text.split())} " for text in texts]
            codes = np.frombuffer("".join(spaced).encode("utf-32-le", "surrogatepass"), "<u4")
            found += _runs(Ragged(codes, np.array([*map(len, spaced)])), 2, self.letters, salt=2)
        ordered = np.sort(np.concatenate(found))
        return ordered[run_starts(ordered)]


def rows_of(sightings: Array) -> Array:
    return (sightings & _LOW_HALF).astype(np.int64)


def gram_ids(keys: Array, sightings: Array, rows: int) -> Ragged:
    """For each row, the ids of its known n-grams. An id is a place in the sorted `keys`, plus 1."""
    hashes = (sightings >> 32).astype(np.uint32)
    places = np.searchsorted(keys, hashes)
    known = np.flatnonzero(keys.take(places, mode="clip") == hashes)
    owners = rows_of(sightings[known])
    by_row = np.sort(owners << 32 | places[known] + 1)
    return Ragged((by_row & _LOW_HALF).astype(np.int32), np.bincount(owners, minlength=rows))


def choose_grams(
    chunks: Iterable[tuple[Array, Array]], most: int, focus: float
) -> tuple[Array, Array]:
    """The sorted keys of the most telling n-grams, and how much each should stand out.

    A chunk is some texts' sightings, with the label of each text. At `focus` 0 an n-gram stands out
    by its rarity, as in TF-IDF; at 1 by its lean to a label, as in NBSVM (Wang and Manning 2012).
    """
    texts = 0
    seen: list[Array] = [np.empty(0, np.uint64)]
    for sightings, labels in chunks:
        texts += len(labels)
        seen.append(sightings >> 32 << 32 | labels.astype(np.uint64)[rows_of(sightings)])
    pairs = np.concatenate(seen)
    pairs.sort()
    firsts = run_starts(pairs)
    counts = np.diff(firsts, append=len(pairs))
    keys, labels = (pairs[firsts] >> 32).astype(np.uint32), (pairs[firsts] & _LOW_HALF).astype(int)

    starts = run_starts(keys)
    totals = np.add.reduceat(counts, starts)
    usual = (np.bincount(labels, counts) / max(len(pairs), 1))[labels].clip(max=0.999)
    share = counts + _SMOOTHING * usual
    share /= np.repeat(totals, np.diff(starts, append=len(keys))) + _SMOOTHING
    lean = np.maximum.reduceat(np.abs(_logit(share) - _logit(usual)), starts)

    common = np.flatnonzero(totals >= (1 if texts < _FEW_TEXTS else 2))
    kept = np.sort(common[np.argsort(-(lean**2 * totals)[common], kind="stable")[:most]])
    rarity = 1 + np.log(texts / totals[kept])
    salience = lean[kept] ** focus * rarity ** (1 - focus)
    scale = np.sqrt(np.sum(salience**2 * totals[kept]) / max(totals[kept].sum(), 1))
    return keys[starts[kept]], (salience / (scale or 1)).astype(np.float32)


def _runs(rows: Ragged, shortest: int, longest: int, salt: int) -> Iterator[Array]:
    """Sightings of each length. Saved models depend on these hashes, so they cannot change."""
    values = rows.values.astype(np.uint64)
    owners = np.repeat(np.arange(len(rows), dtype=np.uint64), rows.lengths)
    hashes = np.full(len(values) + 1, salt << 32, np.uint64)
    for length in range(1, longest + 1):
        hashes = hashes[:-1]
        hashes = ((hashes ^ (hashes >> 29)) + values[length - 1 :]) * _ODD
        if length >= shortest:
            last = owners[length - 1 :]
            yield (hashes >> 32 << 32 | last)[owners[: len(last)] == last]


def _logit(chance: Array) -> Array:
    return np.asarray(np.log(chance / (1 - chance)))
