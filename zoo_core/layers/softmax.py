"""The costliest layer of a language model: the softmax over its vocabulary."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F


def picked_log_softmax(states: Tensor, weight: Tensor, picks: Tensor) -> tuple[Tensor, Tensor]:
    """The log chance of each pick under `states @ weight.T`, and whether it is the favourite."""
    if states.requires_grad and states.is_cpu and not torch.compiler.is_exporting():
        dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
        inputs = states.flatten(0, -2).to(dtype), weight.to(dtype), picks.flatten()
        chances, hits = _PickedSoftmax.apply(*inputs)
        return chances.view_as(picks), hits.view_as(picks)
    every = F.linear(states, weight).float().log_softmax(-1)
    picked = every.gather(-1, picks.unsqueeze(-1)).squeeze(-1)
    return picked, picked >= every.amax(-1)


class _PickedSoftmax(torch.autograd.Function):
    """Keeps the logits in bfloat16, and turns them into their own gradient in place."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, picks: Tensor) -> tuple[Tensor, Tensor]:
        chances = (states @ weight.T).softmax(-1)
        places = torch.arange(len(picks)), picks  # `scatter_` would widen every value first
        picked = chances[places]
        hits = picked >= chances.amax(1)
        ctx.save_for_backward(states, weight, chances.index_put_(places, picked - 1))
        return picked.float().clamp(min=1e-30).log(), hits

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        states, weight, errors = ctx.saved_tensors
        scale = -gradients[0].to(states.dtype).unsqueeze(1)
        return (errors @ weight) * scale, errors.T @ (states * scale), None
