"""A whole run: prepare, train, save."""

import math
import signal
from dataclasses import replace
from pathlib import Path
from time import monotonic

import torch

from zoo_core.card import Card
from zoo_core.errors import ZooError
from zoo_core.folder import CARD_FILE, CONFIG_FILE, WEIGHTS_FILE
from zoo_core.runtime.export import export_graphs
from zoo_core.runtime.torch_runner import TorchRunner, choose_device
from zoo_core.training.batches import Batches
from zoo_core.training.checkpoint import Checkpoint
from zoo_core.training.cluster import Cluster, joined
from zoo_core.training.destination import Destination
from zoo_core.training.hardware import keep_freed_memory, repeatable
from zoo_core.training.job import Job
from zoo_core.training.learner import Learner
from zoo_core.training.loop import Diverged, Interrupted, Loop
from zoo_core.training.report import Report, clock, write_history
from zoo_core.training.request import Request
from zoo_core.weights import write_weights

#: Held back from a time budget for scoring, exporting and saving, or a quarter of it if less.
SAVING_SECONDS = 6.0


def run(request: Request, to: Destination, device: str, started: float, quiet: bool) -> None:
    with joined(choose_device(device)) as cluster, repeatable(cluster.device):
        report = Report(quiet or not cluster.is_writer)
        job = Job.prepare(request)
        if to.resume and to.holds(job.config.fingerprint):
            report.say(f"This run has already finished, and its model is in {to.folder}.")
        else:
            to.check_vacant()
            _train_and_save(request, job, to, cluster, report, started)
        if cluster.is_writer:
            to.checkpoint.unlink(missing_ok=True)
        cluster.from_writer(None)  # the others wait here until the model is saved


def make_loop(job: Job, cluster: Cluster, report: Report, checkpoint: Path) -> Loop:
    keep_freed_memory()
    return Loop(
        Learner(job.model, job.schedule, cluster),
        Batches(job.training, job.schedule, cluster, job.task.augment),
        Batches(job.validation, job.schedule, cluster) if job.validation else None,
        job.schedule,
        cluster,
        report,
        job.identity,
        checkpoint,
    )


def _train_and_save(
    request: Request, job: Job, to: Destination, cluster: Cluster, report: Report, started: float
) -> None:
    if cluster.is_writer:
        to.prepare()
    loop = make_loop(job, cluster, report, to.checkpoint)
    parameters = sum(each.numel() for each in job.model.parameters())
    report.say(
        f"Training {request.arch} ({parameters:,} parameters) on {job.training_count:,} records, "
        f"validating on {len(job.validation_records):,}; {cluster.size} × {cluster.device.type}, "
        f"{'bfloat16' if loop.learner.bfloat16 else 'float32'}."
    )
    for note in job.notes:
        report.say(note)
    if to.resume:
        _resume(loop, to.checkpoint)
    (preparing,) = cluster.greatest(monotonic() - started)
    try:
        with report.live(len(job.training) / loop.training.per_epoch):
            loop.run(_loop_seconds(job.schedule.minutes, preparing))
        if cluster.is_writer:
            card = _save(request, job, loop, to)
            report.say(_summary(loop, card, to.folder, monotonic() - started))
    except Interrupted as stop:
        report.say(
            f"Stopped at {loop.position.progress:.0%} and saved {to.checkpoint}. "
            "To go on, repeat the command with --resume."
        )
        signal.raise_signal(stop.signal_number)
        raise KeyboardInterrupt from None
    except Diverged:
        raise _after_divergence(request, job, loop, to) from None
    except OSError as error:
        raise ZooError(
            f"Cannot write beside {to.folder}: {error.strerror or error}. Put that right, then "
            "repeat the command with --resume to go on from the last checkpoint."
        ) from error


def _resume(loop: Loop, path: Path) -> None:
    # Only the writer's disk need hold the checkpoint.
    found = loop.cluster.is_writer and path.exists()
    if checkpoint := loop.cluster.from_writer(found and Checkpoint.read(path, loop.identity)):
        loop.restore(checkpoint)
        loop.report.say(f"Resuming at {loop.position.progress:.0%}.")
    else:
        loop.report.say("There is no checkpoint yet, so the run starts from the beginning.")


def _loop_seconds(minutes: float | None, preparing: float) -> float:
    if minutes is None:
        return math.inf
    whole = minutes * 60
    return max(whole - preparing - min(SAVING_SECONDS, whole / 4), whole / 4)


def _after_divergence(request: Request, job: Job, loop: Loop, to: Destination) -> ZooError:
    kept = "It came before the first check, so there are no good weights to keep."
    if loop.best_weights and loop.cluster.is_writer:
        # A broken run must not displace a sound model, even with --overwrite.
        rescue = to.for_rescue()
        job = replace(job, config=replace(job.config, fingerprint=""))
        _save(request, job, loop, rescue)
        kept = f"The last good weights are saved as a model in {rescue.folder}."
    return ZooError(
        f"The loss stopped being finite by step {loop.position.step}. {kept} "
        f"Try a lower rate: --set learning_rate={job.schedule.learning_rate / 10:g}"
    )


def _save(request: Request, job: Job, loop: Loop, to: Destination) -> Card:
    with to.drafting() as folder:
        write_weights(folder / WEIGHTS_FILE, {k: v.numpy() for k, v in loop.best_weights.items()})
        write_history(loop.position, folder)
        # Read back, so that the card's scores and the graphs are those of the rounded weights.
        runner = TorchRunner.load(folder, job.config, job.task, str(loop.cluster.device))
        if job.validation:
            job.task.calibrate(runner, job.validation_records)
        job.task.save(folder)
        card = _card(request, job, runner, to.folder)
        export_graphs(runner.model.to(torch.device("cpu")), folder)
        files = sorted([CONFIG_FILE, CARD_FILE, *(path.name for path in folder.iterdir())])
        replace(job.config, card=card, files=files).write(folder)
    return card


def _card(request: Request, job: Job, runner: TorchRunner, out: Path) -> Card:
    task, base = job.task, request.base
    scored = task.evaluate(runner, job.validation_records) if job.validation else {}
    metrics = {name: value for name, value in scored.items() if isinstance(value, float)}
    headline = metrics.get(task.headline)
    sources = dict.fromkeys(request.file_names(), "not stated")
    return Card(
        description=f"Trained on {job.training_count:,} records.",
        score=None if headline is None else f"{task.headline} {headline:.3f} on validation",
        data={**(base.config.card.data if base else {}), **sources},
        command=request.command(out),
        metrics={"validation": metrics} if metrics else {},
        limits=task.limits,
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
