"""Residual blocks over (rows, length, width), for networks that read and write in order."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class RowDropout(nn.Dropout):
    """Hides the same channels all along a row (Gal and Ghahramani 2016), at little cost."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p):
            return input
        return input * F.dropout(torch.ones_like(input[:, :1]), self.p)


class Recurrent(nn.Module):
    """An LSTM. Its memory is (rows, 2, cells): rows come first, so that a search can pick some."""

    def __init__(self, width: int, cells: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, cells, batch_first=True)
        self.dropout = RowDropout(dropout)
        self.project = nn.Linear(cells, width, bias=False)

    def forward(self, states: Tensor, memory: Tensor | None = None) -> tuple[Tensor, Tensor]:
        before = None if memory is None else memory.transpose(0, 1).contiguous().split(1)
        outputs, after = self.lstm(self.norm(states), before)
        return states + self.project(self.dropout(outputs)), torch.cat(after).transpose(0, 1)


class FeedForward(nn.Module):
    """A gated layer (Shazeer 2020), applied to each position alone."""

    def __init__(self, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.gate = nn.Linear(width, hidden, bias=False)
        self.value = nn.Linear(width, hidden, bias=False)
        self.dropout = RowDropout(dropout)
        self.project = nn.Linear(hidden, width, bias=False)

    def forward(self, states: Tensor) -> Tensor:
        normed = self.norm(states)
        update: Tensor = self.project(self.dropout(F.silu(self.gate(normed)) * self.value(normed)))
        return states + update
