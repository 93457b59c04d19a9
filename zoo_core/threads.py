"""Spreads independent pieces of work over the cores.

Each graph runs on one thread, so that one piece can be tokenized while another is in the network.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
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
    """Each result in order. During the work, the last one is used and the next piece is made."""
    # With two under way, no core idles while the last part of one is finished.
    with ThreadPoolExecutor(2) as pool:
        running = deque[Future[Result]]()
        for piece in pieces:
            running.append(pool.submit(work, piece))
            if len(running) > 2:
                yield running.popleft().result()
        yield from (each.result() for each in running)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
