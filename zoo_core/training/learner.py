"""A network with its optimizer: one step, one validation, and the state that they change."""

from collections.abc import Iterable, Iterator, Mapping

import torch
from torch import Tensor

from zoo_core.model import Model
from zoo_core.training.batches import WEIGHT
from zoo_core.training.cluster import Cluster
from zoo_core.training.hardware import uses_bfloat16
from zoo_core.training.optimizers import build_optimizers
from zoo_core.training.schedule import Schedule

Tensors = Mapping[str, Tensor]


class _Objective(torch.nn.Module):
    """The loss as `forward`, which is the method that DDP and the compiler wrap."""

    def __init__(self, model: Model, bfloat16: bool) -> None:
        super().__init__()
        self.model = model
        self.autocast = bfloat16

    def forward(self, batch: Tensors) -> Tensor:
        weight = batch[WEIGHT]
        with torch.autocast(weight.device.type, torch.bfloat16, enabled=self.autocast):
            loss = self.model.loss(batch)
        return torch.stack([part.float() for part in loss]) * weight


class Learner:
    def __init__(self, model: Model, schedule: Schedule, cluster: Cluster) -> None:
        self.model = model.to(cluster.device)
        self.bfloat16 = uses_bfloat16(schedule.precision, cluster.device)
        self._schedule = schedule
        self._cluster = cluster
        self._objective = _Objective(model, self.bfloat16)
        self._parallel = cluster.parallel(self._objective)
        if schedule.compile:
            self._parallel.compile(
                mode="reduce-overhead" if cluster.device.type == "cuda" else None
            )
        self._parameters = [each for each in model.parameters() if each.requires_grad]
        self._optimizers = build_optimizers(model, schedule, self.bfloat16)

    def step(self, batch: Tensors, rate: float) -> Tensor:
        """Learn from a batch. Returns its `Loss` over all processes, without waiting for a GPU."""
        loss = self._parallel(batch)
        everywhere = self._cluster.sum(loss.detach().clone())
        # DDP averages gradients over processes; this makes it an average over predictions.
        (loss[0] * self._cluster.size / everywhere[1].clamp(min=1)).backward()
        if self._schedule.clip:
            torch.nn.utils.clip_grad_norm_(self._parameters, self._schedule.clip, foreach=True)
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()
        return everywhere

    @torch.no_grad()
    def measure(self, batches: Iterable[Tensors]) -> tuple[float, float]:
        """The mean loss and the accuracy."""
        self.model.eval()
        # `forward` is not compiled; a CUDA graph would overwrite each output with the next.
        sums = torch.stack([self._objective.forward(batch) for batch in batches]).sum(0)
        self.model.train()
        total, predictions, correct = self._cluster.sum(sums).tolist()
        return total / max(predictions, 1), correct / max(predictions, 1)

    def is_finite(self) -> bool:
        return bool(torch.stack([each.isfinite().all() for each in self._parameters]).all())

    def weights(self) -> dict[str, Tensor]:
        return {name: _snapshot(each) for name, each in self.model.state_dict().items()}

    def moments(self) -> dict[str, Tensor]:
        """The optimizers' state, as `weight/moment`."""
        return {
            f"{name}/{kind}": _snapshot(moment)
            for name, weight, optimizer in self._optimized()
            for kind, moment in optimizer.state.get(weight, {}).items()
            if moment is not None
        }

    def restore(self, weights: Tensors, moments: Tensors) -> None:
        self.model.load_state_dict(weights)
        for name, weight, optimizer in self._optimized():
            for key, moment in moments.items():
                owner, _, kind = key.rpartition("/")
                if owner == name:
                    # A fused step walks memory in order, so a moment needs its weight's layout.
                    like = weight if moment.ndim else weight.new_zeros(())
                    optimizer.state[weight][kind] = torch.empty_like(like).copy_(moment)

    def _optimized(self) -> Iterator[tuple[str, Tensor, torch.optim.Optimizer]]:
        names = {id(weight): name for name, weight in self.model.named_parameters()}
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                yield from ((names[id(each)], each, optimizer) for each in group["params"])


def _snapshot(tensor: Tensor) -> Tensor:
    return tensor.detach().to("cpu", copy=True, memory_format=torch.contiguous_format)
