"""Reads each format into a Table."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeVar

from zoo_core.errors import unknown
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.lines import MOST_RECORD_CHARACTERS, is_plain_utf8, read_lines
from zoo_core.files.table import TABLE_SUFFIXES, DataFile, Row, Table, suffixes, unused_name

T = TypeVar("T")

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 20


def read_table(file: DataFile, finder: ColumnFinder) -> Table:
    name = file.format or TABLE_SUFFIXES.get(suffixes(file.path)[0], "text")
    if name not in READERS:
        raise unknown("format", name, READERS)
    table = READERS[name](file, finder)
    if table.header:
        try:
            finder.settle(table.header)
        except ValueError as error:
            hint = " A table's file ends in .csv or .jsonl, or needs --format." * (name == "text")
            raise file.error(len(table.preamble) + 1, f"{error}{hint}") from None
    return table


def _read_text(file: DataFile, finder: ColumnFinder) -> Table:
    column = finder.columns[0].name

    def row(number: int, line: str) -> Row:
        text = line.rstrip("\r\n")
        return Row(number, {column: text}, line[len(text) :] or "\n")

    return Table(_by_line(file, row), {column: column})


def _read_json_lines(file: DataFile, finder: ColumnFinder) -> Table:
    def row(number: int, line: str) -> Row | None:
        if line.isspace():
            return None
        try:
            value = json.loads(line)
        except ValueError as error:
            raise file.error(
                number, f"this is not JSON ({getattr(error, 'msg', error)})."
            ) from None
        except RecursionError:
            raise file.error(number, "this JSON is nested too deeply.") from None
        return Row(number, value if isinstance(value, dict) else {finder.columns[0].name: value})

    return Table(_by_line(file, row))


def _by_line(file: DataFile, row: Callable[[int, str], T | None]) -> Iterator[list[T]]:
    first = 1
    for lines in read_lines(file):
        yield [each for each in map(row, range(first, first + len(lines)), lines) if each]
        first += len(lines)


def _read_delimited(file: DataFile, finder: ColumnFinder) -> Table:
    """The delimiter is the one under which the header gives the columns that the task wants."""
    csv.field_size_limit(MOST_RECORD_CHARACTERS)
    blocks = read_lines(file)
    head = next(blocks, [])

    def fit(delimiter: str) -> tuple[int, int, int]:
        rows = list(islice(csv.reader(head, delimiter=delimiter), HEADER_WITHIN_ROWS)) or [[]]
        at = _header_row(rows, finder)
        return finder.recognized(rows[at]), -at, len(rows[at])

    delimiter = max(DELIMITERS, key=fit)
    table = _with_header(file, finder, _cells(file, chain([head], blocks), delimiter), delimiter)
    return replace(table, for_excel=not is_plain_utf8(file))


def _read_unquoted_tabs(file: DataFile, finder: ColumnFinder) -> Table:
    cells = _by_line(file, lambda number, line: (number, line.rstrip("\r\n").split("\t")))
    return _with_header(file, finder, cells, "\t")


def _header_row(rows: list[list[str]], finder: ColumnFinder) -> int:
    """The first row that names the most wanted columns, with nothing but titles above it.

    A data row may well hold the word `comment`, so one match alone does not make a header.
    """
    widths = [max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0) for row in rows]
    plausible = [
        at
        for at, row in enumerate(rows)
        if widths[at] > max(widths[:at], default=0)
        or finder.is_sure_of(row)
        or (at and not widths[at - 1] and finder.recognized(row))
    ]
    return max(plausible, key=lambda at: finder.recognized(rows[at]), default=0)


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


def _with_header(
    file: DataFile,
    finder: ColumnFinder,
    blocks: Iterator[list[tuple[int, list[Any]]]],
    delimiter: str | None = None,
) -> Table:
    head = next(blocks, [])
    if not head:
        return Table(iter([]))
    names = [[str(cell) for cell in cells] for _, cells in head[:HEADER_WITHIN_ROWS]]
    at = _header_row(names, finder)
    header: dict[str, str] = {}
    for name in names[at]:
        header[unused_name(name, header)] = name

    def row(line: int, cells: list[Any]) -> Row:
        if any(cells[len(header) :]):
            raise file.error(
                line,
                f"this row has {len(cells)} cells and the header has {len(header)}. "
                f"Put quotes around a cell that holds {delimiter!r}.",
            )
        return Row(line, dict(zip(header, chain(cells, [""] * len(header)), strict=False)))

    rows = ([row(*each) for each in block] for block in chain([head[at + 1 :]], blocks))
    return Table(rows, header, [cells for _, cells in head[:at]], delimiter)


READERS = {
    "text": _read_text,
    "csv": _read_delimited,
    "tsv": _read_unquoted_tabs,
    "jsonl": _read_json_lines,
}
