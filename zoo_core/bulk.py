"""Runs a model from a file or a pipe to another, a block at a time."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from zoo_core.errors import ZooError
from zoo_core.files import DataFile
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.formats import is_table, read_table, write_table
from zoo_core.files.output import Cells, Output, json_lines, write_text
from zoo_core.files.records import is_blank
from zoo_core.files.table import STANDARD_STREAM, Row, Table
from zoo_core.pipeline import Pipeline
from zoo_core.terminal import Counter
from zoo_core.threads import overlapped

#: A row with its text and its answer.
Answered = list[tuple[Row, str, Any]]


@dataclass(frozen=True)
class Destination:
    path: str
    as_json: bool = False
    raw: bool = False


def answer_file(
    model: Pipeline, options: Any, source: DataFile | Sequence[str], to: Destination
) -> None:
    task = model.task
    column = replace(task.columns[0], unless=None)
    if isinstance(source, DataFile):
        file, finder = source, ColumnFinder([column], source.columns)
        table = read_table(file, finder, task.text_format(options))
    else:
        file, finder = DataFile("the arguments"), ColumnFinder([column], {})
        rows = [Row(number, {column.name: text}) for number, text in enumerate(source, 1)]
        table = Table(iter([rows]), {column.name: column.name})
    as_table = is_table(to.path) and not to.as_json
    has_columns = table.header is None or table.delimiter or [*table.header] != [column.name]
    if has_columns and not as_table and file.is_at(to.path):
        raise ZooError(f"Bare results would replace the columns of {file}. Name another output.")
    # In a grid, an empty row is spacing and not a record.
    skips_blanks = not as_table and len(table.header or ()) > 1

    def texts_of(rows: list[Row]) -> Iterator[str]:
        for row in rows:
            try:
                yield finder.pick(row.cells)[column.name]
            except ValueError as error:
                if not is_blank(row.cells):
                    raise file.error(row.line, error) from None
                yield ""

    def read() -> Iterator[tuple[list[Row], list[str]]]:
        is_empty = True
        for rows in table.blocks:
            if rows := [r for r in rows if not is_blank(r.cells)] if skips_blanks else rows:
                is_empty = False
                yield rows, list(texts_of(rows))
        if is_empty and file.path != STANDARD_STREAM:  # an empty pipe is no mistake
            raise ZooError(f"{file} holds no records.")

    def answer(block: tuple[list[Row], list[str]]) -> Answered:
        answered = list(zip(*block, model.predict(block[1], options), strict=True))
        progress.add(len(answered))
        return answered

    def as_cells(block: Answered) -> list[tuple[Row, Cells]]:
        cells = []
        for row, text, answer in block:
            results = task.results(answer)
            if isinstance(source, DataFile) and not text.strip():
                cells.append((row, dict.fromkeys(task.to_json(results[0]) if results else ())))
            else:
                cells += [(row, task.to_json(each)) for each in results]
        return cells

    def as_lines(block: Answered) -> str:
        results = [(row, each) for row, _, answer in block for each in task.results(answer)]
        if to.as_json:
            return json_lines(task.to_json(each) for _, each in results)
        return "".join([row.restored(task.to_text(each)) for row, each in results])

    is_watched = to.path == STANDARD_STREAM and sys.stdout.isatty()
    with closing(Counter(quiet=is_watched)) as progress:
        # A pipe may be waiting for its answer, so only a file is read ahead.
        answered = overlapped(answer, read()) if file.is_regular else map(answer, read())
        if as_table:
            write_table(Output(to.path, table, map(as_cells, answered), model.config.task, to.raw))
        else:
            write_text(to.path, map(as_lines, answered))
