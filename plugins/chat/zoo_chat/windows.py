"""Cuts conversations into rows of a length that the network can take."""

from collections.abc import Iterator

import numpy as np

from zoo_core.examples import Array

#: The most tokens in a training row; and the most of the earlier turns that a reply reads.
WINDOW, CONTEXT = 288, 192
#: What a long conversation's next row repeats of the last, unscored.
_OVERLAP = 96


def windows(ends: Array, first_scored: int) -> Iterator[tuple[int, int, int]]:
    """Each row's start, first scored token and end, given where the turns end.

    Every token from `first_scored` on is scored once. Cuts fall between turns where they can.
    """
    scored = first_scored
    while scored < ends[-1]:
        start = recent_start(ends, scored, _OVERLAP)
        fitting = ends[(ends > scored) & (ends <= start + WINDOW)]
        end = int(fitting[-1]) if len(fitting) else start + WINDOW
        yield start, scored, end
        scored = end


def recent_start(ends: Array, now: int, most: int) -> int:
    """Where the earliest whole turn within `most` tokens starts, if there is any."""
    starts = np.append(0, ends)
    whole = starts[(starts >= now - most) & (starts < now)]
    return int(whole[0]) if len(whole) else max(now - most, 0)
