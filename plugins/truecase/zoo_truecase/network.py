"""A word tagger: embeddings and case counts, through dilated convolutions."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from zoo_core import Input, Loss, Model, ZooError, setting
from zoo_core.layers import Embedding, SequenceConv, classification_loss
from zoo_truecase.features import LINE_GAP, REACH, TRAITS
from zoo_truecase.lexicon import EVIDENCE_COLUMNS, LOG_SCALE
from zoo_truecase.shapes import Shape
from zoo_truecase.vocabulary import PADDING


class Tagger(Model):
    @dataclass(frozen=True)
    class Config:
        embedding: int = setting(64, "The size of a word's embedding.", minimum=1, maximum=1024)
        trait_width: int = setting(16, "The size of an affix's or mark's.", minimum=1, maximum=256)
        width: int = setting(96, "Channels in each convolution.", minimum=1, maximum=2048)
        dilations: tuple[int, ...] = setting(
            (1, 2, 2, 2), "One for each convolution.", minimum=1, maximum=LINE_GAP
        )

        def __post_init__(self) -> None:
            if sum(self.dilations) > REACH:
                raise ZooError(f"dilations may add up to at most {REACH}.")

    def __init__(self, config: Config, vocabulary: int, trait_ids: int) -> None:
        super().__init__()
        self.words = Embedding(vocabulary, config.embedding)
        self.traits = Embedding(trait_ids, config.trait_width)
        inputs = config.embedding + TRAITS * config.trait_width + EVIDENCE_COLUMNS
        self.project = nn.Linear(inputs, config.width)
        self.convolutions = nn.ModuleList(
            SequenceConv(config.width, config.width, 3, padding=step, dilation=step)
            for step in config.dilations
        )
        self.classify = nn.Linear(config.width, len(Shape))

    def forward(self, words: Tensor, traits: Tensor, evidence: Tensor) -> Tensor:
        inputs = [
            self.words(words),
            self.traits(traits).flatten(2),
            evidence.float() / (2 * LOG_SCALE),
        ]
        states = self.project(torch.cat(inputs, -1))  # (rows, slots, width)
        is_word = (words != PADDING).unsqueeze(-1).to(states.dtype)
        for convolution in self.convolutions:
            states = states * is_word
            states = states + convolution(states).relu()
        logits: Tensor = self.classify(states)
        return logits

    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        logits = self(batch["words"], batch["traits"], batch["evidence"])
        return classification_loss(logits, batch["shapes"])

    def signatures(self) -> dict[str, dict[str, Input]]:
        return {
            "forward": {
                "words": Input(torch.int32, ("rows", "slots")),
                "traits": Input(torch.uint16, ("rows", "slots", TRAITS)),
                "evidence": Input(torch.uint8, ("rows", "slots", EVIDENCE_COLUMNS)),
            }
        }
