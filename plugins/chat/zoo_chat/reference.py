"""The classic chatbot: stacked LSTMs on both sides, with attention (Luong et al. 2015)."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zoo_chat.classic import GO
from zoo_core import Loss, Model, setting
from zoo_core.layers import Embedding, RowDropout, picked_log_softmax


class StackedSeq2Seq(Model):
    @dataclass(frozen=True)
    class Config:
        cells: int = setting(256, "The size of each LSTM and embedding.", minimum=1, maximum=2048)
        layers: int = setting(3, "LSTMs on each side.", minimum=1, maximum=12)
        dropout: float = setting(0.1, "On the inputs and the output.", minimum=0, maximum=0.95)

    def __init__(self, config: Config, vocabulary: int, prompt_vocabulary: int) -> None:
        super().__init__()
        size = config.cells
        self.prompt_words = Embedding(prompt_vocabulary, size)
        self.reply_words = Embedding(vocabulary, size)
        for table in (self.prompt_words, self.reply_words):
            nn.init.normal_(table.weight, std=0.5)
        self.encoder = nn.LSTM(size, size, config.layers, batch_first=True)
        self.bridge = nn.Linear(size, 2 * config.layers * size)
        self.decoder = nn.LSTM(size, size, config.layers, batch_first=True)
        self.query = nn.Linear(size, size, bias=False)
        self.combine = nn.Linear(2 * size, size)
        self.dropout = RowDropout(config.dropout)
        self.output = Embedding(vocabulary, size)

    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        likelihood, hits = self._likelihood(batch["prompts"], batch["replies"])
        return Loss(-likelihood.sum(), (batch["replies"] != 0).sum(), hits.sum())

    def score(self, prompts: Tensor, replies: Tensor) -> Tensor:
        likelihood, _ = self._likelihood(prompts, replies)
        return likelihood.new_zeros(replies.shape).masked_scatter(replies != 0, likelihood).sum(1)

    def encode(self, prompts: Tensor) -> tuple[Tensor, Tensor]:
        """The memory; and the decoder's first cells, from each row's true last word."""
        memory, _ = self.encoder(self.dropout(self.prompt_words(prompts)))
        last = memory[torch.arange(len(prompts)), (prompts != 0).sum(1) - 1]
        return memory, self.bridge(last).tanh().unflatten(1, (-1, memory.shape[2]))

    def step(self, ids: Tensor, cells: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        states, cells = self._decode(ids.unsqueeze(1), cells, memory, None)
        return F.linear(states[:, 0], self.output.weight).log_softmax(-1), cells

    def _likelihood(self, prompts: Tensor, replies: Tensor) -> tuple[Tensor, Tensor]:
        """For each token of the replies that is not padding."""
        memory, cells = self.encode(prompts)
        inputs = F.pad(replies, (1, 0), value=GO)[:, :-1]
        states, _ = self._decode(inputs, cells, memory, (prompts == 0).unsqueeze(1))
        return picked_log_softmax(states[replies != 0], self.output.weight, replies[replies != 0])

    def _decode(
        self, ids: Tensor, cells: Tensor, memory: Tensor, is_padding: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        inputs = self.dropout(self.reply_words(ids))
        before = cells.to(inputs.dtype).transpose(0, 1).contiguous().chunk(2)
        states, after = self.decoder(inputs, before)
        attention = self.query(states) @ memory.mT
        if is_padding is not None:
            attention = attention.masked_fill(is_padding, -torch.inf)
        combined = self.combine(torch.cat([states, attention.softmax(-1) @ memory], -1)).tanh()
        return self.dropout(combined), torch.cat(after).transpose(0, 1)
