"""Spreads independent pieces of work over the cores.

Each graph runs on one thread, so that one piece can be tokenized while another is in the network.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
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
    with ThreadPoolExecutor(_thread_count(), _WORKER) as pool:
        return list(pool.map(work, pieces))


def overlapped(work: Callable[[Piece], Result], pieces: Iterator[Piece]) -> Iterator[Result]:
    """Each result in order. During the work, the last one is used and the next piece is made."""
    threads = _thread_count() + 1  # at any time, one may be waiting for the interpreter's lock
    # A piece is cheapest on a single thread. The last two may be divided, so that no core idles.
    with ThreadPoolExecutor(threads, _WORKER) as pool, ThreadPoolExecutor(2) as divider:
        held, running = deque(islice(pieces, 2)), deque[Future[Result]]()
        for piece in pieces:
            running.append(pool.submit(work, held.popleft()))
            held.append(piece)
            if len(running) > threads:
                yield running.popleft().result()
        running.extend(divider.submit(work, piece) for piece in held)
        yield from (each.result() for each in running)


def _thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)
