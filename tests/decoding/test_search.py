"""Exact values on a toy model, in which the next token depends on the last one alone."""

import math

import numpy as np
import pytest

from zoo_core.decoding import Sampler, beam_search, greedy, write

END, A, B, START = range(4)
#: A looks best from the start, but B leads to the likeliest whole sequence.
CHANCES = np.array([[1, 0, 0], [0.4, 0.25, 0.35], [0.9, 0.06, 0.04], [0, 0.6, 0.4]])


class Toy:
    def __init__(self):
        self.rows_seen = []

    def __call__(self, written, state):
        self.rows_seen.append(len(written))
        last = written[:, -1] if written.size else state["first"]
        with np.errstate(divide="ignore"):
            return np.log(CHANCES[last]), state | {"read": np.column_stack([state["read"], last])}


def start(*firsts):
    return {"first": np.array(firsts), "read": np.empty((len(firsts), 0), int)}


def outcome(hypothesis):
    return hypothesis.tokens, round(math.exp(hypothesis.score), 6)


def test_greedy_takes_the_best_token_and_drops_finished_rows():
    toy = Toy()
    found = greedy(toy, start(B, START, A), END, longest=9)
    assert [*map(outcome, found)] == [([], 0.9), ([A], 0.24), ([], 0.4)]
    assert toy.rows_seen == [3, 1]


def test_a_beam_finds_what_greedy_misses():
    first, second = beam_search(Toy(), start(START, B), 3, END, longest=9)
    assert [*map(outcome, first)] == [([B], 0.36), ([A], 0.24), ([A, B], 0.189)]
    assert [*map(outcome, second)] == [([], 0.9), ([B], 0.036), ([A], 0.024)]
    assert [each.state["read"].tolist() for each in first] == [[3, B], [3, A], [3, A, B]]


def test_a_beam_of_one_is_greedy():
    beams = beam_search(Toy(), start(START, A, B), 1, END, longest=9)
    expected = greedy(Toy(), start(START, A, B), END, longest=9)
    assert [outcome(only) for (only,) in beams] == [*map(outcome, expected)]


def test_a_beam_wider_than_the_choices_holds_nothing_impossible():
    (found,) = beam_search(Toy(), start(START), 10, END, longest=1)
    assert [(*outcome(each), each.is_complete) for each in found] == [
        ([A], 0.6, False),
        ([B], 0.4, False),
    ]


def test_samples_follow_the_model_and_carry_their_own_scores():
    found = write(Toy(), start(*[START] * 4000), Sampler(np.arange(4000)), END, 50)
    outcomes = [*map(outcome, found)]
    for expected in [([B], 0.36), ([A], 0.24), ([A, B], 0.189)]:
        assert outcomes.count(expected) / 4000 == pytest.approx(expected[1], abs=0.02)


def test_a_sample_depends_on_its_seed_and_not_on_its_batch():
    def samples(seeds):
        sampler = Sampler(np.array(seeds), top_p=0.7)
        return [
            each.tokens for each in write(Toy(), start(*[START] * len(seeds)), sampler, END, 50)
        ]

    together = samples(range(40))
    assert together == [samples([seed])[0] for seed in range(40)]
    assert len({*map(tuple, together)}) > 2


@pytest.mark.parametrize(
    ("options", "odds"),
    [
        ({}, [4, 3, 2, 1]),
        ({"temperature": 0.5}, [16, 9, 4, 1]),
        ({"temperature": 0}, [1, 0, 0, 0]),
        ({"top_k": 2}, [4, 3, 0, 0]),
        ({"top_k": 999}, [4, 3, 2, 1]),
        ({"top_p": 0.75}, [4, 3, 2, 0]),
        ({"top_p": 0.45}, [4, 3, 0, 0]),
        ({"top_p": 1e-6}, [1, 0, 0, 0]),
        ({"top_k": 3, "top_p": 0.75}, [4, 3, 0, 0]),
    ],
)
def test_the_samplers_options_reshape_the_chances(options, odds):
    tokens = [129, 0, 64, 63]  # on the edges of the sampler's blocks
    logits = np.full((10_000, 130), -np.inf, np.float32)
    logits[:, tokens] = np.log([0.4, 0.3, 0.2, 0.1])
    rows = np.arange(10_000)
    counts = np.bincount(Sampler(rows, **options)(logits, rows), minlength=130)
    assert counts[tokens] / 10_000 == pytest.approx(np.array(odds) / sum(odds), abs=0.015)
    assert np.count_nonzero(counts) == np.count_nonzero(odds)
