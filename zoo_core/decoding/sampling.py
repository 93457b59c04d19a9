"""Draws a token for each row of scores."""

from dataclasses import dataclass

import numpy as np

from zoo_core.examples import Array

_BLOCK = 64
#: Below this, top-p would throw away too many draws, and sorting is the faster way.
_LEAST_P_TO_REDRAW = 0.5


@dataclass(frozen=True)
class Sampler:
    """Applies the temperature, then top-k, then top-p. A temperature of 0 is greedy."""

    random: np.random.Generator
    temperature: float = 1.0
    top_k: int | None = None
    top_p: float = 1.0

    def __call__(self, logits: Array) -> Array:
        if self.temperature < 1e-6:
            return np.asarray(logits.argmax(1))
        odds = logits - logits.max(1, keepdims=True)
        odds *= 1 / self.temperature
        np.exp(odds, out=odds)
        if self.top_k and self.top_k < odds.shape[1]:
            odds *= odds >= np.partition(odds, -self.top_k)[:, -self.top_k, None]
        if self.top_p >= 1:
            return self._draw(odds)
        nucleus = self.top_p * odds.sum(1)
        if self.top_p < _LEAST_P_TO_REDRAW:
            falling = np.sort(odds)[:, ::-1]
            last = (falling.cumsum(1) < nucleus[:, None]).sum(1, keepdims=True)
            return self._draw(odds * (odds >= np.take_along_axis(falling, last, 1)))
        chosen, rows = np.empty(len(odds), np.int64), np.arange(len(odds))
        while len(rows):
            # A token is outside the nucleus if the likelier ones already fill it.
            chosen[rows] = drawn = self._draw(odds)
            likelier = odds > odds[np.arange(len(odds)), drawn, None]
            outside = np.einsum("rv,rv->r", odds, likelier) >= nucleus[rows]
            rows, odds = rows[outside], odds[outside]
        return chosen

    def _draw(self, odds: Array) -> Array:
        """A block, then a token in it: a running sum over every token costs far more."""
        starts = np.arange(0, odds.shape[1], _BLOCK)
        tokens = starts[self._pick(np.add.reduceat(odds, starts, 1)), None] + np.arange(_BLOCK)
        within = odds[np.arange(len(odds))[:, None], np.minimum(tokens, odds.shape[1] - 1)]
        return np.asarray(tokens[:, 0] + self._pick(within * (tokens < odds.shape[1])))

    def _pick(self, odds: Array) -> Array:
        running = odds.cumsum(1, np.float64)
        point = self.random.random((len(odds), 1)) * running[:, -1:]
        return np.asarray((running > point).argmax(1))
