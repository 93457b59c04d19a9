"""The three architectures, and the settings that suit each to the size of the data."""

from collections.abc import Sequence
from typing import Any

from zoo_chat.conversation import Turns
from zoo_core import Architecture

ARCHITECTURES = {
    "attention": Architecture("zoo_chat.network:Seq2Seq"),
    "retrieval": Architecture(
        "zoo_chat.matcher:Matcher",
        # Nothing is held out: a support bot should know every question that its owner wrote.
        {"replies_in": "answers", "dropout": 0.3, "valid_share": 0, "patience": None},
    ),
    "seq2seq": Architecture(
        "zoo_chat.reference:StackedSeq2Seq",
        {"replies_in": "words", "vocabulary": 20_000, "batch_size": 64, "clip": 5.0,
         "learning_rate": 2e-3, "weight_decay": 0.05, "epochs": 10, "checks": 20, "patience": 3},
    ),
}  # fmt: skip


def suggested_settings(records: Sequence[Turns], arch: str, fine_tuning: bool) -> dict[str, Any]:
    if arch == "seq2seq":
        return {}
    if arch == "retrieval":
        epochs = min(max(round(90_000 / (len(records) + 1)), 3), 15)
        batch_size = min(max(len(records) // 60, 8), 128)
        return {"epochs": epochs, "batch_size": batch_size, "learning_rate": 2e-3}
    words = sum(len(turn.split()) for turns in records for turn in turns)
    suggested = {
        "optimizer": "muon",
        "learning_rate": 1e-3 if fine_tuning else 4e-3,
        "weight_decay": 0.01 if fine_tuning else 0.1,
        "epochs": 3 if fine_tuning or words > 300_000 else 12,
        "batch_tokens": min(max(words // 40, 512), 6144),
    }
    if words < 300_000 and not fine_tuning:
        return suggested | {"width": 128, "cells": 192, "hidden": 256, "dropout": 0.3}
    return suggested
