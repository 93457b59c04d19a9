"""What every format is read into, and the description of a file to read."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from zoo_core.errors import ZooError

STANDARD_STREAM = "-"
TABLE_SUFFIXES = {".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
#: The standard library's module for each kind of compressed file.
COMPRESSION = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


@dataclass(frozen=True)
class DataFile:
    """A path, with whatever cannot be told from it. `-` is standard input."""

    path: str | os.PathLike[str]
    #: By default the suffix decides.
    format: str | None = None
    encoding: str = "utf-8"
    #: The file's own name for any of the task's columns.
    columns: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD_STREAM else os.fspath(self.path)

    def error(self, line: int, problem: object) -> ZooError:
        return ZooError(f"{self}, line {line}: {problem}")


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]
    #: The line break that ended a row of plain text, which plain output repeats.
    end: str = "\n"


@dataclass(frozen=True)
class Table:
    #: Rows in the groups in which they arrive: one at a time from a slow pipe.
    blocks: Iterator[list[Row]]
    #: Each key of a row's cells with its name in the file, where all rows have the same keys.
    header: Mapping[str, str] | None = None
    #: Titles and notes above the header.
    preamble: list[list[Any]] = field(default_factory=list)
    delimiter: str | None = None
    #: Whether a CSV copy needs a byte-order mark, without which Excel garbles UTF-8.
    for_excel: bool = False


def suffixes(path: str | os.PathLike[str]) -> tuple[str, str | None]:
    """The suffix that names a file's format, and the module that decompresses it, if any."""
    name = Path(os.fspath(path).lower())
    compression = COMPRESSION.get(name.suffix)
    return (Path(name.stem) if compression else name).suffix, compression


def unused_name(name: str, taken: Mapping[str, Any]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
