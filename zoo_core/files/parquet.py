"""Parquet."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from zoo_core.atomic import replacing
from zoo_core.errors import ZooError, require_extra
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.lines import MOST_RECORD_CHARACTERS, TOO_LONG
from zoo_core.files.output import Output, flat
from zoo_core.files.streams import seekable, unreadable
from zoo_core.files.table import DataFile, Row, Table, in_blocks, unused_name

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
            batches = map(_as_objects, reader.iter_batches(_BATCH_ROWS))
            yield from (Row(n, cells) for n, cells in enumerate(chain.from_iterable(batches), 1))

    return Table(in_blocks(rows()), {name: name for name in reader.schema_arrow.names})


def write_parquet(output: Output) -> None:
    """The columns are held in memory, as a column's type is known only after its last row."""
    source = output.source.file
    if source and source.format == "parquet" and source.is_regular:
        table = _extended(pq.read_table(seekable(source)), output)
    else:
        with output.as_grid() as (names, rows):
            table = _table(names, rows)
    with replacing(Path(output.path).expanduser()) as draft:
        pq.write_table(table, draft)


def _extended(original: Any, output: Output) -> Any:
    """The original columns never pass through Python, so they keep their exact types."""
    pairs = chain.from_iterable(output.answered)
    first = list(islice(pairs, 1))
    keys = [key for _, result in first for key in result]
    rows = ([int(row.line) - 1, *map(result.get, keys)] for row, result in chain(first, pairs))
    added = _table(["", *keys], rows)
    table = original.take(added.column(0)) if len(added) > len(original) else original
    for name, column in zip(
        output.added_names(keys, table.column_names), added.columns[1:], strict=True
    ):
        table = table.append_column(name, column)
    return table


def _table(names: list[str], rows: Iterator[list[Any]]) -> Any:
    distinct: dict[str, None] = {}
    for name in names:
        distinct[unused_name(name, distinct)] = None
    parts = [pa.table({name: [] for name in distinct})]
    try:
        while block := list(islice(rows, 64 * _BATCH_ROWS)):
            parts.append(pa.table([*map(_column, zip(*block, strict=True))], [*distinct]))
        return pa.concat_tables(parts, promote_options="permissive")
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise ZooError(f"A column does not fit Parquet ({error}). Write a .jsonl.") from error


def _column(values: tuple[Any, ...]) -> Any:
    return pa.array([each if isinstance(each, bool) else flat(each) for each in values])


def _as_objects(batch: Any) -> list[dict[str, Any]]:
    """Python's own times stop at microseconds, so finer ones are read as text."""
    columns = [c.cast(pa.string()) if getattr(c.type, "unit", "") == "ns" else c for c in batch]
    rows: list[dict[str, Any]] = pa.record_batch(columns, batch.schema.names).to_pylist()
    return rows
