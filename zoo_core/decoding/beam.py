"""Beam search."""

import numpy as np

from zoo_core.decoding.search import Hypothesis, State, Step, count_rows, take
from zoo_core.examples import Array, run_starts


def beam_search(
    step: Step, state: State, width: int, end: int, longest: int
) -> list[list[Hypothesis]]:
    """Up to `width` sequences for each row of `state`, the likeliest first.

    Each one that ends narrows its row's beam by one, so short ones cannot crowd out long ones.
    """
    owners = np.arange(count_rows(state))
    written, scores = np.empty((len(owners), 0), np.int64), np.zeros(len(owners), np.float32)
    found: list[list[Hypothesis]] = [[] for _ in owners]
    while len(owners):
        chances, state = step(written, state)
        totals = scores[:, None] + chances
        starts = run_starts(owners)
        best = [
            start * totals.shape[1] + _greatest(beam.ravel(), width - len(found[owners[start]]))
            for start, beam in zip(starts, np.split(totals, starts[1:]), strict=True)
        ]
        parents, chosen = np.divmod(np.concatenate(best), totals.shape[1])
        owners, scores = owners[parents], totals[parents, chosen]
        written = np.column_stack([written[parents], chosen])
        is_over = (chosen == end) | (written.shape[1] >= longest)
        for row in np.flatnonzero(is_over):
            last = take(state, parents[row])
            found[owners[row]].append(Hypothesis.of_row(written[row], scores[row], end, last))
        owners, written, scores = owners[~is_over], written[~is_over], scores[~is_over]
        state = take(state, parents[~is_over])
    return [sorted(each, key=lambda hypothesis: -hypothesis.score) for each in found]


def _greatest(values: Array, count: int) -> Array:
    """The places of the greatest values, less those that are ruled out."""
    places = np.sort(np.argpartition(-values, min(count, len(values)) - 1)[:count])
    return np.asarray(places[values[places] > -np.inf])
