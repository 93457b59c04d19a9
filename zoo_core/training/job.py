"""Turns a request into all that the loop needs: a fitted task, examples and a fresh network."""

import hashlib
import heapq
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import torch

from zoo_core.errors import ZooError
from zoo_core.examples import Examples, Ragged
from zoo_core.files import read_records
from zoo_core.folder import WEIGHTS_FILE, ModelConfig
from zoo_core.model import Model
from zoo_core.pipeline import Pipeline
from zoo_core.runtime.torch_runner import build_model
from zoo_core.task import AnyTask
from zoo_core.training.request import Request
from zoo_core.training.schedule import INCIDENTAL, Schedule
from zoo_core.weights import read_weights


@dataclass(frozen=True)
class Job:
    config: ModelConfig
    schedule: Schedule
    task: AnyTask
    model: Model
    training: Examples
    validation: Examples | None
    training_count: int
    validation_records: Sequence[Any]
    #: What shapes the weights. Two runs that agree on it are the same run.
    identity: dict[str, Any]

    @classmethod
    def prepare(cls, request: Request) -> Self:
        task_class = request.task_class
        records = read_records(request.data, task_class.columns, task_class.record)
        for_task, for_network, schedule = request.resolve(records)
        if request.valid:
            held_out = read_records(request.valid, task_class.columns, task_class.record)
        else:
            records, held_out = split(records, schedule)
        base = request.base
        task = base.task.adapt(records) if base else task_class.fit(records, for_task)
        training = task.examples(records, training=True)
        validation = task.examples(held_out, training=False) if held_out else None
        if not training:
            raise ZooError("None of the records gives an example to learn from.")

        settings = asdict(for_task) | asdict(for_network)
        shaping = {k: v for k, v in asdict(schedule).items() if k not in INCIDENTAL}
        identity = {"architecture": request.arch, **settings, **shaping}
        identity |= {
            "data": _digest(training, validation),
            "base": base and base.config.fingerprint,
        }
        identity = json.loads(json.dumps(identity))  # as it will come back from a checkpoint
        fingerprint = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
        config = ModelConfig(request.task_name, request.arch, settings, shaping, fingerprint)

        torch.manual_seed(hash((schedule.seed,)))
        model = build_model(config, task)
        if base:
            _inherit(model, base, task)
        return cls(
            config, schedule, task, model, training, validation or None, len(records), held_out,
            identity,
        )  # fmt: skip


def split(records: list[Any], schedule: Schedule) -> tuple[list[Any], list[Any]]:
    """Hold out by a hash of each record, so that its duplicates never end up on both sides."""
    wanted = min(int(len(records) * schedule.valid_share), schedule.valid_most)
    if not wanted:
        return records, []
    ranks = [hashlib.sha256(f"{schedule.seed}{each!r}".encode()).digest() for each in records]
    bar = heapq.nsmallest(wanted + 1, ranks)[-1]
    return (
        [each for each, rank in zip(records, ranks, strict=True) if rank >= bar],
        [each for each, rank in zip(records, ranks, strict=True) if rank < bar],
    )


def _inherit(model: Model, base: Pipeline, task: AnyTask) -> None:
    """Start from the base's weights, except where the new data gives a tensor another shape."""
    shapes = {name: each.shape for name, each in model.state_dict().items()}
    if shapes != {k: v.shape for k, v in build_model(base.config, task).state_dict().items()}:
        raise ZooError("Fine-tuning cannot change the network's sizes. Leave those settings out.")
    weights = read_weights(base.folder / WEIGHTS_FILE)
    fitting = {k: torch.from_numpy(v) for k, v in weights.items() if v.shape == shapes.get(k)}
    model.load_state_dict(fitting, strict=False)


def _digest(*parts: Examples | None) -> str:
    digest = hashlib.sha256()
    for examples in filter(None, parts):
        for field in examples.fields.values():
            for array in (field.values, field.lengths) if isinstance(field, Ragged) else (field,):
                digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
