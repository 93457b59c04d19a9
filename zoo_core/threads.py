"""Spreads independent pieces of work over the cores.

Each graph runs on one thread, so that one piece can be tokenized while another is in the network.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")

#: Beyond this, the threads mostly wait for the interpreter's lock.
MOST_THREADS = 8


class _ThisThread(threading.local):
    may_divide = True
    #: One for each pool that it works for, set once that pool's results are no longer wanted.
    stops: tuple[threading.Event, ...] = ()


_this_thread = _ThisThread()


def can_divide() -> bool:
    """Whether `in_parallel`, called from here, would use more threads."""
    return _this_thread.may_divide


def in_parallel(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """The result for each piece, in order. Within such work, a further call stays on its thread."""

    def unless_stopped(piece: Piece) -> Result:
        if any(stop.is_set() for stop in _this_thread.stops):
            raise CancelledError
        return work(piece)

    if len(pieces) < 2 or not can_divide():
        return [*map(unless_stopped, pieces)]
    with _pool(_thread_count()) as pool:
        return [*pool.map(unless_stopped, pieces)]


def overlapped(work: Callable[[Piece], Result], pieces: Iterator[Piece]) -> Generator[Result]:
    """Each result in order. During the work, the last one is used and the next piece is made."""
    threads = _thread_count() + 1  # at any time, one may be waiting for the interpreter's lock
    # A piece is cheapest on a single thread. The last two may be divided, so that no core idles.
    with _pool(threads) as pool, _pool(2, may_divide=True) as divider:
        held, running = deque(islice(pieces, 2)), deque[Future[Result]]()
        for piece in pieces:
            running.append(pool.submit(work, held.popleft()))
            held.append(piece)
            if len(running) > threads:
                yield running.popleft().result()
        running.extend(divider.submit(work, piece) for piece in held)
        yield from (each.result() for each in running)


@contextmanager
def _pool(threads: int, may_divide: bool = False) -> Iterator[ThreadPoolExecutor]:
    """Left early, as by Ctrl-C, it waits only for the smallest pieces that are under way."""
    stops = (*_this_thread.stops, threading.Event())

    def join() -> None:
        _this_thread.may_divide, _this_thread.stops = may_divide, stops

    with ThreadPoolExecutor(threads, "zoo-worker", join) as pool:
        try:
            yield pool
        finally:
            stops[-1].set()


def _thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)
