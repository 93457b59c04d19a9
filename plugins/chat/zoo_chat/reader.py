"""The recurrent layers that read a conversation. Writing and retrieval both build on them."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from zoo_core import setting
from zoo_core.layers import CasedVocabulary, FeedForward, Recurrent, RowDropout


@dataclass(frozen=True)
class ReaderConfig:
    width: int = setting(256, "The size of a piece's vector.", minimum=8, maximum=2048)
    cells: int = setting(384, "The size of each of the two LSTMs.", minimum=8, maximum=4096)
    hidden: int = setting(576, "The size of each gated layer.", minimum=8, maximum=8192)
    dropout: float = setting(0.1, "Within each layer.", minimum=0, maximum=0.95)


class Reader(nn.Module):
    def __init__(self, config: ReaderConfig, vocabulary: int) -> None:
        super().__init__()
        self.vocabulary = CasedVocabulary(vocabulary, config.width)
        self.dropout = RowDropout(config.dropout / 2)
        self.lower = Recurrent(config.width, config.cells, config.dropout)
        self.gated = FeedForward(config.width, config.hidden, config.dropout)
        self.upper = Recurrent(config.width, config.cells, config.dropout)

    def forward(self, ids: Tensor, memory: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """(rows, length, width) states, and the (rows, 4, cells) memory to go on from."""
        before = (None, None) if memory is None else (memory[:, :2], memory[:, 2:])
        states, lower = self.lower(self.dropout(self.vocabulary.embed(ids)), before[0])
        states, upper = self.upper(self.gated(states), before[1])
        return states, torch.cat([lower, upper], 1)
