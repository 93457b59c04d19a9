"""Lets the n-gram branch answer alone where it is sure, as it is of most long reviews."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from zoo_core.examples import Array
from zoo_sentiment import mixing
from zoo_sentiment.reading import Reading

#: A shorter text has too few n-grams to trust, and costs the network little.
FEWEST_TOKENS = 64
#: The share of the settled texts on which the whole model may have answered otherwise.
_TOLERANCE = 0.003


@dataclass(frozen=True)
class Shortcut:
    #: What makes the branch's own chances calibrated, as in `mixing`.
    mix: list[list[float]]
    #: The least chance that settles a text.
    bar: float

    @classmethod
    def fit(cls, logits: Array, tokens: Array, targets: Array, answers: Array) -> Self | None:
        """The lowest bar that keeps to the whole model's `answers`; None if no bar is proven."""
        is_long = tokens >= FEWEST_TOKENS
        if logits.shape[1] < 2 or not is_long.any():
            return None
        grams, tokens = logits[is_long, -1:], tokens[is_long]
        mix = mixing.fit_mix(grams, tokens, targets[is_long]).round(4)
        chances = mixing.softmax(mixing.mixed(grams, tokens, mix))
        surest = np.argsort(-chances.max(1))
        slips = np.cumsum((chances.argmax(1) != answers[is_long])[surest])
        proven = surest[slips + 1 <= _TOLERANCE * np.arange(1, len(slips) + 1)]
        return cls(mix.tolist(), float(chances[proven[-1]].max())) if len(proven) else None

    def settle(self, reading: Reading, allowed: Array) -> tuple[Array, Array]:
        """The texts that need no more reading, and their chances of the allowed labels."""
        is_long = reading.tokens >= FEWEST_TOKENS
        if not is_long.any():
            return np.empty(0, int), np.empty((0, len(allowed)))
        logits = reading.gram_logits(is_long)[..., allowed]
        chances = mixing.softmax(mixing.mixed(logits, reading.tokens[is_long], np.array(self.mix)))
        is_sure = chances.max(1) >= self.bar
        return np.flatnonzero(is_long)[is_sure], chances[is_sure]
