"""Chooses the records that validate a run."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

from zoo_core.training.schedule import Schedule


def split(
    records: list[Any], schedule: Schedule, stratum: Callable[[Any], Hashable]
) -> tuple[list[Any], list[Any]]:
    """Hold out by a hash of each record, so that its duplicates never end up on both sides."""
    share = min(schedule.valid_share, schedule.valid_most / len(records))
    if schedule.valid_last:
        cut = len(records) - int(len(records) * share)
        return records[:cut], records[cut:]
    ranks = [hashlib.sha256(f"{schedule.seed}{each!r}".encode()).digest() for each in records]
    strata = defaultdict(list)
    for record, rank in zip(records, ranks, strict=True):
        strata[stratum(record)].append(rank)
    bars = {name: sorted(each)[int(len(each) * share)] for name, each in strata.items()}
    sides: tuple[list[Any], list[Any]] = [], []
    for record, rank in zip(records, ranks, strict=True):
        sides[rank < bars[stratum(record)]].append(record)
    return sides
