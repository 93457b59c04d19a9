"""Runs a model from a file or a pipe to another, a block at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from zoo_core.errors import ZooError
from zoo_core.files import DataFile, writers
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.readers import read_table
from zoo_core.files.records import is_blank
from zoo_core.files.table import Row, Table
from zoo_core.pipeline import Pipeline


def answer_file(
    model: Pipeline,
    options: Any,
    source: DataFile | Sequence[str],
    output: str,
    as_json: bool,
    raw: bool,
) -> None:
    task = model.task
    column = task.columns[0]
    if isinstance(source, DataFile):
        file, finder = source, ColumnFinder([column], source.columns)
        table = read_table(file, finder)
    else:
        file, finder = DataFile("the arguments"), ColumnFinder([column], {})
        rows = [Row(number, {column.name: text}) for number, text in enumerate(source, 1)]
        table = Table(iter([rows]), {column.name: column.name})
    as_table = writers.is_table(output) and not as_json
    has_columns = table.header is None or table.delimiter is not None
    if has_columns and not as_table and _is_same_file(file, output):
        raise ZooError(f"Bare results would replace the columns of {file}. Name another output.")

    def text_of(row: Row) -> str:
        try:
            return str(finder.pick(row.cells)[column.name])
        except ValueError as error:
            raise file.error(row.line, error) from None

    def answered() -> Iterator[list[tuple[Row, Any]]]:
        for rows in table.blocks:
            if not as_table and len(table.header or ()) > 1:
                rows = [row for row in rows if not is_blank(row.cells)]  # spacing, not records
            if rows:
                yield list(zip(rows, model.predict(list(map(text_of, rows)), options), strict=True))

    if as_table:
        results = ([(row.cells, task.to_json(a)) for row, a in block] for block in answered())
        writers.write_table(output, table, results, model.config.task, raw)
    elif as_json:
        objects = ((task.to_json(answer) for _, answer in block) for block in answered())
        writers.write_text(output, map(writers.json_lines, objects))
    else:
        lines = ([task.to_text(answer) + row.end for row, answer in block] for block in answered())
        writers.write_text(output, map("".join, lines))


def _is_same_file(file: DataFile, output: str) -> bool:
    paths = Path(file.path).expanduser(), Path(output).expanduser()
    return all(path.is_file() for path in paths) and paths[0].samefile(paths[1])
