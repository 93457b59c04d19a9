"""The stream of batches. Each follows from the seed and its step alone, so a run can resume."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zoo_core.examples import Array, Batch, Examples, length_batches
from zoo_core.training.cluster import Cluster
from zoo_core.training.schedule import Schedule

#: The key under which a batch says whether it counts: 0 for a process with no rows left to take.
WEIGHT = "_weight"


@dataclass(frozen=True)
class Batches:
    examples: Examples
    schedule: Schedule
    cluster: Cluster
    augment: Callable[[Batch, np.random.Generator], Batch] = lambda batch, random: batch

    @cached_property
    def per_epoch(self) -> int:
        return len(self._grouped())

    def shuffled(self, first_step: int) -> Iterator[Batch]:
        first_epoch, skipped = divmod(first_step, self.per_epoch)
        for epoch in range(first_epoch, self.schedule.epochs):
            random = np.random.default_rng([self.schedule.seed, epoch])
            groups = self._grouped(random.permutation(len(self.examples)))
            for place, group in list(enumerate(random.permutation(len(groups))))[skipped:]:
                noise = np.random.default_rng([self.schedule.seed, epoch, place, self.cluster.rank])
                yield self._shard(groups[group], noise)
            skipped = 0

    def in_order(self) -> Iterator[Batch]:
        return (self._shard(rows, None) for rows in self._grouped())

    def _grouped(self, order: Array | None = None) -> list[Array]:
        tokens, most_rows = self.schedule.batch_tokens, self.schedule.batch_size
        return length_batches(self.examples.lengths, tokens, most_rows, order)

    def _shard(self, rows: Array, noise: np.random.Generator | None) -> Batch:
        """This process's share. With none it still takes a row, since all must step together."""
        mine = rows[self.cluster.rank :: self.cluster.size]
        batch = self.examples.batch(mine if len(mine) else rows[:1])
        if noise is not None:
            batch = self.augment(batch, noise)
        return {**batch, WEIGHT: np.array(len(mine) > 0, np.float32)}
