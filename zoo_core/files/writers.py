"""Writes results: as lines, or as new columns beside the rows that they answer."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from zoo_core.atomic import replacing
from zoo_core.files.table import STANDARD_STREAM, TABLE_SUFFIXES, Table, suffixes, unused_name

Cells = dict[str, Any]

#: What a spreadsheet would take for a formula. A signed number is harmless.
_FORMULA = re.compile(r"\s*+(?:[=@]|[+-](?![0-9.,]*\Z))")


def write_text(path: str, blocks: Iterable[str]) -> None:
    with _opened(path) as stream:
        for block in blocks:
            stream.write(block)
            if path == STANDARD_STREAM:
                stream.flush()


def json_lines(objects: Iterable[Cells]) -> str:
    return "".join([json.dumps(each, ensure_ascii=False) + "\n" for each in objects])


def is_table(path: str) -> bool:
    return suffixes(path)[0] in TABLE_SUFFIXES


def write_table(
    path: str,
    table: Table,
    answered: Iterable[list[tuple[Cells, Cells]]],
    prefix: str,
    raw: bool = False,
) -> None:
    """Write each row with its result. A result whose name is taken gets `prefix` before it."""
    blocks = (_joined(block, prefix) for block in answered)
    if TABLE_SUFFIXES[suffixes(path)[0]] == "jsonl":
        write_text(path, map(json_lines, blocks))
    else:
        _write_delimited(path, table, blocks, raw)


def _joined(block: list[tuple[Cells, Cells]], prefix: str) -> list[Cells]:
    return [
        cells
        | {
            unused_name(f"{prefix}_{name}", cells) if name in cells else name: value
            for name, value in result.items()
        }
        for cells, result in block
    ]


def _write_delimited(path: str, table: Table, blocks: Iterable[list[Cells]], raw: bool) -> None:
    names = table.header or {}
    rows: Iterator[Cells] = chain.from_iterable(blocks)
    # Where rows may differ in their keys, the header is known only after the last of them.
    seen = [row for row in [next(rows, None)] if row] if table.header else list(rows)
    keys = list(dict.fromkeys(chain(names, *seen)))
    # Semicolons stay: they are what a spreadsheet expects where the decimal mark is a comma.
    delimiter = "\t" if suffixes(path)[0] == ".tsv" else ";" if table.delimiter == ";" else ","
    # A cell that was in a CSV already stays as it was, formula or not.
    as_is = {key: raw or (table.delimiter is not None and key in names) for key in keys}
    with _opened(path) as stream:
        stream.write("\ufeff" * table.for_excel)
        writer = csv.writer(stream, delimiter=delimiter)
        writer.writerows([*table.preamble, [_cell(names.get(k, k), as_is[k]) for k in keys]])
        writer.writerows([_cell(row.get(k), as_is[k]) for k in keys] for row in chain(seen, rows))


def _cell(value: Any, as_is: bool) -> Any:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if not as_is and isinstance(value, str) and _FORMULA.match(value) else value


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
