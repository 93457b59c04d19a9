"""What every format is read into, and the description of a file to read."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zoo_core.errors import ZooError
from zoo_core.files.blocks import Block

STANDARD_STREAM = "-"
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
    #: Needed only where several of a workbook's sheets have those columns.
    sheet: str | None = None

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD_STREAM else os.fspath(self.path)

    @property
    def location(self) -> Path:
        return Path(self.path).expanduser()

    @property
    def is_regular(self) -> bool:
        """Unlike a pipe, a regular file can be read twice, and ahead of its answers."""
        return self.path != STANDARD_STREAM and self.location.is_file()

    def error(self, line: int | str, problem: object) -> ZooError:
        unit = "row" if self.format in ("xlsx", "parquet") else "line"
        return ZooError(f"{self}, {line if isinstance(line, str) else f'{unit} {line}'}: {problem}")

    def is_at(self, path: str | os.PathLike[str]) -> bool:
        """Whether this is a regular file, and the one at `path`."""
        other = DataFile(path)
        return self.is_regular and other.is_regular and self.location.samefile(other.location)


@dataclass(frozen=True)
class Table:
    #: Rows in the groups in which they arrive: one at a time from a slow pipe.
    blocks: Iterator[Block]
    #: The columns' names, where all rows have the same.
    header: Sequence[str] | None = None
    #: Titles and notes above the header.
    preamble: Sequence[Sequence[Any]] = ()
    #: For a CSV, those and the header as the file spells them.
    heading: str = ""
    delimiter: str | None = None
    #: Whether a CSV copy needs a byte-order mark, without which Excel garbles UTF-8.
    for_excel: bool = False
    #: Where the rows come from, with its format known.
    file: DataFile | None = None


def suffixes(path: str | os.PathLike[str]) -> tuple[str, str | None]:
    """The suffix that names a file's format, and the module that decompresses it, if any."""
    name = Path(os.fspath(path).lower())
    compression = COMPRESSION.get(name.suffix)
    return (Path(name.stem) if compression else name).suffix, compression
