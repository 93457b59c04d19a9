"""What every sentiment network shares: its inputs and its loss."""

from collections.abc import Mapping

import torch
from torch import Tensor

from zoo_core import Input, Loss, Model


class Classifier(Model):
    """`forward` gives (rows, branches, labels) logits.

    Each branch learns to answer alone, and the task mixes them. Trained as one sum, the branch that
    learns faster would leave the other nothing to learn from.
    """

    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        logits = self(batch["ids"], batch["grams"]).float()
        logits = logits.masked_fill(~batch["in_play"].unsqueeze(1), -1e4)
        targets, weights = batch["targets"], batch["weights"]
        surprise = -(logits.log_softmax(-1).mean(1) * targets).sum(-1)
        correct = logits.sum(1).argmax(-1) == targets.argmax(-1)
        return Loss((surprise * weights).sum(), torch.ones_like(weights).sum(), correct.sum())

    def signatures(self) -> dict[str, dict[str, Input]]:
        ids, grams = Input(torch.int64, ("rows", "length")), Input(torch.int64, ("rows", "grams"))
        return {"forward": {"ids": ids, "grams": grams}}


def drop_words(embedded: Tensor, chance: float, training: bool) -> Tensor:
    if not (training and chance):
        return embedded
    return embedded * (torch.rand_like(embedded[..., :1]) >= chance) / (1 - chance)
