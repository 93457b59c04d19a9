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
        """Read whole rows from their start; or, given a memory, one more position."""
        if memory is None:
            outputs, after = self.lstm(self.norm(states))
            memory = torch.cat(after).transpose(0, 1)
        else:
            memory = self._advanced(self.norm(states), memory)
            outputs = memory[:, :1]
        return states + self.project(self.dropout(outputs)), memory

    def _advanced(self, inputs: Tensor, memory: Tensor) -> Tensor:
        """The LSTM's step, spelt out in linear layers so that it can be exported in 8 bits."""
        from_input, from_output, bias, other_bias = self.lstm.parameters()
        gates = F.linear(inputs, from_input, bias + other_bias) + F.linear(
            memory[:, :1], from_output
        )
        gates = gates.view(-1, 4, self.lstm.hidden_size)  # input, forget, new, output
        openings = gates.sigmoid()
        cells = openings[:, 1:2] * memory[:, 1:] + openings[:, :1] * gates[:, 2:3].tanh()
        return torch.cat([openings[:, 3:] * cells.tanh(), cells], 1)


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
