"""The classic Dynamic CNN, of which the four reference architectures are settings."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zoo_core import ZooError, setting
from zoo_core.layers import Embedding, SequenceConv
from zoo_sentiment.classifier import Classifier, drop_words
from zoo_sentiment.pooling import dynamic_k, fold, k_max


class DynamicCNN(Classifier):
    @dataclass(frozen=True)
    class Config:
        embedding: int = setting(50, "The size of a word's embedding.", minimum=1, maximum=1024)
        widths: tuple[int, ...] = setting(
            (30,), "Each layer's filter width.", minimum=1, maximum=64
        )
        maps: tuple[int, ...] = setting((50,), "Each layer's feature maps.", minimum=1, maximum=512)
        least_k: tuple[int, ...] = setting(
            (5,), "The fewest values that each layer keeps.", minimum=1, maximum=256
        )
        stacks: int = setting(1, "Copies of the layers, side by side.", minimum=1, maximum=8)
        row_wise: bool = setting(False, "Convolve each row of the embedding alone, and fold.")
        activation: Literal["relu", "tanh"] = setting("relu", "relu or tanh.")
        dropout: float = setting(0.5, "Before the output layer.", minimum=0, maximum=0.95)
        word_dropout: float = setting(0.3, "The share of words hidden.", minimum=0, maximum=0.95)

        def __post_init__(self) -> None:
            if not 1 <= len(self.widths) == len(self.maps) == len(self.least_k) <= 8:
                raise ZooError("widths, maps and least_k need a value for each of 1 to 8 layers.")

    def __init__(self, config: Config, vocabulary: int, labels: int, grams: int) -> None:
        super().__init__()
        self.config = config
        self.embedding = Embedding(vocabulary, config.embedding)
        self.stacks = nn.ModuleList(Stack(config) for _ in range(config.stacks))
        features = sum(stack.outputs for stack in self.stacks if isinstance(stack, Stack))
        self.classify = nn.Linear(features, labels if labels > 2 else 1)

    def forward(self, ids: Tensor, grams: Tensor) -> Tensor:
        is_word = ids != 0
        states = self.embedding(ids) * is_word.unsqueeze(-1)
        states = drop_words(states, self.config.word_dropout, self.training)
        features = torch.cat([stack(states, is_word.sum(1)) for stack in self.stacks], -1)
        logits = self.classify(F.dropout(features, self.config.dropout, self.training))
        # One sigmoid output is a softmax against a logit of zero.
        return F.pad(logits, (int(self.classify.out_features == 1), 0)).unsqueeze(1)


class Stack(nn.Module):
    """Layers of wide convolution, folding if row-wise, k-max pooling and activation."""

    def __init__(self, config: DynamicCNN.Config) -> None:
        super().__init__()
        self.config = config
        rows, maps_in = (config.embedding, 1) if config.row_wise else (1, config.embedding)
        self.convolutions = nn.ModuleList()
        for width, maps in zip(config.widths, config.maps, strict=True):
            self.convolutions.append(
                SequenceConv(rows * maps_in, rows * maps, width, padding=width - 1, groups=rows)
            )
            rows, maps_in = (rows + 1) // 2, maps
        self.outputs = rows * maps_in * config.least_k[-1]

    def forward(self, states: Tensor, tokens: Tensor) -> Tensor:
        config, layers = self.config, len(self.convolutions)
        lengths, longest = tokens, states.shape[1]
        plan = zip(self.convolutions, config.widths, config.maps, config.least_k, strict=True)
        for layer, (convolution, width, maps, least) in enumerate(plan, 1):
            states, lengths = convolution(states), lengths + width - 1
            if config.row_wise:
                states = fold(states, maps)
            k = dynamic_k(tokens, layer, layers, least)
            room = torch.sym_max((longest * (layers - layer) + layers - 1) // layers, least)
            states, lengths = k_max(states, lengths, k, room), torch.minimum(k, lengths)
            states = states.relu() if config.activation == "relu" else states.tanh()
        return states.flatten(1)
