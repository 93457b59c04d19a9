import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from zoo_core import Examples, Ragged
from zoo_core.examples import length_batches, padded_length


def test_a_batch_pads_ragged_rows_and_picks_plain_ones():
    examples = Examples(ids=Ragged.from_rows([[1], [], [2, 3, 4]]), labels=np.array([7, 8, 9]))
    batch = examples.batch(np.array([2, 1]))
    assert batch["ids"].tolist() == [[2, 3, 4], [0, 0, 0]]
    assert batch["labels"].tolist() == [9, 8]


def test_padding_is_slight_and_has_few_shapes():
    lengths = np.arange(16, 2048)
    padded = padded_length(lengths)
    assert ((lengths <= padded) & (padded <= lengths * 1.125)).all()
    assert len(set(padded)) < 64


@given(st.lists(st.integers(0, 300), min_size=1), st.integers(1, 1000))
def test_batches_hold_every_row_once_within_the_budget(lengths, tokens):
    lengths = np.array(lengths)
    batches = length_batches(lengths, tokens)
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    for rows in batches:
        assert len(rows) == 1 or len(rows) * padded_length(lengths[rows].max()) <= tokens
