"""A whole run: prepare, train, save."""

import math
from dataclasses import replace
from pathlib import Path
from time import monotonic

import torch

from zoo_core.card import Card
from zoo_core.errors import ZooError
from zoo_core.training.batches import Batches
from zoo_core.training.checkpoint import Checkpoint
from zoo_core.training.cluster import Cluster, joined
from zoo_core.training.destination import Destination
from zoo_core.training.hardware import keep_freed_memory, repeatable
from zoo_core.training.job import Job
from zoo_core.training.learner import Learner
from zoo_core.training.loop import Diverged, Interrupted, Loop
from zoo_core.training.report import Report, clock
from zoo_core.training.request import Request
from zoo_core.training.saving import save_model
from zoo_core.training.signals import deferred_signals

#: Held back from a time budget for scoring, exporting and saving, or a quarter of it if less.
SAVING_SECONDS = 6.0


def run(request: Request, to: Destination, device: str, started: float, quiet: bool) -> None:
    with joined(device) as cluster, repeatable(cluster.device):
        report = Report(quiet or not cluster.is_writer)
        job = Job.prepare(request)
        if not cluster.on_writer(lambda: to.claim(job.config.fingerprint)):
            report.say(f"This run has already finished, and its model is in {to.folder}.")
            return
        loop = _start(request, job, to, cluster, report)
        (preparing,) = cluster.greatest(monotonic() - started)
        with deferred_signals() as signals:
            try:
                with report.live(len(job.training) / loop.training.per_epoch):
                    loop.run(_loop_seconds(job.schedule.minutes, preparing), signals)
                card = cluster.on_writer(lambda: save_model(request, job, loop, to))
                cluster.on_writer(to.checkpoint.unlink)
                report.say(_summary(loop, card, to.folder, monotonic() - started))
                return
            except Interrupted:
                report.say(
                    f"Stopped at {loop.position.progress:.0%} and saved {to.checkpoint}. "
                    "To go on, repeat the command with --resume."
                )
            except Diverged:
                raise ZooError(cluster.on_writer(lambda: _rescue(request, job, loop, to))) from None
            except torch.OutOfMemoryError as error:
                fewer = job.schedule.batch_tokens // 2
                raise ZooError(
                    f"The GPU is out of memory. Try --set batch_tokens={fewer}"
                ) from error
            except OSError as error:
                raise ZooError(
                    f"Cannot write beside {to.folder}: {error.strerror or error}. Put that right, "
                    "then repeat the command with --resume to go on from the last checkpoint."
                ) from error
        raise KeyboardInterrupt  # the signal went to another process, or has a handler of its own


def _start(request: Request, job: Job, to: Destination, cluster: Cluster, report: Report) -> Loop:
    keep_freed_memory()
    loop = Loop(
        Learner(job.model, job.schedule, cluster),
        Batches(job.training, job.schedule, cluster, job.task.augment),
        Batches(job.validation, job.schedule, cluster) if job.validation else None,
        job.schedule,
        cluster,
        report,
        job.identity,
        to.checkpoint,
    )
    parameters = sum(each.numel() for each in job.model.parameters())
    report.say(
        f"Training {request.arch} ({parameters:,} parameters) on {job.training_count:,} records, "
        f"validating on {len(job.validation_records):,}; {cluster.size} × {cluster.device.type}, "
        f"{'bfloat16' if loop.learner.bfloat16 else 'float32'}."
    )
    for note in job.notes:
        report.say(note)
    if cluster.on_writer(to.checkpoint.exists):
        loop.restore(cluster.on_writer(lambda: Checkpoint.read(to.checkpoint, job.identity)))
        report.say(f"Resuming at {loop.position.progress:.0%}.")
    elif to.resume:
        report.say("There is no checkpoint yet, so the run starts from the beginning.")
    return loop


def _loop_seconds(minutes: float | None, preparing: float) -> float:
    if minutes is None:
        return math.inf
    whole = minutes * 60
    return max(whole - preparing - min(SAVING_SECONDS, whole / 4), whole / 4)


def _rescue(request: Request, job: Job, loop: Loop, to: Destination) -> str:
    kept = "It came before the first check or checkpoint, so there are no good weights to keep."
    if loop.best_weights:
        # A broken run must not displace a sound model, even with --overwrite.
        rescue = to.for_rescue()
        save_model(request, replace(job, config=replace(job.config, fingerprint="")), loop, rescue)
        kept = f"The last good weights are saved as a model in {rescue.folder}."
    return (
        f"The loss stopped being finite by step {loop.position.step}. {kept} Start again with a "
        f"lower rate: --overwrite --set learning_rate={job.schedule.learning_rate / 10:g}"
    )


def _summary(loop: Loop, card: Card, out: Path, seconds: float) -> str:
    at = loop.position
    ending = "Stopped early, as validation no longer improved," if at.progress < 1 else "Finished"
    scores = ", ".join(f"{k} {v:.4f}" for k, v in card.metrics.get("validation", {}).items())
    return (
        f"{ending} after {at.history[-1]['epoch']:.1f} epochs and {clock(seconds)}.\n"
        f"Kept the weights of epoch {at.history[at.best or 0]['epoch']:.1f}"
        f"{f': validation {scores}' if scores else ''}.\n"
        f"Saved in {out}, with its card, history and learning curves."
    )
