import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from zoo_sentiment.pooling import dynamic_k, fold, k_max


def pooled(rows, lengths, k, width, dtype=torch.float32):
    states = torch.tensor(rows, dtype=dtype).unsqueeze(-1)
    return k_max(states, torch.tensor(lengths), torch.tensor(k), width).squeeze(-1).tolist()


def test_k_max_keeps_order():
    assert pooled([[3, 9, 1, 7, 8]], [5], [3], 3) == [[9, 7, 8]]


def test_k_max_ignores_padding_and_takes_each_rows_own_k():
    rows = [[-3, -1, -2, 99, 99], [5, 1, 4, 2, 3], [7, 99, 99, 99, 99]]
    assert pooled(rows, [3, 5, 1], [2, 3, 3], 3) == [[-1, -2, 0], [5, 4, 3], [7, 0, 0]]


def test_k_max_pools_each_channel_alone_and_passes_gradients_to_what_it_keeps():
    states = torch.tensor([[[1.0, 6.0], [3.0, 5.0], [2.0, 4.0]]], requires_grad=True)
    result = k_max(states, torch.tensor([3]), torch.tensor([2]), 2)
    assert result.tolist() == [[[3, 6], [2, 5]]]
    result.sum().backward()
    assert states.grad.tolist() == [[[0, 1], [1, 1], [1, 0]]]


@given(
    st.lists(st.integers(-3, 3).map(lambda n: n / 2), min_size=1, max_size=12),
    st.integers(1, 14),
    st.integers(0, 5),
    st.sampled_from([torch.float32, torch.bfloat16]),
)
def test_ties_go_to_the_earliest_whatever_the_padding(row, k, padding, dtype):
    places = sorted(sorted(range(len(row)), key=lambda place: -row[place])[:k])
    expected = [row[place] for place in places] + [0] * (k - len(places))
    assert pooled([row + [9] * padding], [len(row)], [k], k, dtype) == [expected]


@pytest.mark.parametrize(("layer", "expected"), [(1, [12, 7, 3]), (2, [6, 4, 3]), (3, [3, 3, 3])])
def test_k_falls_with_depth_and_follows_the_true_length(layer, expected):
    assert dynamic_k(torch.tensor([18, 10, 2]), layer, layers=3, least=3).tolist() == expected


def test_folding_sums_pairs_of_rows_within_each_map():
    # Four rows of two maps: the first map's rows are 1, 2, 3, 4, and the second's 10, 20, 30, 40.
    states = torch.tensor([[[1, 10, 2, 20, 3, 30, 4, 40]]])
    assert fold(states, maps=2).tolist() == [[[3, 30, 7, 70]]]
    assert fold(torch.tensor([[[1, 2, 3]]]), maps=1).tolist() == [[[3, 3]]]
