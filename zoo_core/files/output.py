"""What every format is written from, and the writing of text."""

import json
import sys
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TextIO

from zoo_core.atomic import replacing
from zoo_core.files.blocks import Block
from zoo_core.files.table import STANDARD_STREAM, Table, suffixes

#: What a task says of one row, by key.
Result = dict[str, Any]
Answered = tuple[Block, list[Result]]
#: Rows, and the columns that are added to them.
Grid = tuple[Block, list[list[Any]]]

to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


@dataclass(frozen=True)
class Output:
    """Rows to write, each with a result to add to it."""

    path: str
    source: Table
    answered: Iterable[Answered]
    #: Goes before a result's name where a column already has that name.
    prefix: str
    raw: bool = False

    def added_names(self, result: Iterable[str], taken: Iterable[str]) -> list[str]:
        """Names that differ only in case or spacing are one name to a spreadsheet or a database."""
        plain = {name.strip().casefold() for name in taken}
        return [_unused(f"{self.prefix}_{n}", plain) if n in plain else n for n in result]

    def as_objects(self) -> Iterator[list[dict[str, Any]]]:
        """A block's rows all get the same names, as long as no one of them has a clash."""
        header = distinct(self.source.header or ())
        taken = set[str]()
        for block, results in self.answered:
            rows = [dict(zip(header, r, strict=True)) for r in block.rows] if header else block.rows
            taken.update(*rows)
            keys = keys_of(results)
            names = dict(zip(keys, self.added_names(keys, taken), strict=True))
            pairs = zip(rows, results, strict=True)
            yield [row | {names[k]: v for k, v in result.items()} for row, result in pairs]

    @contextmanager
    def as_grid(self) -> Iterator[tuple[Sequence[str], list[str], Iterator[Grid]]]:
        """The names of the source's columns and of the added ones, and the cells under them."""
        header, keys = self.source.header, list[str]()
        answered = iter(self.answered)
        with ExitStack() as stack:
            if header is None:
                waiting = stack.enter_context(TemporaryFile("w+", encoding="ascii"))
                header, keys, answered = _under_one_header(answered, waiting)
            else:
                head = []
                while not keys and (each := next(answered, None)):
                    head.append(each)
                    keys = keys_of(each[1])
                answered = chain(head, answered)
            grids = (
                (b, [[r.get(key) for r in results] for key in keys]) for b, results in answered
            )
            yield header, self.added_names(keys, header), grids


def keys_of(objects: Iterable[Iterable[str]]) -> list[str]:
    return [*dict.fromkeys(chain.from_iterable(objects))]


def distinct(names: Iterable[str]) -> list[str]:
    """For a format in which two columns cannot share a name."""
    taken: dict[str, None] = {}
    for name in names:
        taken[_unused(name, taken)] = None
    return [*taken]


def flat(value: Any) -> Any:
    """A value that fits one cell."""
    return to_json(value) if isinstance(value, dict | list | tuple | bool) else value


def json_lines(objects: Iterable[dict[str, Any]]) -> str:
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


def _under_one_header(
    answered: Iterable[Answered], waiting: IO[str]
) -> tuple[list[str], list[str], Iterator[Answered]]:
    """Objects may differ in their keys, so they wait on disk until the last has been seen."""
    header, keys = list[str](), list[str]()
    for block, results in answered:
        header, keys = keys_of([header, *block.rows]), keys_of([keys, *results])
        waiting.write(json.dumps([block.lines, block.rows, results], default=str) + "\n")
    waiting.seek(0)
    aligned = (
        (Block(lines, [[*map(row.get, header)] for row in rows]), results)
        for lines, rows, results in map(json.loads, waiting)
    )
    return header, keys, aligned


def _unused(name: str, taken: Container[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
