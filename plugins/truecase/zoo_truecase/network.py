"""A word tagger: a light network reads every word, and a heavy one reviews those left in doubt."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zoo_core import Input, Loss, Model, ZooError, setting
from zoo_core.layers import Embedding, SequenceConv, classification_loss
from zoo_truecase.features import LINE_GAP, REACH, TRAITS
from zoo_truecase.lexicon import EVIDENCE_COLUMNS, LOG_SCALE
from zoo_truecase.shapes import Shape
from zoo_truecase.vocabulary import PADDING

#: A word whose likeliest shape has a smaller chance than this is reviewed.
SURE = 0.9
#: Training reviews the least sure share of the slots instead, so that its shapes stay the same.
REVIEWED_SHARE = 0.125
#: The first reading's weight in the loss, beside the review's.
_FIRST_WEIGHT = 0.5


class Tagger(Model):
    @dataclass(frozen=True)
    class Config:
        embedding: int = setting(64, "The size of a word's embedding.", minimum=1, maximum=1024)
        trait_width: int = setting(16, "The size of an affix's or mark's.", minimum=1, maximum=256)
        width: int = setting(64, "Channels in each convolution.", minimum=1, maximum=2048)
        dilations: tuple[int, ...] = setting(
            (1, 2, 3), "One for each convolution.", minimum=1, maximum=LINE_GAP
        )
        review: int = setting(384, "The size of the review's layers.", minimum=1, maximum=4096)

        def __post_init__(self) -> None:
            if sum(self.dilations) > REACH - LINE_GAP:
                raise ZooError(f"dilations may add up to at most {REACH - LINE_GAP}.")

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
        self.review = Review(config.width, config.review)

    def forward(self, words: Tensor, traits: Tensor, evidence: Tensor) -> Tensor:
        states, logits, sureness = self._read(words, traits, evidence)
        doubtful = (sureness < SURE).nonzero()[:, 0]
        reviewed = self.review(states, logits, doubtful)
        return logits.index_put((doubtful,), reviewed).view(*words.shape, -1)

    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        inputs, shapes = (batch["words"], batch["traits"], batch["evidence"]), batch["shapes"]
        if not self.training:
            return classification_loss(self(*inputs), shapes)
        states, logits, sureness = self._read(*inputs)
        count = int(len(sureness) * REVIEWED_SHARE)
        doubtful = sureness.topk(count, largest=False, sorted=False).indices
        reviewed = self.review(states, logits, doubtful)
        first = classification_loss(logits, shapes)
        second = classification_loss(reviewed, shapes.flatten()[doubtful])
        return first._replace(total=_FIRST_WEIGHT * first.total + second.total)

    def signatures(self) -> dict[str, dict[str, Input]]:
        return {
            "forward": {
                "words": Input(torch.int32, ("rows", "slots")),
                "traits": Input(torch.uint16, ("rows", "slots", TRAITS)),
                "evidence": Input(torch.uint8, ("rows", "slots", EVIDENCE_COLUMNS)),
            }
        }

    def _read(self, words: Tensor, traits: Tensor, evidence: Tensor) -> tuple[Tensor, ...]:
        """Each slot's state, its logits and the chance of its favourite, with rows end to end."""
        inputs = [
            self.words(words),
            self.traits(traits).flatten(2),
            evidence.float() / (2 * LOG_SCALE),
        ]
        states = self.project(torch.cat(inputs, -1))  # (rows, slots, width)
        is_word = (words != PADDING).unsqueeze(-1).to(states.dtype)
        states = states * is_word
        for convolution in self.convolutions:
            states = (states + convolution(states).relu()) * is_word
        logits = self.classify(states.flatten(0, 1)).float()
        sureness = logits.detach().softmax(-1).amax(-1).masked_fill(words.flatten() == PADDING, 1)
        return states.flatten(0, 1), logits, sureness


class Review(nn.Module):
    """Corrects the logits of some slots, from the states around each."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.gather = nn.Linear((2 * LINE_GAP + 1) * width, hidden)
        self.refine = nn.Linear(hidden, hidden)
        self.correct = nn.Linear(hidden, len(Shape))

    def forward(self, states: Tensor, logits: Tensor, places: Tensor) -> Tensor:
        around = places.unsqueeze(1) + torch.arange(2 * LINE_GAP + 1, device=places.device)
        nearby = F.pad(states, (0, 0, LINE_GAP, LINE_GAP)).index_select(0, around.flatten())
        hidden = self.gather(nearby.view(-1, self.gather.in_features)).relu()
        corrections: Tensor = self.correct(hidden + self.refine(hidden).relu())
        return logits.index_select(0, places) + corrections
