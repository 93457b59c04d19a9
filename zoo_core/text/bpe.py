"""Byte-pair encoding (Sennrich, Haddow and Birch 2016), over ids."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

Pair = tuple[int, int]


def commonest_pairs(
    words: list[list[int]], weights: list[int], next_id: int, rarest: int
) -> Iterator[Pair]:
    """Merge the commonest pair of neighbours into the next id, until none occurs `rarest` times."""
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
            words[index] = _merged(words[index], best, next_id)
            for pair in pairwise(words[index]):
                changes[pair] += weights[index]
                holders[pair].add(index)
        for pair, change in changes.items():
            if change:
                counts[pair] += change
                heapq.heappush(queue, (-counts[pair], pair))
        next_id += 1


def _merged(word: list[int], pair: Pair, token: int) -> list[int]:
    first, second = pair
    result: list[int] = []
    for symbol in word:
        if symbol == second and result and result[-1] == first:
            result[-1] = token
        else:
            result.append(symbol)
    return result
