"""Turns a network's next-token scores into text, a batch at a time. Nothing here needs torch."""

from zoo_core.decoding.beam import beam_search
from zoo_core.decoding.flaws import awaited_marks, ban_repeats, stutters
from zoo_core.decoding.sampling import Sampler
from zoo_core.decoding.search import Hypothesis, State, Step, greedy, write

__all__ = [
    "Hypothesis",
    "Sampler",
    "State",
    "Step",
    "awaited_marks",
    "ban_repeats",
    "beam_search",
    "greedy",
    "stutters",
    "write",
]
