"""Draws a token for each row of scores."""

import numpy as np

from zoo_core.examples import Array

_BLOCK = 64
#: Below this, top-p would throw away too many draws, and sorting is the faster way.
_LEAST_P_TO_REDRAW = 0.5


class Sampler:
    """Applies the temperature, then top-k, then top-p. A temperature of 0 is greedy.

    Each sequence draws from a seed of its own, so it comes out the same in any batch.
    """

    def __init__(
        self, seeds: Array, temperature: float = 1.0, top_k: int | None = None, top_p: float = 1.0
    ) -> None:
        self._streams = seeds.astype(np.uint64)
        self.temperature, self.top_k, self.top_p = temperature, top_k, top_p

    def __call__(self, logits: Array, places: Array) -> Array:
        """`places` says which sequence each row belongs to."""
        if self.temperature < 1e-6:
            return np.asarray(logits.argmax(1))
        odds = logits - logits.max(1, keepdims=True)
        odds *= 1 / self.temperature
        np.exp(odds, out=odds)
        if self.top_k and self.top_k < odds.shape[1]:
            odds *= odds >= np.partition(odds, -self.top_k)[:, -self.top_k, None]
        if self.top_p >= 1:
            return self._draw(odds, places)
        nucleus = self.top_p * odds.sum(1)
        if self.top_p < _LEAST_P_TO_REDRAW:
            falling = np.sort(odds)[:, ::-1]
            last = (falling.cumsum(1) < nucleus[:, None]).sum(1, keepdims=True)
            return self._draw(odds * (odds >= np.take_along_axis(falling, last, 1)), places)
        chosen, rows = np.empty(len(odds), np.int64), np.arange(len(odds))
        while len(rows):
            # A token is outside the nucleus if the likelier ones already fill it.
            chosen[rows] = drawn = self._draw(odds, places[rows])
            likelier = odds > odds[np.arange(len(odds)), drawn, None]
            outside = np.einsum("rv,rv->r", odds, likelier) >= nucleus[rows]
            rows, odds = rows[outside], odds[outside]
        return chosen

    def _draw(self, odds: Array, places: Array) -> Array:
        """A block, then a token in it: a running sum over every token costs far more."""
        starts = np.arange(0, odds.shape[1], _BLOCK)
        coarse, fine = self._uniform(places)
        tokens = starts[_pick(np.add.reduceat(odds, starts, 1), coarse), None] + np.arange(_BLOCK)
        within = odds[np.arange(len(odds))[:, None], np.minimum(tokens, odds.shape[1] - 1)]
        return np.asarray(tokens[:, 0] + _pick(within * (tokens < odds.shape[1]), fine))

    def _uniform(self, places: Array) -> tuple[Array, Array]:
        """Two numbers below 1 for each sequence, by SplitMix64 (Steele, Lea and Flood 2014)."""
        self._streams[places] = bits = self._streams[places] + 0x9E3779B97F4A7C15
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
        bits ^= bits >> 31
        return (bits >> 32) / 2**32, bits % 2**32 / 2**32


def _pick(odds: Array, share: Array) -> Array:
    running = odds.cumsum(1, np.float64)
    return np.asarray((running > share[:, None] * running[:, -1:]).argmax(1))
