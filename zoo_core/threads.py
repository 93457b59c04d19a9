"""Spreads independent pieces of work over the cores.

Each graph runs on one thread, so that one piece can be tokenized while another is in the network.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")

#: Beyond this, the threads mostly wait for the interpreter's lock.
MOST_THREADS = 8
_WORKER = "zoo-worker"


def in_parallel(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """The result for each piece, in order. Within such work, a further call stays on its thread."""
    if len(pieces) < 2 or threading.current_thread().name.startswith(_WORKER):
        return [work(piece) for piece in pieces]
    with ThreadPoolExecutor(min(_usable_cores(), MOST_THREADS), _WORKER) as pool:
        return list(pool.map(work, pieces))


def overlapped(work: Callable[[Piece], Result], pieces: Iterator[Piece]) -> Iterator[Result]:
    """Each result in order. While one is worked on, the last is used and the next piece is made."""
    with ThreadPoolExecutor(1) as pool:
        running = None
        for piece in pieces:
            finished, running = running, pool.submit(work, piece)
            if finished:
                yield finished.result()
        if running:
            yield running.result()


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
