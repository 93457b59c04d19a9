"""Runs the network over texts, each of which may have been cut into several pieces."""

import numpy as np

from zoo_core import Examples, Runner
from zoo_core.examples import Array, Batch, run_starts

BATCH_TOKENS, BATCH_GRAMS = 2048, 32_768


class Reading:
    """Logits are (texts, branches, labels), averaged over each text's pieces."""

    def __init__(self, runner: Runner, pieces: Examples, owners: Array) -> None:
        self._runner, self._pieces, self._owners = runner, pieces, owners
        self.tokens = np.bincount(owners, pieces.lengths)

    def logits(self, chosen: Array | None = None) -> Array:
        return self._averaged(self._pieces, BATCH_TOKENS, chosen)

    def gram_logits(self, chosen: Array) -> Array:
        """The n-gram branch alone. Given no tokens, the convolutions cost next to nothing."""
        blank = np.zeros((len(self._pieces), 1), np.int64)
        bags = Examples(grams=self._pieces.fields["grams"], ids=blank)
        return self._averaged(bags, BATCH_GRAMS, chosen)[:, -1:]

    def _averaged(self, pieces: Examples, batch_size: int, chosen: Array | None) -> Array:
        rows = np.arange(len(pieces)) if chosen is None else np.flatnonzero(chosen[self._owners])
        owners = self._owners[rows]
        shares = self._pieces.lengths[rows] / np.maximum(self.tokens[owners], 1)
        weighed = pieces.map_batches(self._forward, batch_size, rows) * shares[:, None, None]
        return np.add.reduceat(weighed, run_starts(owners))

    def _forward(self, batch: Batch) -> Array:
        return self._runner("forward", **batch)[0]
