"""Builds a run's optimizers."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from zoo_core.model import Model
from zoo_core.training.schedule import Schedule

_PLAIN = {"adagrad": torch.optim.Adagrad, "sgd": torch.optim.SGD}
#: A matrix with a shorter side than this, such as a classifier's, is left to AdamW.
NARROWEST_FOR_MUON = 32


def build_optimizers(model: Model, schedule: Schedule, bfloat16: bool) -> list[Optimizer]:
    """Optimizers that between them hold every trainable weight once."""
    weights = [each for each in model.parameters() if each.requires_grad]
    hidden = _hidden_matrices(model, weights) if schedule.optimizer == "muon" else []
    others = [each for each in weights if not any(each is matrix for matrix in hidden)]
    groups = [
        {"params": [each for each in others if each.ndim > 1]},
        {"params": [each for each in others if each.ndim <= 1], "weight_decay": 0},
    ]
    fused = schedule.optimizer != "adagrad" or weights[0].is_cpu
    kind = _PLAIN.get(schedule.optimizer, torch.optim.AdamW)
    optimizers: list[Optimizer] = [kind(groups, weight_decay=schedule.weight_decay, fused=fused)]
    if hidden:
        optimizers.append(Muon(hidden, schedule.weight_decay, bfloat16))
    return optimizers


def _hidden_matrices(model: Model, weights: Iterable[Tensor]) -> list[Tensor]:
    tables = {id(each.weight) for each in model.modules() if isinstance(each, torch.nn.Embedding)}
    return [
        each
        for each in weights
        if id(each) not in tables and min(len(each), each[0].numel()) >= NARROWEST_FOR_MUON
    ]


class Muon(Optimizer):
    """Momentum with each update made nearly orthogonal (Jordan et al. 2024).

    torch's own takes no convolution weights, and uses bfloat16 even where that is emulated.
    """

    MOMENTUM = 0.95
    #: The root mean square of an update. It is AdamW's usual one, so that both share a rate.
    SIZE = 0.2

    def __init__(self, weights: Iterable[Tensor], weight_decay: float, bfloat16: bool) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})
        self._dtype = torch.bfloat16 if bfloat16 else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            if not (state := self.state[weight]):
                state["momentum"] = torch.zeros_like(weight)
            state["momentum"].lerp_(weight.grad, 1 - self.MOMENTUM)
            ahead = weight.grad.lerp(state["momentum"], self.MOMENTUM)
            update = _orthogonalized(ahead.flatten(1).to(self._dtype))
            scale = self.SIZE * max(update.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.add_(update.reshape(weight.shape), alpha=-group["lr"] * scale)


def _orthogonalized(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which push every singular value towards 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalized(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix
