"""A model's card: where it came from and how good it is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Card:
    description: str = ""
    #: The headline figure with its data set, such as "f1 0.931 on validation".
    score: str | None = None
    #: Each source of training data, with its terms.
    data: Mapping[str, str] = field(default_factory=dict)
    command: str = ""
    #: Figures by data set, then by metric.
    metrics: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    limits: str = ""

    def markdown(self, title: str, settings: Mapping[str, Any]) -> str:
        names = list(dict.fromkeys(name for scores in self.metrics.values() for name in scores))
        scores = [
            [data, *(f"{scores[name]:.4f}" if name in scores else "" for name in names)]
            for data, scores in self.metrics.items()
        ]
        sections = {
            "Metrics": _table(["data", *names], scores),
            "Limits": self.limits,
            "Training data": _table(["source", "terms"], [[*each] for each in self.data.items()]),
            "Command": self.command and "    " + self.command.replace("\n", "\n    "),
            "Settings": _table(["setting", "value"], [[k, str(v)] for k, v in settings.items()]),
        }
        body = "".join(f"\n## {name}\n\n{text}\n" for name, text in sections.items() if text)
        return f"# {title}\n\n{self.description}\n{body}"


def _table(header: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    escaped = [[cell.translate(_ESCAPES) for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *escaped])


# File names come from users, and must not turn into links, HTML or new cells.
_ESCAPES = str.maketrans({"\n": " ", **{mark: f"\\{mark}" for mark in "\\|<[*`"}})
