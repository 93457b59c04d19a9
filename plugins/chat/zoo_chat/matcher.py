"""The retrieval network: it puts a question near the vector of its answer, in two ways."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zoo_chat.reader import Reader, ReaderConfig
from zoo_core import Input, Loss, Model, setting
from zoo_core.layers import Embedding


class Matcher(Model):
    """One branch reads the question with the chat model's encoder; the other bags its n-grams."""

    @dataclass(frozen=True)
    class Config(ReaderConfig):
        space: int = setting(96, "The size of each branch's vectors.", minimum=8, maximum=1024)
        sharpness: float = setting(12.0, "What cosines are multiplied by in the loss.", minimum=1)
        gram_dropout: float = setting(0.4, "The share of n-grams hidden.", minimum=0, maximum=0.95)

    approximate = ("forward",)
    salience: Tensor
    #: (2, 1, answers) Each branch's say in each answer.
    shares: Tensor

    def __init__(self, config: Config, vocabulary: int, answers: int, grams: int) -> None:
        super().__init__()
        self.config = config
        self.reader = Reader(config, vocabulary)
        self.read_norm = nn.LayerNorm(config.width)
        self.dropout = nn.Dropout(config.dropout)
        self.project = nn.Linear(2 * config.width, config.space)
        self.grams = Embedding(grams + 1, config.space)
        self.register_buffer("salience", torch.zeros(grams + 1))
        self.register_buffer("shares", torch.zeros(2, 1, answers))
        self.answers = nn.ParameterList(torch.randn(answers, config.space) * 0.01 for _ in range(2))
        nn.init.normal_(self.grams.weight, std=0.02)

    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        cosines, targets = self._cosines(batch["ids"], batch["grams"]).float(), batch["answers"]
        # A rival at a cosine of 0 stands for every question that has no answer.
        logits = F.pad(cosines * self.config.sharpness, (0, 1))
        surprise = F.cross_entropy(
            logits.permute(1, 2, 0), targets[:, None].expand(-1, 2), reduction="sum"
        )
        correct = (cosines * self.shares).sum(0).argmax(-1) == targets
        return Loss(surprise / 2, torch.ones_like(targets).sum(), correct.sum())

    def forward(self, ids: Tensor, grams: Tensor) -> Tensor:
        """(rows, answers) How near each question is to each answer, from -1 to 1."""
        return (self._cosines(ids, grams) * self.shares).sum(0)

    def signatures(self) -> dict[str, dict[str, Input]]:
        ids, grams = Input(torch.int64, ("rows", "length")), Input(torch.int64, ("rows", "grams"))
        return {"forward": {"ids": ids, "grams": grams}}

    def _cosines(self, ids: Tensor, grams: Tensor) -> Tensor:
        questions = self._read(ids), self._bagged(grams)
        return torch.stack([*map(_cosines_between, questions, self.answers)])

    def _read(self, ids: Tensor) -> Tensor:
        is_token = (ids != 0).unsqueeze(-1)
        states = self.read_norm(self.reader(ids)[0])
        mean = (states * is_token).sum(1) / is_token.sum(1)
        greatest = states.masked_fill(~is_token, -100).amax(1)
        vectors: Tensor = self.project(self.dropout(torch.cat([mean, greatest], -1)))
        return vectors.float()

    def _bagged(self, grams: Tensor) -> Tensor:
        weights = F.dropout(self.salience[grams], self.config.gram_dropout, self.training)
        vectors: Tensor = weights.unsqueeze(1) @ self.grams(grams)
        return vectors.squeeze(1).float()


def _cosines_between(questions: Tensor, answers: Tensor) -> Tensor:
    """The answers are used as stored, and the runtime works out their lengths only once."""
    lengths = (answers.square().sum(1) + 1e-24).sqrt()
    return F.linear(F.normalize(questions), answers) / lengths
