"""Runs a model from a file or a pipe to another, a block at a time."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, starmap
from typing import Any

from zoo_core.errors import ZooError
from zoo_core.files import DataFile
from zoo_core.files.blocks import Block, is_blank
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.formats import is_table, read_table, write_table
from zoo_core.files.output import Answered, Output, Result, json_lines, write_text
from zoo_core.files.table import STANDARD_STREAM, Table
from zoo_core.pipeline import Pipeline
from zoo_core.terminal import Counter
from zoo_core.threads import overlapped

#: A slow model gets fewer rows at a time, so that progress shows and the cores finish together.
BLOCK_EFFORT = 1 << 13


@dataclass(frozen=True)
class Destination:
    path: str
    as_json: bool = False
    raw: bool = False


def answer_file(
    model: Pipeline, options: Any, source: DataFile | Sequence[str], to: Destination
) -> None:
    task = model.task
    column = replace(task.columns[0], required=True, unless=None)
    if isinstance(source, DataFile):
        file, finder = source, ColumnFinder([column], source.columns)
        table = read_table(file, finder, task.text_format(options))
    else:
        file, finder = DataFile("the arguments"), ColumnFinder([column], {})
        table = Table(iter([Block(range(1, len(source) + 1), [*zip(source)])]), [column.name])
        finder.settle([column.name])
    as_table = is_table(to.path) and not to.as_json
    has_columns = table.header is None or table.delimiter or [*table.header] != [column.name]
    if has_columns and not as_table and file.is_at(to.path):
        raise ZooError(f"Bare results would replace the columns of {file}. Name another output.")
    # In a grid, an empty row is spacing and not a record.
    skips_blanks = not as_table and len(table.header or ()) > 1
    usual_rows = -(-BLOCK_EFFORT // task.effort(options))

    def texts_of(block: Block) -> Iterator[str]:
        for line, cells in zip(block.lines, block.rows, strict=True):
            try:
                yield finder.text(cells)
            except ValueError as error:
                if not is_blank(cells):
                    raise file.error(line, error) from None
                yield ""

    def read() -> Iterator[tuple[Block, list[str]]]:
        is_empty = True
        for block in table.blocks:
            if skips_blanks:
                block = block.repeated([not is_blank(cells) for cells in block.rows])
            if block.rows:
                is_empty = False
                yield from ((each, [*texts_of(each)]) for each in block.divided(usual_rows))
        if is_empty and file.path != STANDARD_STREAM:  # an empty pipe is no mistake
            raise ZooError(f"{file} holds no records.")

    def answer(block_and_texts: tuple[Block, list[str]]) -> tuple[Block, list[str], list[Any]]:
        block, texts = block_and_texts
        results = [*map(task.results, model.predict(texts, options))]
        progress.add(len(texts))
        return block, texts, results

    def as_cells(block: Block, texts: list[str], results: list[Any]) -> Answered:
        cells, counts = list[Result](), []
        for text, parts in zip(texts, results, strict=True):
            if parts and (text.strip() or not isinstance(source, DataFile)):
                cells += map(task.to_json, parts)
                counts.append(len(parts))
            else:
                cells.append(dict.fromkeys(task.to_json(parts[0]) if parts else ()))
                counts.append(1)
        return block.repeated(counts), cells

    def as_lines(block: Block, _: list[str], results: list[Any]) -> str:
        parts = chain.from_iterable(results)
        if to.as_json:
            return json_lines(map(task.to_json, parts))
        return block.repeated([*map(len, results)]).framed(map(task.to_text, parts))

    is_watched = to.path == STANDARD_STREAM and sys.stdout.isatty()
    # A pipe may be waiting for its answer, so only a file is read ahead.
    answered = overlapped(answer, read()) if file.is_regular else (answer(each) for each in read())
    with closing(Counter(quiet=is_watched)) as progress, closing(answered):
        if as_table:
            cells = starmap(as_cells, answered)
            write_table(Output(to.path, table, cells, model.config.task, to.raw))
        else:
            write_text(to.path, starmap(as_lines, answered))
