"""What every format is written from, and the writing of text."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO

from zoo_core.atomic import replacing
from zoo_core.files.table import STANDARD_STREAM, Row, Table, suffixes, unused_name

Cells = dict[str, Any]

to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


@dataclass(frozen=True)
class Output:
    """Rows to write, each with a result to add to it."""

    path: str
    source: Table
    answered: Iterable[list[tuple[Row, Cells]]]
    #: Goes before a result's name where a column already has that name.
    prefix: str
    raw: bool = False

    def added_names(self, result: Iterable[str], taken: Iterable[str]) -> list[str]:
        """Names that differ only in case or spacing are one name to a spreadsheet or a database."""
        plain = dict.fromkeys(name.strip().casefold() for name in taken)
        return [unused_name(f"{self.prefix}_{n}", plain) if n in plain else n for n in result]

    def as_objects(self) -> Iterator[list[Cells]]:
        """A block's rows all get the same names, as long as no one of them has a clash."""
        taken = dict.fromkeys(self.source.header or ())
        for block in self.answered:
            taken |= dict.fromkeys(key for row, _ in block for key in row.cells)
            keys = [*dict.fromkeys(key for _, result in block for key in result)]
            names = dict(zip(keys, self.added_names(keys, taken), strict=True))
            yield [row.cells | {names[k]: v for k, v in result.items()} for row, result in block]

    @contextmanager
    def as_grid(self) -> Iterator[tuple[list[str], Iterator[list[Any]]]]:
        """The columns' names, and each row's values: its own first, and then its result's."""
        pairs = chain.from_iterable(self.answered)
        if (header := self.source.header) is not None:
            first = [pair for pair in [next(pairs, None)] if pair]
            keys = [key for _, result in first for key in result]
            rows = ([*row.cells.values(), *map(r.get, keys)] for row, r in chain(first, pairs))
            yield [*header.values(), *self.added_names(keys, header)], rows
            return
        # Rows may differ in their keys, so they wait on disk until the last has been seen.
        with TemporaryFile("w+", encoding="ascii") as waiting:
            own: Cells = {}
            added: Cells = {}
            for row, result in pairs:
                own |= row.cells
                added |= result
                waiting.write(json.dumps([row.cells, result], default=str) + "\n")
            waiting.seek(0)
            rows = ([*map(c.get, own), *map(r.get, added)] for c, r in map(json.loads, waiting))
            yield [*own, *self.added_names(added, own)], rows


def flat(value: Any) -> Any:
    """A value that fits one cell."""
    return to_json(value) if isinstance(value, dict | list | tuple | bool) else value


def json_lines(objects: Iterable[Cells]) -> str:
    return "".join([to_json(each) + "\n" for each in objects])


def write_text(path: str, blocks: Iterable[str]) -> None:
    with opened(path) as stream:
        for block in blocks:
            stream.write(block)
            if path == STANDARD_STREAM:
                stream.flush()


@contextmanager
def opened(path: str) -> Iterator[TextIO]:
    # JSON can carry half of a surrogate pair, which UTF-8 cannot; it is written as its escape.
    text = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    if path == STANDARD_STREAM:
        sys.stdout.reconfigure(**text)  # type: ignore[union-attr]
        yield sys.stdout
        return
    module = suffixes(path)[1] or "io"
    # Python's level is 9, which takes far longer than gzip's own 6 to save next to nothing.
    level = {"compresslevel": 6} if module == "gzip" else {}
    with (
        replacing(Path(path).expanduser()) as draft,
        import_module(module).open(draft, "wt", **text, **level) as stream,
    ):
        yield stream
