"""The training loop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

import torch
from torch import Tensor

from zoo_core.training.batches import Batches
from zoo_core.training.checkpoint import Checkpoint, Position
from zoo_core.training.cluster import Cluster
from zoo_core.training.hardware import on_device
from zoo_core.training.learner import Learner
from zoo_core.training.report import Report
from zoo_core.training.schedule import Schedule

#: Reading the loss makes the host wait for a GPU, so it is read this often and not every step.
GLANCE_SECONDS = 0.5


class Diverged(Exception):
    """The loss or the weights stopped being finite."""


class Interrupted(Exception):
    """A signal asked the run to stop, and a checkpoint was saved."""


@dataclass
class Loop:
    learner: Learner
    training: Batches
    validation: Batches | None
    schedule: Schedule
    cluster: Cluster
    report: Report
    identity: dict[str, Any]
    checkpoint_file: Path
    position: Position = field(default_factory=Position)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def restore(self, checkpoint: Checkpoint) -> None:
        self.learner.restore(checkpoint.weights, checkpoint.moments)
        self.position, self.best_weights = checkpoint.position, checkpoint.best

    def run(self, budget_seconds: float = math.inf, signals: Sequence[int] = ()) -> None:
        """Train until the steps or seconds run out, validation stalls, or `signals` gains one."""
        at, schedule = self.position, self.schedule
        steps = schedule.epochs * self.training.per_epoch
        batches = on_device(self.training.shuffled(at.step), self.cluster.device)
        running = torch.tensor(at.running, device=self.cluster.device)
        began = monotonic() - at.seconds
        last_glance = last_save = at.seconds
        self.learner.model.train()

        while at.progress < 1 and not self.has_stalled():
            # Seeded by step, dropout needs no random state in the checkpoint.
            torch.manual_seed(hash((schedule.seed, at.step, self.cluster.rank)))
            midstep = max((at.step + 0.5) / steps, at.progress)
            running += self.learner.step(next(batches), schedule.rate(midstep))
            at.step += 1

            at.seconds, stop = self.cluster.greatest(monotonic() - began, max(signals, default=0))
            before = at.progress
            at.progress = min(max(at.step / steps, at.seconds / budget_seconds, before), 1)
            check_due = self._checks_by(at.progress) > self._checks_by(before)
            save_due = stop or at.seconds - last_save >= schedule.checkpoint_seconds
            if check_due or save_due or at.seconds - last_glance >= GLANCE_SECONDS:
                at.running, last_glance = running.tolist(), at.seconds
                if not math.isfinite(at.running[0]):
                    raise Diverged
                self.report.advance(at)
            if check_due:
                self._check(schedule.rate(midstep))
                running.zero_()
            if save_due:
                self._checkpoint()
                last_save = at.seconds
            if stop:
                raise Interrupted
        self._checkpoint()  # so that a failure to save the model costs no training

    def has_stalled(self) -> bool:
        at, patience = self.position, self.schedule.patience
        return bool(patience and at.best is not None and len(at.history) - at.best > patience)

    def _checks_by(self, progress: float) -> int:
        return int(progress * self.schedule.checks + 1e-9)

    def _check(self, rate: float) -> None:
        """Validate, add to the history, and keep the weights if they are the best yet."""
        at = self.position
        total, predictions, correct = at.running
        record = {
            "step": at.step,
            "epoch": at.step / self.training.per_epoch,
            "seconds": at.seconds,
            "learning_rate": rate,
            "train_loss": total / max(predictions, 1),
            "train_accuracy": correct / max(predictions, 1),
        }
        if self.validation:
            batches = on_device(self.validation.in_order(), self.cluster.device)
            record["valid_loss"], record["valid_accuracy"] = self.learner.measure(batches)
        if not (self.learner.is_finite() and math.isfinite(record.get("valid_loss", 0))):
            raise Diverged
        if at.best is None or self._merit(record) >= self._merit(at.history[at.best]):
            at.best, self.best_weights = len(at.history), self.learner.weights()
        at.history.append(record)
        at.running = [0.0, 0.0, 0.0]
        self.report.checked(at)

    def _merit(self, record: dict[str, float]) -> tuple[float, ...]:
        """Greater is better. With no validation all are equal, so the latest wins."""
        accuracy = record.get("valid_accuracy", 0) if self.schedule.monitor == "accuracy" else 0
        return accuracy, -record.get("valid_loss", 0)

    def _checkpoint(self) -> None:
        if not self.learner.is_finite():
            raise Diverged
        weights, moments = self.learner.weights(), self.learner.moments()
        if self.position.best is None:
            self.best_weights = self.learner.weights()  # to rescue, if no check ever passes
        state = Checkpoint(self.identity, self.position, weights, moments, self.best_weights)
        self.cluster.on_writer(lambda: state.write(self.checkpoint_file))
