import numpy as np
import pytest

from zoo_core.decoding import awaited_marks, ban_repeats, stutters


def test_a_run_may_not_come_twice():
    chances = np.zeros((2, 6))
    ban_repeats(chances, np.array([[1, 2, 3, 1, 2, 4, 1, 2], [1, 2, 3, 4, 5, 1, 3, 2]]), 3)
    assert np.argwhere(np.isinf(chances)).tolist() == [[0, 3], [0, 4]]


@pytest.mark.parametrize(
    "text", ["Deep deep nets", "A model of a model", "Tracking and tracking", "so-so"]
)
def test_stutters(text):
    assert stutters(text)
    assert not stutters(text + " again", after=len(text))


@pytest.mark.parametrize("text", ["End-to-End Learning", "Learning to Learn", "", "a b c a"])
def test_fluent_text(text):
    assert not stutters(text)


@pytest.mark.parametrize(
    ("text", "awaited"),
    [
        ("A (b [c]) \"d\" “e” „f“ 'g' ‘h’ $k$", ""),
        ("Don't touch users' 90's toys, 'cause it’s $5", ""),
        ('A (b "c', ')"'),
        ("The 'best way", "'"),
        ("a) b", "!"),
    ],
)
def test_open_marks(text, awaited):
    assert "".join(awaited_marks(text)) == awaited
