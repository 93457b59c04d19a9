"""The classic sequence tagger, of which the eight reference architectures are settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zoo_core import Loss, Model, setting
from zoo_core.examples import IGNORED
from zoo_core.layers import Embedding, SequenceConv, classification_loss

#: Windows this far apart still cover each letter several times, at a fraction of the cost.
_TRAINING_STRIDE = 5


class SequenceTagger(Model):
    @dataclass(frozen=True)
    class Config:
        embedding: int = setting(20, "The size of a token's vector.", minimum=1, maximum=1024)
        layer: Literal["none", "lstm", "gru", "cnn"] = setting("lstm", "none, lstm, gru or cnn.")
        units: int = setting(100, "The size of each recurrent direction.", minimum=1, maximum=2048)
        backward_only: bool = setting(False, "Read from the end, and in no other direction.")
        window: int | None = setting(None, "Read a sliding window.", minimum=2, maximum=256)
        causal: bool = setting(False, "For cnn: pad so that no token sees a later one.")
        dilation: int = setting(1, "For cnn: of the second convolution.", minimum=1, maximum=64)

    def __init__(self, config: Config, vocabulary: int, tags: int) -> None:
        super().__init__()
        self.config = config
        size = config.embedding
        self.embedding = Embedding(vocabulary, size)
        nn.init.normal_(self.embedding.weight, std=0.5)
        self.layers = nn.ModuleList()
        if config.layer == "cnn":
            self.layers += [SequenceConv(size, size, 3, 0, step) for step in (1, config.dilation)]
        elif config.layer != "none":
            kind = nn.LSTM if config.layer == "lstm" else nn.GRU
            directions = range(1 if config.backward_only else 2)
            self.layers += [kind(size, config.units, batch_first=True) for _ in directions]
            size = config.units * len(directions)
        self.classify = nn.Linear(size, tags)

    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        ids, tags = batch["ids"], batch["tags"].masked_fill(batch["ids"] == 0, IGNORED)
        if not self.config.window or self.config.backward_only or not self.training:
            return classification_loss(self(ids), tags)
        first = int(torch.randint(min(_TRAINING_STRIDE, ids.shape[1]), ()))
        windows, targets = (
            self._windows(each, blank)[:, first::_TRAINING_STRIDE].flatten(0, 1)
            for each, blank in ((ids, 0), (tags, IGNORED))
        )
        return classification_loss(self.classify(self._read(windows)), targets)

    def forward(self, ids: Tensor) -> Tensor:
        if self.config.window:
            states = self._read(self._windows(ids, 0).flatten(0, 1))[:, self._focus]
            states = states.unflatten(0, ids.shape)
        else:
            states = self._read(ids)
        logits: Tensor = self.classify(states)
        return logits

    @property
    def _focus(self) -> int:
        """The place in a window that it speaks for."""
        return 0 if self.config.backward_only else (self.config.window or 0) // 2

    def _windows(self, values: Tensor, blank: int) -> Tensor:
        """(rows, length, window). The padding gives the text's edges their windows too."""
        window = self.config.window or 1
        return F.pad(values, (self._focus, window - self._focus - 1), value=blank).unfold(
            1, window, 1
        )

    def _read(self, ids: Tensor) -> Tensor:
        config, is_token = self.config, (ids != 0).unsqueeze(-1)
        states: Tensor = self.embedding(ids) * is_token
        if config.layer == "cnn":
            for convolution, step in zip(self.layers, (1, config.dilation), strict=True):
                padding = (2 * step, 0) if config.causal else (step, step)
                states = convolution(F.pad(states, (0, 0, *padding))).relu() * is_token
        elif config.layer != "none":
            # Reversed within its own length, a row meets its padding last in both directions.
            lengths = ids.shape[1] if config.window else is_token.sum(1, keepdim=True)
            places = torch.arange(ids.shape[1], device=ids.device).view(1, -1, 1)
            mirrored = (lengths - 1 - places) % ids.shape[1]
            backward, *forward = self.layers
            read = backward(states.take_along_dim(mirrored, 1))[0].take_along_dim(mirrored, 1)
            states = torch.cat([read, *(layer(states)[0] for layer in forward)], -1)
        return states
