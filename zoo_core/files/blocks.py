"""Rows, in the groups in which they are read, answered and written."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

BLOCK_ROWS, BLOCK_CHARACTERS = 1 << 15, 1 << 20

#: A value for each column of the table's header. Where there is no header, a dict.
Cells = Sequence[Any] | dict[str, Any]
#: Makes a result into plain output, with whatever stood around its text in the file.
Frame = Callable[[str], str]


@cache
def ending_in(line_break: str) -> Frame:
    return ("{}" + (line_break or "\n")).format


class Row(NamedTuple):
    #: Its number, or its place in words where a format has no lines.
    line: int | str
    cells: Cells
    frame: Frame = ending_in("\n")


class Block(NamedTuple):
    """Rows as parallel lists, since making a `Row` of each costs as much as parsing it."""

    lines: Sequence[int | str] = ()
    rows: Sequence[Any] = ()
    #: Without these, each result gets a line.
    frames: Sequence[Frame] = ()
    #: For a CSV, each row as the file spells it, or "" where that does not fit the header.
    sources: Sequence[str] = ()

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Block":
        return cls(*zip(*rows, strict=True))

    def sliced(self, start: int, end: int | None = None) -> "Block":
        return Block._make(part[start:end] for part in self)

    def divided(self, usual_rows: int) -> Iterator["Block"]:
        """Blocks of equal size, as near to the usual one as can be."""
        count = max(round(len(self.rows) / usual_rows), 1)
        for start, end in pairwise(len(self.rows) * n // count for n in range(count + 1)):
            yield self.sliced(start, end)

    def repeated(self, counts: list[int]) -> "Block":
        """Each row as often as its count says."""
        if counts.count(1) == len(counts):
            return self
        return Block._make([*chain.from_iterable(map(repeat, part, counts))] for part in self)

    def framed(self, results: Iterable[str]) -> str:
        frames = self.frames or repeat(ending_in("\n"))
        return "".join([frame(result) for frame, result in zip(frames, results, strict=False)])


def in_blocks(rows: Iterable[Row]) -> Iterator[Block]:
    """Groups of bounded size, for a format that gives its rows one by one."""
    waiting, characters = [], 0
    for row in rows:
        waiting.append(row)
        characters += sum(len(each) if isinstance(each, str) else 8 for each in values(row.cells))
        if len(waiting) >= BLOCK_ROWS or characters >= BLOCK_CHARACTERS:
            yield Block.of(waiting)
            waiting, characters = [], 0
    yield Block.of(waiting)


def values(cells: Cells) -> Sequence[Any]:
    return [*cells.values()] if isinstance(cells, dict) else cells


def is_blank(cells: Cells) -> bool:
    for cell in values(cells):
        if cell.strip() if isinstance(cell, str) else cell is not None:
            return False
    return True
