"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, repeat
from types import SimpleNamespace
from typing import Any

from zoo_core.files.blocks import BLOCK_CHARACTERS, Block
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.header import HEADER_WITHIN_ROWS, as_names, header_row, with_header
from zoo_core.files.lines import (
    MOST_RECORD_CHARACTERS,
    extent,
    is_plain_utf8,
    numbered,
    read_lines,
)
from zoo_core.files.output import Output, flat, opened
from zoo_core.files.table import DataFile, Table, suffixes

DELIMITERS = ",;\t|"
#: What a spreadsheet would take for a formula. A signed number is harmless.
_FORMULA = re.compile(r"\s*+(?:[=@]|[+-](?![0-9.,]*\Z))")


def read_csv(file: DataFile, finder: ColumnFinder) -> Table:
    delimiter, lines = _delimited(file, finder, DELIMITERS)
    table = with_header(file, finder, _parsed(file, lines, delimiter), delimiter)
    return replace(table, for_excel=not is_plain_utf8(file))


def read_unquoted_tabs(file: DataFile, finder: ColumnFinder) -> Table:
    tab, blocks = _delimited(file, finder, "\t")
    rows = (
        Block(numbers, [line.rstrip("\r\n").split(tab) for line in lines])
        for numbers, lines in numbered(blocks)
    )
    return with_header(file, finder, rows, tab)


def write_csv(output: Output) -> None:
    """Under the same delimiter, a CSV's rows are copied as it spells them, quotes and all."""
    table = output.source
    # Semicolons stay: they are what a spreadsheet expects where the decimal mark is a comma.
    is_tsv = suffixes(output.path)[0] == ".tsv"
    delimiter = "\t" if is_tsv else ";" if table.delimiter == ";" else ","
    end = table.heading.removeprefix(table.heading.rstrip("\r\n")) or "\r\n"
    # `writerow` returns what `write` does. It keeps its CRLF, or it might leave a CR unquoted.
    spelled = csv.writer(SimpleNamespace(write=str), delimiter=delimiter).writerow
    new_cell = flat if output.raw else _guarded
    # A cell that was in a CSV already stays as it was, formula or not.
    own_cell = flat if table.delimiter else new_cell

    def lines(rows: Sequence[Any], sources: Sequence[str], added: list[list[Any]]) -> Iterator[str]:
        # An empty cell stands for the source, and so gives the delimiter that follows it.
        tails = zip(repeat(""), *(map(new_cell, column) for column in added))
        for cells, source, tail in zip(rows, sources or repeat(""), tails, strict=False):
            rest = spelled(tail if source else [*map(own_cell, cells), *tail[1:]])
            yield source.rstrip("\r\n") + rest[:-2] + end

    with output.as_grid() as (header, names, grids), opened(output.path) as stream:
        stream.write("\ufeff" * table.for_excel)
        copies = bool(names and table.heading and delimiter == table.delimiter)
        stream.writelines(lines(() if copies else table.preamble, (), []))
        if header or names:
            stream.writelines(lines([header], [table.heading] * copies, [[n] for n in names]))
        for block, added in grids:
            stream.write("".join(lines(block.rows, block.sources if copies else (), added)))


def _guarded(cell: Any) -> Any:
    if not isinstance(cell, str):
        return flat(cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _delimited(
    file: DataFile, finder: ColumnFinder, delimiters: str
) -> tuple[str, Iterator[list[str]]]:
    """The delimiter under which the header gives the wanted columns, and the file's lines."""
    csv.field_size_limit(MOST_RECORD_CHARACTERS)
    blocks = read_lines(file)
    head: list[str] = []

    def fit(delimiter: str) -> tuple[int, int, int]:
        beginnings = (line[:BLOCK_CHARACTERS] for line in head)
        rows = as_names(csv.reader(beginnings, delimiter=delimiter))
        at = header_row(rows, finder)
        return finder.recognized(rows[at]), -at, len(rows[at])

    # From a pipe, a title may arrive before the header does.
    for block in blocks:
        head += block
        is_enough = len(head) >= HEADER_WITHIN_ROWS or extent(head) > BLOCK_CHARACTERS
        if is_enough or any(fit(each)[0] for each in delimiters):
            break
    return max(delimiters, key=fit), chain([head], blocks)


def _parsed(file: DataFile, blocks: Iterable[list[str]], delimiter: str) -> Iterator[Block]:
    """Rows, handed on at the end of each block of lines, or of the row that runs past it."""
    lines: list[str] = []
    rows: list[list[str]] = []
    # Where each row starts in `lines`, and where the next will.
    starts = [0]
    passed = due = 0

    def arrivals() -> Iterator[list[str]]:
        nonlocal due
        spanned = 0
        for block in blocks:
            lines.extend(block)
            due = 0 if rows else len(lines)
            yield block
            is_within_a_row = len(lines) - starts[-1] >= len(block)
            spanned = spanned + extent(block) if is_within_a_row else 0
            if spanned > MOST_RECORD_CHARACTERS:
                raise csv.Error(f"it runs past {MOST_RECORD_CHARACTERS:,} characters")

    parser = csv.reader(chain.from_iterable(arrivals()), delimiter=delimiter, strict=True)
    try:
        for cells in parser:
            end = parser.line_num - passed
            if delimiter == "\t" and end > starts[-1] + 1 and "\t" in "".join(cells):
                raise csv.Error("it takes in the next row")
            rows.append(cells)
            starts.append(end)
            if end >= due:
                sources = lines[:end]
                if len(rows) < end:
                    sources = ["".join(lines[start:stop]) for start, stop in pairwise(starts)]
                yield Block([passed + 1 + start for start in starts[:-1]], rows, sources=sources)
                del lines[:end]
                rows, starts, passed, due = [], [0], parser.line_num, len(lines)
    except csv.Error as error:
        problem = f"a quote in this row is not closed, or not doubled within its cell ({error})."
        cure = " If this file's quotes are plain text, add --format tsv." * (delimiter == "\t")
        raise file.error(passed + 1 + starts[-1], problem + cure) from None
