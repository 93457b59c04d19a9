"""Learns byte-pair merges. `tokenizers` applies them, but since 1.0 it has no trainer."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

Pair = tuple[str, str]


def commonest_pairs(word_counts: Mapping[tuple[str, ...], int], rarest: int) -> Iterator[Pair]:
    """Merge the commonest pair of neighbours, over and over, until none occurs `rarest` times."""
    words, weights = [list(word) for word in word_counts], list(word_counts.values())
    counts: dict[Pair, int] = defaultdict(int)
    holders: dict[Pair, set[int]] = defaultdict(set)
    for index, word in enumerate(words):
        for pair in pairwise(word):
            counts[pair] += weights[index]
            holders[pair].add(index)

    # An entry is never updated: a changed count gets a new one, and the stale one is passed over.
    queue = [(-count, pair) for pair, count in counts.items()]
    heapq.heapify(queue)
    while queue and -queue[0][0] >= rarest:
        negated, best = heapq.heappop(queue)
        if counts[best] != -negated:
            continue
        yield best
        changes: dict[Pair, int] = defaultdict(int)
        for index in holders.pop(best):
            for pair in pairwise(words[index]):
                changes[pair] -= weights[index]
            words[index] = _merged(words[index], best)
            for pair in pairwise(words[index]):
                changes[pair] += weights[index]
                holders[pair].add(index)
        for pair, change in changes.items():
            if change:
                counts[pair] += change
                heapq.heappush(queue, (-counts[pair], pair))


def _merged(word: list[str], pair: Pair) -> list[str]:
    merged: list[str] = []
    for symbol in word:
        if merged and (merged[-1], symbol) == pair:
            merged[-1] += symbol
        else:
            merged.append(symbol)
    return merged
