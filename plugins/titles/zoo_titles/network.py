"""The default network: a residual LSTM over cased subwords, which takes hints about the title."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zoo_core import Input, Loss, Model, setting
from zoo_core.layers import CasedVocabulary, Embedding, FeedForward, Recurrent, RowDropout
from zoo_core.layers.vocabulary import INPUT_GAIN
from zoo_core.text.cased import CASES, END
from zoo_titles.hints import COUNTDOWN


class SubwordLSTM(Model):
    @dataclass(frozen=True)
    class Config:
        width: int = setting(256, "The size of a piece's vector.", minimum=8, maximum=2048)
        cells: int = setting(384, "The size of each LSTM.", minimum=8, maximum=4096)
        hidden: int = setting(576, "The size of each gated layer.", minimum=8, maximum=8192)
        layers: int = setting(2, "LSTMs, each with a gated layer.", minimum=1, maximum=12)
        dropout: float = setting(0.1, "Within each layer.", minimum=0, maximum=0.95)

    approximate = ("step",)

    def __init__(self, config: Config, vocabulary: int) -> None:
        super().__init__()
        self.config = config
        width, dropout, layers = config.width, config.dropout, range(config.layers)
        self.vocabulary = CasedVocabulary(vocabulary, width)
        self.countdown = Embedding(COUNTDOWN, width)
        self.wish = nn.Linear(width, width, bias=False)
        self.dropout = RowDropout(dropout / 2)
        self.recurrent = nn.ModuleList(Recurrent(width, config.cells, dropout) for _ in layers)
        self.gated = nn.ModuleList(FeedForward(width, config.hidden, dropout) for _ in layers)
        self.norm = nn.LayerNorm(width)
        self.state_size = width + config.layers * 2 * config.cells

    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        ids = batch["ids"]
        wished = self._vectors(ids * batch["is_wanted"]) if "is_wanted" in batch else None
        hints = self._hints(
            None if wished is None else wished.flip(1).cumsum(1).flip(1),
            batch.get("countdown", torch.zeros_like(ids)),
        )
        likelihood, hits = self._likelihood(ids, hints)
        return Loss(-likelihood.sum(), (ids != 0).sum(), (hits & (ids != 0)).sum())

    def score(self, ids: Tensor) -> Tensor:
        """(rows,) The log chance of each row, which ends in its end mark."""
        return self._likelihood(ids, self._hints(None, torch.zeros_like(ids)))[0].sum(1)

    def start(self, ids: Tensor) -> Tensor:
        """A blank state for each row."""
        return self.norm.weight.new_zeros(ids.shape[0], self.state_size)

    def step(
        self, ids: Tensor, is_open: Tensor, wanted: Tensor, countdown: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Read one id a row, choosing its case where `is_open`.

        Returns the next piece's logits, the ids as read, and the state: the last output, then each
        layer's memory.
        """
        config = self.config
        last, memory = state[:, : config.width], state[:, config.width :]
        ids = torch.where(is_open, self.vocabulary.with_case(last, ids // CASES), ids)
        hints = self._hints(self._vectors(wanted).sum(1), countdown)
        states = (self.vocabulary.embed(ids) + hints).unsqueeze(1)
        memories = memory.unflatten(1, (config.layers, 2, config.cells)).unbind(1)
        kept = []
        for recurrent, gated, before in zip(self.recurrent, self.gated, memories, strict=True):
            states, after = recurrent(states, before)
            states = gated(states)
            kept.append(after.flatten(1))
        last = self.norm(states[:, 0])
        return self.vocabulary.piece_logits(last), ids, torch.cat([last, *kept], 1)

    def signatures(self) -> dict[str, dict[str, Input]]:
        one_a_row = Input(torch.int64, ("rows",))
        return {
            "start": {"ids": one_a_row},
            "score": {"ids": Input(torch.int64, ("rows", "length"))},
            "step": {
                "ids": one_a_row,
                "is_open": Input(torch.bool, ("rows",)),
                "wanted": Input(torch.int64, ("rows", "pieces")),
                "countdown": one_a_row,
                "state": Input(torch.float32, ("rows", self.state_size)),
            },
        }

    def _vectors(self, ids: Tensor) -> Tensor:
        """Each id's vector in lower case, or zeros for padding."""
        return self.vocabulary.embed(ids - ids % CASES) * (ids != 0).unsqueeze(-1)

    def _hints(self, wished: Tensor | None, countdown: Tensor) -> Tensor:
        hints: Tensor = self.countdown(countdown) * INPUT_GAIN
        return hints if wished is None else hints + self.wish(wished)

    def _likelihood(self, ids: Tensor, hints: Tensor) -> tuple[Tensor, Tensor]:
        states = self.dropout(self.vocabulary.embed(F.pad(ids, (1, 0), value=END)[:, :-1])) + hints
        for recurrent, gated in zip(self.recurrent, self.gated, strict=True):
            states = gated(recurrent(states)[0])
        states = self.dropout(self.norm(states))
        of_piece, hits = self.vocabulary.piece_likelihood(states, ids)
        return (of_piece + self.vocabulary.case_likelihood(states, ids)) * (ids != 0), hits
