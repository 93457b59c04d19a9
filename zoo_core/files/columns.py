"""Finds the columns that a task needs among those that a file has."""

import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from zoo_core.errors import unknown
from zoo_core.files.blocks import Cells


@dataclass(frozen=True)
class Column:
    name: str
    #: Other headers that plainly mean the same.
    aliases: tuple[str, ...] = ()
    required: bool = True
    #: Whether a cell may be a list or an object. Otherwise it arrives as a string.
    structured: bool = False
    #: Another column that, if present, makes this one optional.
    unless: str | None = None


TEXT = Column(
    "text",
    ("sentence", "review", "review_text", "comment", "message", "content", "body", "tweet",
     "transcript", "input", "title"),
)  # fmt: skip


class ColumnFinder:
    def __init__(self, columns: Sequence[Column], chosen: Mapping[str, str]) -> None:
        self.columns = columns
        self._chosen = chosen
        self._header: list[str] = []
        self._found: list[tuple[Column, int]] = []
        names = [column.name for column in columns]
        for name in chosen:
            if name not in names:
                raise unknown("column to choose", name, names)

    def recognized(self, header: Iterable[str]) -> int:
        """How many of the wanted columns a row would give, if it were the header."""
        names = list(header)
        return sum(bool(self._candidates(column, names)) for column in self.columns)

    def is_sure_of(self, header: Sequence[str]) -> bool:
        """Whether a row can only be the header: it has two wanted names, or one the user gave."""
        return self.recognized(header) > 1 or bool(_matching(list(header), self._chosen.values()))

    def settle(self, header: Sequence[str]) -> None:
        """Finds the place of each column that is present."""
        found = []
        names = list(header)
        candidates = {column.name: self._candidates(column, names) for column in self.columns}
        for column in self.columns:
            matches = candidates[column.name]
            required = column.required and not candidates.get(column.unless or "")
            if len(matches) == 1:
                found.append((column, names.index(matches[0])))
            elif matches or required or column.name in self._chosen:
                raise ValueError(self._advice(column, matches, names))
        self._found, self._header = found, names

    def pick(self, cells: Cells) -> dict[str, Any]:
        """A row's wanted cells, under the task's names for them."""
        row = self._in_order(cells)
        return {
            column.name: row[at] if column.structured else _as_text(self._header[at], row[at])
            for column, at in self._found
        }

    def text(self, cells: Cells) -> str:
        """A row's first wanted cell, which is all that a run needs."""
        row, at = self._in_order(cells), self._found[0][1]
        return _as_text(self._header[at], row[at])

    def _in_order(self, cells: Cells) -> Sequence[Any]:
        if not isinstance(cells, dict):
            return cells
        if not self._found or [*cells] != self._header:
            self.settle([*cells])
        return [*cells.values()]

    def _candidates(self, column: Column, names: list[str]) -> list[str]:
        if chosen := self._chosen.get(column.name):
            return [name for name in names if name == chosen] or _matching(names, [chosen])
        return _matching(names, [column.name]) or _matching(names, column.aliases)

    def _advice(self, column: Column, candidates: list[str], header: list[str]) -> str:
        wanted = self._chosen.get(column.name, column.name)
        flag = "--column NAME" if column is self.columns[0] else f"--column {column.name}=NAME"
        if len(set(candidates)) < len(candidates):
            return f"several columns are named {candidates[0]!r}. Rename all but one."
        if candidates:
            either = " or ".join(map(repr, candidates))
            return f"the {wanted} could be in {either}. Choose with {flag}."
        listed = ", ".join(repr(name[:40]) for name in header[:30])
        return f"there is no column {wanted!r}, only {listed}. Choose one with {flag}."


def _matching(names: list[str], wanted: Iterable[str]) -> list[str]:
    plain = {_plain(name) for name in wanted}
    return [name for name in names if _plain(name) in plain]


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", name[:200]).casefold()))


def _as_text(key: str, cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        raise ValueError(f"{key!r} must be text, not a list or an object.")
    if cell is None or cell != cell:  # pandas writes a missing value as NaN
        return ""
    if isinstance(cell, bytes):
        return cell.decode()
    return json.dumps(cell) if isinstance(cell, bool) else str(cell)
