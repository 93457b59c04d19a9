import os
from dataclasses import dataclass

import torch

from zoo_core import Input, Model, setting
from zoo_core.layers import Embedding, SequenceConv, classification_loss


class Plain(Model):
    @dataclass(frozen=True)
    class Config:
        width: int = setting(32, "Channels.", minimum=1, maximum=64)
        dropout: float = setting(0.1, "Dropout.")

    def __init__(self, config, vocabulary):
        super().__init__()
        self.embedding = Embedding(vocabulary, config.width)
        self.conv = SequenceConv(config.width, config.width, 3, padding=1)
        self.dropout = torch.nn.Dropout(config.dropout)
        self.out = torch.nn.Linear(config.width, 2)
        self.steps = 0

    def logits(self, ids):
        mask = (ids != 0).unsqueeze(-1)
        states = self.dropout(self.conv(self.embedding(ids) * mask).relu())
        return self.out((states * mask).sum(1))

    def forward(self, ids):
        return self.logits(ids).softmax(-1)

    def loss(self, batch):
        self.steps += self.training
        logits = self.logits(batch["ids"])
        # Tests ask for a mishap at an exact step, as "STEP:nan" or "STEP:SIGNAL".
        step, _, mishap = os.environ.get("TOY_MISHAP", "0:").partition(":")
        if self.training and self.steps == int(step):
            if mishap == "nan":
                logits = logits * torch.nan
            else:
                os.kill(os.getpid(), int(mishap))
        return classification_loss(logits, batch["labels"])


class Exported(Plain):
    def signatures(self):
        return {"forward": {"ids": Input(torch.int64, ("rows", "length"))}}


class Unexportable(Exported):
    def forward(self, ids):
        if torch.compiler.is_exporting():
            raise NotImplementedError
        return super().forward(ids)
