"""The trainer's settings, and the learning rate that follows from them."""

from dataclasses import dataclass
from typing import Literal

from zoo_core.settings import setting

#: Settings that may differ between a run and its resumption, as they do not shape the weights.
INCIDENTAL = ("checkpoint_seconds", "compile")


@dataclass(frozen=True)
class Schedule:
    epochs: int = setting(10, "Passes over the data.", minimum=1, maximum=1_000_000)
    minutes: float | None = setting(None, "Shorten the schedule to fit this time.", minimum=0.001)
    seed: int = setting(0, "Decides the split, the order and the first weights.", minimum=0)
    batch_tokens: int = setting(4096, "Tokens in a batch, padding included.", minimum=1)
    batch_size: int | None = setting(None, "A further cap on the rows in a batch.", minimum=1)
    optimizer: Literal["adamw", "muon", "adagrad", "sgd"] = setting(
        "adamw", "adamw, adagrad, sgd, or muon for hidden matrices with adamw for the rest."
    )
    learning_rate: float = setting(2e-3, "The rate at the end of the warm-up.", minimum=0)
    warmup: float = setting(0.03, "The share of the run spent warming up.", minimum=0, maximum=1)
    decay: float = setting(0.8, "The closing share, spent decaying to 0.", minimum=0, maximum=1)
    weight_decay: float = setting(0.01, "Applied to matrices, not to biases.", minimum=0)
    clip: float | None = setting(1.0, "The largest gradient norm.", minimum=1e-9)
    freeze_vectors: bool = setting(False, "Keep the vectors of --vectors as they are.")
    valid_share: float = setting(0.05, "The share held out to validate.", minimum=0, maximum=0.9)
    valid_most: int = setting(5000, "The most records held out to validate.", minimum=1)
    valid_last: bool = setting(False, "Hold out the last records, not a random choice.")
    checks: int = setting(20, "Validations, spread evenly over the run.", minimum=1)
    monitor: Literal["loss", "accuracy"] = setting("loss", "What the best weights are best at.")
    patience: int | None = setting(6, "Stop after this many checks with no gain.", minimum=1)
    precision: Literal["auto", "float32", "bfloat16"] = setting(
        "auto", "auto is bfloat16 where the device has instructions for it."
    )
    compile: bool = setting(False, "Use torch.compile, with CUDA graphs on a GPU.")
    checkpoint_seconds: float = setting(30.0, "Time between checkpoints.", minimum=0)

    def rate(self, progress: float) -> float:
        """The learning rate at a point of the run, from 0 to 1."""
        rising = progress / self.warmup if self.warmup else 1.0
        falling = (1 - progress) / self.decay if self.decay else 1.0
        return self.learning_rate * max(0.0, min(rising, falling, 1.0))
