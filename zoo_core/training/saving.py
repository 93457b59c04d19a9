"""Writes a run's best weights as a model folder, with its scores, graphs and card."""

from dataclasses import replace
from pathlib import Path

import torch

from zoo_core.card import Card
from zoo_core.folder import WEIGHTS_FILE
from zoo_core.runtime.export import export_graphs
from zoo_core.runtime.torch_runner import TorchRunner
from zoo_core.training.destination import Destination
from zoo_core.training.job import Job
from zoo_core.training.loop import Loop
from zoo_core.training.report import write_history
from zoo_core.training.request import Request
from zoo_core.weights import write_weights


def save_model(request: Request, job: Job, loop: Loop, to: Destination) -> Card:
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
        replace(job.config, card=card).sealed(folder).write(folder)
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
