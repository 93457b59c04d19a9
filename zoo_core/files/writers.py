"""Writes results: as lines, or as new columns beside the rows that they answer."""

import csv
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from zoo_core.atomic import replacing
from zoo_core.files.table import STANDARD_STREAM, Table, suffixes, unused_name

Cells = dict[str, Any]


def write_text(path: str, blocks: Iterable[str]) -> None:
    with _opened(path) as stream:
        for block in blocks:
            stream.write(block)
            if path == STANDARD_STREAM:
                stream.flush()


def json_lines(objects: Iterable[Cells]) -> str:
    return "".join([json.dumps(each, ensure_ascii=False) + "\n" for each in objects])


def is_table(path: str) -> bool:
    return suffixes(path)[0] in _WRITERS


def write_table(
    path: str, table: Table, answered: Iterable[list[tuple[Cells, Cells]]], prefix: str
) -> None:
    """Write each row with its result. A result whose name is taken gets `prefix` before it."""
    _WRITERS[suffixes(path)[0]](path, table, (_joined(block, prefix) for block in answered))


def _joined(block: list[tuple[Cells, Cells]], prefix: str) -> list[Cells]:
    return [
        cells
        | {
            unused_name(f"{prefix}_{name}", cells) if name in cells else name: value
            for name, value in result.items()
        }
        for cells, result in block
    ]


def _write_json_lines(path: str, table: Table, blocks: Iterable[list[Cells]]) -> None:
    write_text(path, map(json_lines, blocks))


def _write_delimited(path: str, table: Table, blocks: Iterable[list[Cells]]) -> None:
    names = table.header or {}
    rows: Iterator[Cells] = chain.from_iterable(blocks)
    # Where rows may differ in their keys, the header is known only after the last of them.
    seen = [row for row in [next(rows, None)] if row] if table.header else list(rows)
    keys = list(dict.fromkeys(chain(names, *seen)))
    delimiter = "\t" if suffixes(path)[0] == ".tsv" else table.delimiter or ","
    with _opened(path) as stream:
        writer = csv.writer(stream, delimiter=delimiter)
        writer.writerows([*table.preamble, [names.get(key, key) for key in keys]])
        writer.writerows([_flat(row.get(key)) for key in keys] for row in chain(seen, rows))


def _flat(cell: Any) -> Any:
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, dict | list | bool) else cell


@contextmanager
def _opened(path: str) -> Iterator[TextIO]:
    # JSON can carry half of a surrogate pair, which UTF-8 cannot; it is written as its escape.
    text = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    if path == STANDARD_STREAM:
        sys.stdout.reconfigure(**text)  # type: ignore[union-attr]
        yield sys.stdout
        return
    module = import_module(suffixes(path)[1] or "io")
    with replacing(Path(path).expanduser()) as draft, module.open(draft, "wt", **text) as stream:
        yield stream


_WRITERS = {".csv": _write_delimited, ".tsv": _write_delimited, ".jsonl": _write_json_lines}
