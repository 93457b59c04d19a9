"""Parquet."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from zoo_core.atomic import replacing
from zoo_core.errors import ZooError, require_extra
from zoo_core.files.blocks import Row, in_blocks
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.lines import MOST_RECORD_CHARACTERS, TOO_LONG
from zoo_core.files.output import Grid, Output, distinct, flat
from zoo_core.files.streams import seekable, unreadable
from zoo_core.files.table import DataFile, Table

require_extra("tables", "A Parquet file")

import pyarrow as pa  # noqa: E402
import pyarrow.parquet as pq  # noqa: E402

_BATCH_ROWS = 1024


def read_parquet(file: DataFile, finder: ColumnFinder) -> Table:
    with unreadable(file, "a Parquet file"):
        reader = pq.ParquetFile(seekable(file))
    for group in map(reader.metadata.row_group, range(reader.num_row_groups)):
        if group.total_byte_size > MOST_RECORD_CHARACTERS * max(group.num_rows, 1) * 4:
            raise file.error("a row", TOO_LONG)

    def rows() -> Iterator[Row]:
        with unreadable(file, "a Parquet file"):
            batches = map(_as_rows, reader.iter_batches(_BATCH_ROWS))
            yield from map(Row, count(1), chain.from_iterable(batches))

    return Table(in_blocks(rows()), reader.schema_arrow.names)


def write_parquet(output: Output) -> None:
    """The columns are held in memory, as a column's type is known only after its last row."""
    source = output.source.file
    with output.as_grid() as (header, names, grids):
        if source and source.format == "parquet" and source.is_regular:
            table = _extended(pq.read_table(seekable(source)), names, grids)
        else:
            parts = ([*zip(*block.rows, strict=True), *added] for block, added in grids)
            table = _table([*header, *names], parts)
    with replacing(Path(output.path).expanduser()) as draft:
        pq.write_table(table, draft)


def _extended(original: Any, names: list[str], grids: Iterator[Grid]) -> Any:
    """The original columns never pass through Python, so they keep their exact types."""
    parts = ([[int(line) - 1 for line in block.lines], *added] for block, added in grids)
    places, *columns = _table(["", *names], parts).columns
    table = original.take(places) if len(places) > len(original) else original
    for name, column in zip(names, columns, strict=True):
        table = table.append_column(name, column)
    return table


def _table(names: list[str], parts: Iterator[list[Any]]) -> Any:
    names = distinct(names)
    tables = [pa.table({name: [] for name in names})]
    try:
        tables += [pa.table([*map(_column, columns)], names) for columns in parts]
        return pa.concat_tables(tables, promote_options="permissive")
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise ZooError(f"A column does not fit Parquet ({error}). Write a .jsonl.") from error


def _column(values: Sequence[Any]) -> Any:
    return pa.array([each if isinstance(each, bool) else flat(each) for each in values])


def _as_rows(batch: Any) -> Iterator[tuple[Any, ...]]:
    """Python's own times stop at microseconds, so finer ones are read as text."""
    columns = [c.cast(pa.string()) if getattr(c.type, "unit", "") == "ns" else c for c in batch]
    return zip(*(column.to_pylist() for column in columns), strict=True)
