"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

from zoo_core.files.columns import ColumnFinder
from zoo_core.files.header import as_names, header_row, with_header
from zoo_core.files.lines import MOST_RECORD_CHARACTERS, by_line, is_plain_utf8, read_lines
from zoo_core.files.output import Output, flat, opened
from zoo_core.files.table import DataFile, Table, suffixes

DELIMITERS = ",;\t|"
#: What a spreadsheet would take for a formula. A signed number is harmless.
_FORMULA = re.compile(r"\s*+(?:[=@]|[+-](?![0-9.,]*\Z))")


def read_csv(file: DataFile, finder: ColumnFinder) -> Table:
    """The delimiter is the one under which the header gives the columns that the task wants."""
    csv.field_size_limit(MOST_RECORD_CHARACTERS)
    blocks = read_lines(file)
    head = next(blocks, [])

    def fit(delimiter: str) -> tuple[int, int, int]:
        rows = as_names(csv.reader(head, delimiter=delimiter))
        at = header_row(rows, finder)
        return finder.recognized(rows[at]), -at, len(rows[at])

    delimiter = max(DELIMITERS, key=fit)
    table = with_header(file, finder, _cells(file, chain([head], blocks), delimiter), delimiter)
    return replace(table, for_excel=not is_plain_utf8(file))


def read_unquoted_tabs(file: DataFile, finder: ColumnFinder) -> Table:
    cells = by_line(file, lambda number, line: (number, line.rstrip("\r\n").split("\t")))
    return with_header(file, finder, cells, "\t")


def write_csv(output: Output) -> None:
    table = output.source
    # Semicolons stay: they are what a spreadsheet expects where the decimal mark is a comma.
    is_tsv = suffixes(output.path)[0] == ".tsv"
    delimiter = "\t" if is_tsv else ";" if table.delimiter == ";" else ","

    as_cell = flat if output.raw else _guarded

    def guard(cells: list[Any], kept: int) -> list[Any]:
        return [*cells[:kept], *map(as_cell, cells[kept:])]

    with output.as_grid() as (names, rows), opened(output.path) as stream:
        # A cell that was in a CSV already stays as it was, formula or not.
        kept = len(table.header or ()) if table.delimiter else 0
        stream.write("\ufeff" * table.for_excel)
        writer = csv.writer(stream, delimiter=delimiter)
        writer.writerows(row if kept else guard(row, 0) for row in table.preamble)
        writer.writerows(map(guard, chain([names] if names else [], rows), repeat(kept)))


def _guarded(cell: Any) -> Any:
    if not isinstance(cell, str):
        return flat(cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _cells(
    file: DataFile, blocks: Iterable[list[str]], delimiter: str
) -> Iterator[list[tuple[int, list[Any]]]]:
    """Numbered rows, handed on whenever the parser has used up the lines that have arrived."""
    arrived = 0

    def lines() -> Iterator[str]:
        nonlocal arrived
        for block in blocks:
            arrived += len(block)
            yield from block

    parser = csv.reader(lines(), delimiter=delimiter, strict=True)
    rows: list[tuple[int, list[Any]]] = []
    start, seen = 1, 0
    try:
        for cells in parser:
            if delimiter == "\t" and parser.line_num > start and "\t" in "".join(cells):
                raise csv.Error("it takes in the next row")
            rows.append((start, cells))
            start = parser.line_num + 1
            if parser.line_num == arrived or 0 < seen < arrived:
                yield rows
                rows = []
            seen = arrived if rows else 0
    except csv.Error as error:
        problem = f"a quote in this row is not closed, or not doubled within its cell ({error})."
        cure = " If this file's quotes are plain text, add --format tsv." * (delimiter == "\t")
        raise file.error(start, problem + cure) from None
    yield rows
