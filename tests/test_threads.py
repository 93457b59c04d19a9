from itertools import count

import pytest

from zoo_core.threads import MOST_THREADS, overlapped


@pytest.mark.parametrize("pieces", [0, 1, 2, 3, 50])
def test_overlapped_results_keep_their_order(pieces):
    assert list(overlapped(str, iter(range(pieces)))) == [*map(str, range(pieces))]


def test_only_a_few_pieces_are_made_ahead():
    endless = count()
    assert next(overlapped(str, endless)) == "0"
    assert next(endless) <= MOST_THREADS + 4
