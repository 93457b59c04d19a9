"""Stock layers, made faster."""

import torch
from torch import Tensor
from torch.nn import functional as F

from zoo_core.examples import IGNORED
from zoo_core.model import Loss


class Embedding(torch.nn.Embedding):
    """torch's embedding with small first weights, and a backward pass 3× as fast on a CPU."""

    def reset_parameters(self) -> None:
        torch.nn.init.normal_(self.weight, std=0.05)

    def forward(self, input: Tensor) -> Tensor:
        if self.training and self.weight.is_cpu:
            return self.weight.index_select(0, input.flatten().long()).view(*input.shape, -1)
        return F.embedding(input.int() if input.element_size() < 4 else input, self.weight)


class SequenceConv(torch.nn.Module):
    """A convolution along (rows, length, channels).

    It is a 2-D convolution over channels-last memory, which is the layout that the input already
    has and that the fast kernels want. `Conv1d` would copy its input and output on every call.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        width: int,
        padding: int,
        dilation: int = 1,
        groups: int = 1,
    ) -> None:
        super().__init__()
        self.conv = torch.nn.Conv2d(
            inputs, outputs, (1, width), padding=(0, padding), dilation=(1, dilation), groups=groups
        )
        self.conv.weight.data = self.conv.weight.data.contiguous(memory_format=torch.channels_last)

    def forward(self, states: Tensor) -> Tensor:
        image: Tensor = self.conv(states.unsqueeze(1).permute(0, 3, 1, 2))
        return image.permute(0, 2, 3, 1).squeeze(1)


def classification_loss(logits: Tensor, targets: Tensor) -> Loss:
    """Cross-entropy over the last axis. A target of `IGNORED` counts for nothing."""
    logits, targets = logits.flatten(0, -2), targets.flatten().long()
    return Loss(
        F.cross_entropy(logits, targets, ignore_index=IGNORED, reduction="sum"),
        (targets != IGNORED).sum(),
        (logits.detach().argmax(-1) == targets).sum(),
    )
