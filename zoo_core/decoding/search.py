"""Writes one sequence for each row, a token at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from zoo_core.examples import Array

#: Whatever a step carries over to the next. Every array has a row for each sequence.
State = dict[str, Array]
#: From the (rows, length) tokens so far, the (rows, vocabulary) log chances of the next one.
Step = Callable[[Array, State], tuple[Array, State]]
#: From those chances, and each row's place in the first state, a token for each row.
Choose = Callable[[Array, Array], Array]


class Hypothesis(NamedTuple):
    #: Without the end mark.
    tokens: list[int]
    #: The sum of the log chances, the end mark's included.
    score: float
    #: False if it was cut off at the longest length.
    is_complete: bool
    #: Its row of the state that the last step returned.
    state: State

    @classmethod
    def of_row(cls, written: Array, score: float, end: int, state: State) -> "Hypothesis":
        tokens = written.tolist()
        is_complete = tokens[-1] == end
        return cls(tokens[:-1] if is_complete else tokens, float(score), is_complete, state)


def write(step: Step, state: State, choose: Choose, end: int, longest: int) -> list[Hypothesis]:
    """A sequence for each row of `state`. A row that has ended costs no more work."""
    places = np.arange(count_rows(state))
    written, scores = np.empty((len(places), 0), np.int64), np.zeros(len(places))
    done: dict[int, Hypothesis] = {}
    while len(places):
        chances, state = step(written, state)
        chosen = choose(chances, places)
        scores += chances[np.arange(len(chosen)), chosen]
        written = np.column_stack([written, chosen])
        is_over = (chosen == end) | (written.shape[1] >= longest)
        if is_over.any():
            for row in np.flatnonzero(is_over):
                last = take(state, row)
                done[places[row]] = Hypothesis.of_row(written[row], scores[row], end, last)
            left = np.flatnonzero(~is_over)
            places, written, scores = places[left], written[left], scores[left]
            state = take(state, left)
    return [done[place] for place in range(len(done))]


def greedy(step: Step, state: State, end: int, longest: int) -> list[Hypothesis]:
    return write(step, state, lambda chances, _: chances.argmax(1), end, longest)


def take(state: State, rows: Array | np.integer) -> State:
    return {name: each.take(rows, 0) for name, each in state.items()}


def count_rows(state: State) -> int:
    return len(next(iter(state.values())))
