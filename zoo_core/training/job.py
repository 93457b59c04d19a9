"""Turns a request into all that the loop needs: a fitted task, examples and a fresh network."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import torch

from zoo_core.errors import ZooError
from zoo_core.examples import Array, Examples, Ragged
from zoo_core.files import read_records
from zoo_core.folder import ModelConfig
from zoo_core.model import Model
from zoo_core.task import AnyTask
from zoo_core.training.holdout import split
from zoo_core.training.request import Request
from zoo_core.training.schedule import INCIDENTAL, Schedule
from zoo_core.training.start import starting_model
from zoo_core.training.vectors import vectors_for, words_of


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
    #: What the user should know about the preparation.
    notes: list[str]

    @classmethod
    def prepare(cls, request: Request) -> Self:
        task_class, base = request.task_class, request.base
        records = read_records(request.data, task_class.columns, task_class.record)
        for_task, for_network, schedule = request.resolve(records)
        records, notes = _selected(task_class, records, for_task)
        if request.valid:
            held_out = read_records(request.valid, task_class.columns, task_class.record)
            held_out = task_class.select(held_out, for_task)
        else:
            records, held_out = split(records, schedule, lambda r: task_class.stratum(r, for_task))
        task = base.task.adapt(records) if base else task_class.fit(records, for_task)
        if request.vectors:
            own_tokens = len(task.tokenizer.tokens)
            task.add_words(words_of(request.vectors))
        training = task.examples(records, training=True)
        validation = task.examples(held_out, training=False) if held_out else None
        if not training:
            raise ZooError("None of the records gives an example to learn from.")

        settings = asdict(for_task) | asdict(for_network)
        vectors = None
        if request.vectors:
            vectors = vectors_for(task.tokenizer.tokens, request.vectors)
            settings |= {"embedding": vectors.shape[1]} if "embedding" in settings else {}
            notes.append(
                f"{1 - vectors[:own_tokens].any(1).mean():.1%} of the data's words have no vector."
            )
        shaping = {k: v for k, v in asdict(schedule).items() if k not in INCIDENTAL}
        config = ModelConfig(request.task_name, request.arch, settings, shaping)
        torch.manual_seed(hash((schedule.seed,)))
        model = starting_model(config, task, base, vectors, schedule.freeze_vectors)

        identity = {"architecture": request.arch, **settings, **shaping}
        identity["data"] = _digest(training, validation, vectors)
        identity["base"] = base and base.config.fingerprint
        described = json.dumps(identity)
        return cls(
            config=replace(config, fingerprint=hashlib.sha256(described.encode()).hexdigest()[:16]),
            schedule=schedule,
            task=task,
            model=model,
            training=training,
            validation=validation or None,
            training_count=len(records),
            validation_records=held_out,
            identity=json.loads(described),  # as it will come back from a checkpoint
            notes=notes,
        )


def _selected(
    task_class: type[AnyTask], records: list[Any], settings: Any
) -> tuple[list[Any], list[str]]:
    kept = task_class.select(records, settings)
    note = f"The settings keep {len(kept):,} of the {len(records):,} records."
    if not kept:
        raise ZooError(f"{note} --settings lists them.")
    return kept, [note] * (len(kept) < len(records))


def _digest(*parts: Examples | Ragged | Array | None) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Examples):
            digest.update(_digest(*part.fields.values()).encode())
        elif isinstance(part, Ragged):
            digest.update(_digest(part.values, part.lengths).encode())
        elif part is not None:
            digest.update(np.ascontiguousarray(part).data)
    return digest.hexdigest()
