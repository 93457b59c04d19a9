"""Finds the header among a grid's first rows, and names the cells under it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from zoo_core.errors import ZooError
from zoo_core.files.blocks import Block, is_blank
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.table import DataFile, Table

HEADER_WITHIN_ROWS = 20


def as_names(rows: Iterable[list[Any]]) -> list[list[str]]:
    """The rows that could be the header, as text."""
    head = islice(rows, HEADER_WITHIN_ROWS)
    return [["" if cell is None else str(cell) for cell in row] for row in head] or [[]]


def header_row(rows: list[list[str]], finder: ColumnFinder) -> int:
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


def with_header(
    file: DataFile, finder: ColumnFinder, blocks: Iterator[Block], delimiter: str | None = None
) -> Table:
    head = next(blocks, Block())
    names = as_names(head.rows)
    at = header_row(names, finder)
    if is_blank(names[at]):
        if all(is_blank(cells) for block in chain([head], blocks) for cells in block.rows):
            return Table(iter([]))
        raise ZooError(f"{file} has no header in its first rows. Delete the empty ones above it.")
    width = len(names[at])

    def fitted(line: int | str, cells: list[Any]) -> list[Any]:
        if any(cells[width:]):
            cure = f"Quote any cell that holds {delimiter!r}" if delimiter else "Name every column"
            problem = f"this row has {len(cells)} cells and the header has {width}"
            raise file.error(line, f"{problem}. {cure}.")
        return cells[:width] + [""] * (width - len(cells))

    def squared(block: Block) -> Block:
        if all(fits := [len(cells) == width for cells in block.rows]):
            return block
        sources = [each if fit else "" for each, fit in zip(block.sources, fits, strict=False)]
        return Block(block.lines, [*map(fitted, block.lines, block.rows)], sources=sources)

    body = map(squared, chain([head.sliced(at + 1)], blocks))
    return Table(body, names[at], head.rows[:at], "".join(head.sources[: at + 1]), delimiter)
