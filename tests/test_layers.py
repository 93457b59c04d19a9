import pytest
import torch

from zoo_core.examples import IGNORED
from zoo_core.layers import Embedding, SequenceConv, classification_loss, picked_log_softmax


def test_an_embedding_is_the_same_in_training_and_after():
    embedding, ids = Embedding(9, 4), torch.tensor([[1, 8], [0, 1]], dtype=torch.uint16)
    assert torch.equal(embedding.train()(ids), embedding.eval()(ids))


def test_a_sequence_convolution_is_conv1d():
    ours, states = SequenceConv(4, 6, 3, padding=2, dilation=2, groups=2), torch.randn(2, 7, 4)
    weight, bias = ours.conv.weight[:, :, 0], ours.conv.bias
    expected = torch.conv1d(states.mT, weight, bias, padding=2, dilation=2, groups=2).mT
    assert torch.allclose(ours(states), expected, atol=1e-6)


def test_ignored_targets_count_for_nothing():
    logits = torch.tensor([[[0.0, 0.0], [9.0, 0.0], [0.0, 9.0]]])
    loss = classification_loss(logits, torch.tensor([[0, IGNORED, 1]]))
    assert [float(part) for part in loss] == pytest.approx([0.6933, 2, 2], abs=1e-3)


def test_the_fused_softmax_has_the_plain_ones_values_and_gradients():
    states, weight = (torch.randn(shape, requires_grad=True) for shape in [(2, 3, 8), (11, 8)])
    picks, scale = torch.randint(11, (2, 3)), torch.randn(2, 3)
    fused, hits = picked_log_softmax(states, weight, picks)
    logits = states @ weight.T
    plain = logits.log_softmax(-1).gather(-1, picks[..., None])[..., 0]
    torch.testing.assert_close(fused, plain)
    assert torch.equal(hits, logits.argmax(-1) == picks)
    gradients = (torch.autograd.grad((e * scale).sum(), [states, weight]) for e in (fused, plain))
    torch.testing.assert_close(*gradients)
