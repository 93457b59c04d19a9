import time
from itertools import count

import pytest

from zoo_core.threads import MOST_THREADS, in_parallel, overlapped


@pytest.mark.parametrize("pieces", [0, 1, 2, 3, 50])
def test_overlapped_results_keep_their_order(pieces):
    assert list(overlapped(str, iter(range(pieces)))) == [*map(str, range(pieces))]


def test_only_a_few_pieces_are_made_ahead():
    endless = count()
    assert next(overlapped(str, endless)) == "0"
    assert next(endless) <= MOST_THREADS + 4


def long_job(finished):
    in_parallel(time.sleep, [0.01] * 2000)
    finished.append(True)


def test_a_failure_stops_the_work_beside_it():
    finished = []

    def work(piece):
        if piece == "long":
            return long_job(finished)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        in_parallel(work, ["interrupted", "long"])
    assert not finished


@pytest.mark.parametrize("pieces", [2, 50])
def test_work_stops_when_its_results_are_no_longer_read(pieces):
    finished = []
    results = overlapped(lambda piece: piece and long_job(finished), iter(range(pieces)))
    assert next(results) == 0
    results.close()
    assert not finished
