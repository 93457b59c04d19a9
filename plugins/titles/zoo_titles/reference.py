"""The classic title generator: stacked LSTMs over words. It takes no hints, and knows no case."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zoo_core import Loss, Model, setting
from zoo_core.examples import IGNORED
from zoo_core.layers import Embedding, classification_loss
from zoo_titles.script import Words


class WordLSTM(Model):
    @dataclass(frozen=True)
    class Config:
        embedding: int = setting(250, "The size of a word's embedding.", minimum=1, maximum=2048)
        cells: int = setting(250, "The size of each LSTM.", minimum=1, maximum=4096)
        layers: int = setting(2, "Stacked LSTMs.", minimum=2, maximum=12)
        dropout: float = setting(0.5, "Around each LSTM.", minimum=0, maximum=0.95)

    def __init__(self, config: Config, vocabulary: int) -> None:
        super().__init__()
        self.embedding = Embedding(vocabulary, config.embedding)
        nn.init.normal_(self.embedding.weight)
        self.lstm = nn.LSTM(
            config.embedding, config.cells, config.layers, batch_first=True, dropout=config.dropout
        )
        self.dropout = nn.Dropout(config.dropout)
        self.output = nn.Linear(config.cells, vocabulary)

    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        ids = batch["ids"]
        return classification_loss(self._logits(ids), ids.masked_fill(ids == 0, IGNORED))

    def score(self, ids: Tensor) -> Tensor:
        surprise = F.cross_entropy(self._logits(ids).mT, ids, ignore_index=0, reduction="none")
        return -surprise.sum(1)

    def start(self, ids: Tensor) -> Tensor:
        return self.output.weight.new_zeros(
            len(ids), 2 * self.lstm.num_layers, self.lstm.hidden_size
        )

    def step(self, ids: Tensor, state: Tensor, **hints: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        before = state.transpose(0, 1).contiguous().chunk(2)
        outputs, after = self.lstm(self.embedding(ids).unsqueeze(1), before)
        return self.output(outputs[:, 0]), ids, torch.cat(after).transpose(0, 1)

    def _logits(self, ids: Tensor) -> Tensor:
        inputs = self.embedding(F.pad(ids, (1, 0), value=Words.start)[:, :-1])
        logits: Tensor = self.output(self.dropout(self.lstm(self.dropout(inputs))[0]))
        return logits
