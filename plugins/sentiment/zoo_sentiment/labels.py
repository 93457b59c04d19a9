"""Training records, and the set of labels that they use."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from zoo_core import ZooError
from zoo_core.errors import unknown
from zoo_core.examples import Array

_WHOLE_NUMBER_AS_DECIMAL = re.compile(r"^([+-]?\d+)\.0+$")


class Labelled(NamedTuple):
    text: str
    label: str
    #: Another model's chance for each label, when it is the teacher.
    scores: Mapping[str, float] | None = None

    @classmethod
    def from_cells(cls, cells: Mapping[str, Any]) -> Self:
        if not cells["text"].strip():
            raise ValueError("the text is empty.")
        if not (label := _tidy(cells["label"])):
            raise ValueError("the label is empty. Fill it in, or remove the row.")
        return cls(cells["text"], label, _chances(cells.get("teacher_scores")))


class Labels:
    """Labels in a fixed order. Case, stray spaces and a trailing `.0` make no difference."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self._places = {name.casefold(): place for place, name in enumerate(names)}

    @classmethod
    def of(cls, records: Iterable[Labelled]) -> Self:
        spellings = Counter(name for each in records for name in each.scores or [each.label])
        commonest = {name.casefold(): name for name, _ in reversed(spellings.most_common())}
        return cls([commonest[key] for key in sorted(commonest)])

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: str) -> bool:
        return _tidy(name).casefold() in self._places

    def place(self, name: str) -> int:
        if name not in self:
            raise unknown("label", name, self.names)
        return self._places[_tidy(name).casefold()]

    def targets(self, records: Sequence[Labelled]) -> Array:
        """(records, labels) chances: the teacher's, or else all on the given label."""
        targets = np.zeros((len(records), len(self)), np.float32)
        for row, record in zip(targets, records, strict=True):
            for name, chance in (record.scores or {record.label: 1.0}).items():
                row[self.place(name)] = chance
        return np.asarray(targets / targets.sum(1, keepdims=True))

    def check_learnable(self, records: int) -> None:
        if len(self) < 2:
            raise ZooError(
                f"Every row has the label {self.names[0]!r}. Training needs two or more."
            )
        if len(self) > max(records * 0.9, 10):
            raise ZooError(
                f"{records} rows have {len(self)} different labels, so the label column seems to "
                "hold something else. Choose another with --column label=NAME."
            )


@lru_cache(1 << 12)
def _tidy(label: str) -> str:
    return _WHOLE_NUMBER_AS_DECIMAL.sub(
        r"\1", " ".join(unicodedata.normalize("NFC", label).split())
    )


def _chances(cell: Any) -> dict[str, float] | None:
    if not cell:
        return None
    scores = json.loads(cell) if isinstance(cell, str) else cell
    chances = list(scores.values()) if isinstance(scores, dict) else []
    if not all(isinstance(x, int | float) and 0 <= x <= 1 for x in chances) or not any(chances):
        raise ValueError("teacher_scores must give a chance from 0 to 1 for each label.")
    return {_tidy(name): chance for name, chance in scores.items()}


def is_about_mood(labels: Iterable[str]) -> bool:
    return {"positive", "negative"} <= {label.casefold() for label in labels}
