"""Scores for a classifier."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from zoo_core.examples import Array

CALIBRATION_BINS = 10


def score(gold: Array, chances: Array, names: Sequence[str]) -> dict[str, Any]:
    """`gold` holds places in `names`. In the confusion matrix, a row is a true label."""
    guessed, confidence = chances.argmax(1), chances.max(1)
    confusion = np.zeros((len(names), len(names)), int)
    np.add.at(confusion, (gold, guessed), 1)
    right, wanted, offered = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    f1 = 2 * right / np.maximum(wanted + offered, 1)
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    gaps = np.bincount(bins, confidence - (guessed == gold))
    return {
        "accuracy": float(right.sum() / len(gold)),
        "macro_f1": float(f1[wanted + offered > 0].mean()),
        "calibration_error": float(np.abs(gaps).sum() / len(gold)),
        "labels": {
            name: {
                "precision": float(right[i] / max(offered[i], 1)),
                "recall": float(right[i] / max(wanted[i], 1)),
                "f1": float(f1[i]),
                "count": int(wanted[i]),
            }
            for i, name in enumerate(names)
        },
        "confusion": {
            name: dict(zip(names, row, strict=True))
            for name, row in zip(names, confusion.tolist(), strict=True)
        },
    }
