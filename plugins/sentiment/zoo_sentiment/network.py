"""The default network: a pyramid of convolutions, beside a linear branch over n-grams."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zoo_core import setting
from zoo_core.layers import Embedding, SequenceConv
from zoo_sentiment.classifier import Classifier, drop_words
from zoo_sentiment.pooling import inside, k_max


class WideAndDeep(Classifier):
    @dataclass(frozen=True)
    class Config:
        embedding: int = setting(128, "The size of a token's embedding.", minimum=1, maximum=1024)
        width: int = setting(96, "Channels in each convolution.", minimum=1, maximum=2048)
        levels: int = setting(3, "How often the text is halved.", minimum=1, maximum=8)
        k: int = setting(2, "The values that k-max pooling keeps.", minimum=1, maximum=64)
        hidden: int = setting(256, "The size of the last hidden layer.", minimum=1, maximum=4096)
        dropout: float = setting(0.5, "Before the hidden layer.", minimum=0, maximum=0.95)
        word_dropout: float = setting(0.08, "The share of tokens hidden.", minimum=0, maximum=0.95)
        gram_gain: float = setting(6.0, "How fast the n-gram weights learn.", minimum=0)

    def __init__(self, config: Config, vocabulary: int, labels: int, grams: int) -> None:
        super().__init__()
        self.config = config
        self.embedding = Embedding(vocabulary, config.embedding)
        self.first = SequenceConv(config.embedding, config.width, 3, padding=2)
        self.levels = nn.ModuleList(Level(config.width) for _ in range(config.levels))
        self.hidden = nn.Linear((config.k + 3) * config.width + 1, config.hidden)
        self.classify = nn.Linear(config.hidden, labels)
        self.linear = GramBag(grams, labels, config.gram_gain)

    def forward(self, ids: Tensor, grams: Tensor) -> Tensor:
        return torch.stack([self._deep(ids), self.linear(grams)], 1)

    def _deep(self, ids: Tensor) -> Tensor:
        config = self.config
        is_token = ids != 0
        tokens = is_token.sum(1)
        states = self.embedding(ids) * is_token.unsqueeze(-1)
        states, lengths = (
            self.first(drop_words(states, config.word_dropout, self.training)),
            tokens + 2,
        )
        states = states.relu() * inside(states, lengths)
        for depth, level in enumerate(self.levels):
            states, lengths = _halved(states), lengths // 2 + 1
            if depth == 0:
                phrases = [states.amax(1), _mean(states, lengths)]
            states = level(states, lengths)
        strongest = k_max(states, lengths, torch.full_like(lengths, config.k), config.k).flatten(1)
        size = tokens.unsqueeze(1).float().log1p() / 4
        features = torch.cat([*phrases, strongest, _mean(states, lengths), size], -1)
        hidden = self.hidden(F.dropout(features, config.dropout, self.training)).relu()
        logits: Tensor = self.classify(hidden)
        return logits.float()


class Level(nn.Module):
    """Two residual convolutions. States stay non-negative, and zero on the padding."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(SequenceConv(width, width, 3, 1) for _ in range(2))

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        mask = inside(states, lengths).to(states.dtype)
        for convolution in self.convolutions:
            states = (states + convolution(states)).relu() * mask
        return states


class GramBag(nn.Module):
    """A linear classifier over a text's n-grams, each scaled by its salience to unit length."""

    salience: Tensor

    def __init__(self, grams: int, labels: int, gain: float) -> None:
        super().__init__()
        self.gain = gain
        rows = max(grams, 1) + 1  # with padding; the exporter tries id 1 even on an empty bag
        self.votes = Embedding(rows, labels)
        nn.init.zeros_(self.votes.weight)
        self.bias = nn.Parameter(torch.zeros(labels))
        self.register_buffer("salience", torch.zeros(rows))

    def forward(self, grams: Tensor) -> Tensor:
        values = self.salience.gather(0, grams.flatten()).view_as(grams)
        length = ((values * values).sum(1, keepdim=True) + 1).sqrt()
        with torch.autocast(grams.device.type, enabled=False):  # a long sum of small votes
            votes = (values.unsqueeze(1) @ self.votes(grams)).squeeze(1)
        logits: Tensor = votes * (self.gain / length) + self.bias
        return logits


def _halved(states: Tensor) -> Tensor:
    """The greater of each two neighbours. Padding in front keeps the last one at any length."""
    image = F.max_pool2d(states.unsqueeze(1).permute(0, 3, 1, 2), (1, 2), padding=(0, 1))
    return image.permute(0, 2, 3, 1).squeeze(1)


def _mean(states: Tensor, lengths: Tensor) -> Tensor:
    return states.sum(1) / lengths.unsqueeze(1)
