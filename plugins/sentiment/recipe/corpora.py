"""Reads and writes the recipe's data."""

import json
import lzma
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^.!?])|(?:<br />)+")
_SPLIT_CONTRACTION = re.compile(r" (?=n't\b|'(?:s|re|ve|ll|d|m)\b)")
_TREEBANK_MARKS = {"-LRB-": "(", "-RRB-": ")", "``": '"', "''": '"', "\\/": "/"}


class Corpora:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def rows(self, name: str, kind: str = "sentiment") -> list[Row]:
        """Rows with five labels folded into three."""
        rows = read_rows(self.folder / kind / f"{name}.jsonl.xz")
        for row in rows:
            if "label" in row:
                row["label"] = row["label"].removeprefix("very ")
        return rows

    def texts(self, *names: str) -> list[str]:
        return [row["text"] for name in names for row in self.rows(name)]

    def prose(self, name: str) -> list[str]:
        with lzma.open(
            self.folder / "truecase" / name / "train.txt.xz", "rt", encoding="utf-8"
        ) as file:
            return [line.rstrip("\n") for line in file]


def read_rows(path: Path) -> list[Row]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as file:
        return [json.loads(line) for line in file]


def write_rows(path: Path, rows: Iterable[Row]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def sentences(documents: Iterable[str]) -> list[str]:
    parts = (part.strip() for document in documents for part in _SENTENCE_END.split(document))
    return [part for part in parts if len(part) > 8]


def detokenized(text: str) -> str:
    for mark, plain in _TREEBANK_MARKS.items():
        text = text.replace(mark, plain)
    return _SPLIT_CONTRACTION.sub("", text)
