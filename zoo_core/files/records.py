"""Reads a task's records, for training and for scoring."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from zoo_core.errors import ZooError
from zoo_core.files.blocks import is_blank
from zoo_core.files.columns import Column, ColumnFinder
from zoo_core.files.formats import read_table
from zoo_core.files.table import DataFile

Record = TypeVar("Record")
OneFile = str | os.PathLike[str] | DataFile
Data = OneFile | Iterable[OneFile]


def data_files(data: Data) -> list[DataFile]:
    several = [data] if isinstance(data, str | os.PathLike | DataFile) else list(data)
    if not several:
        raise ZooError("No data file was given.")
    return [each if isinstance(each, DataFile) else DataFile(each) for each in several]


def read_records(
    data: Data, columns: Sequence[Column], record: Callable[[Mapping[str, Any]], Record]
) -> list[Record]:
    """A record for every row of every file. Only a wholly empty row is passed over."""
    records: list[Record] = []
    for file in data_files(data):
        finder = ColumnFinder(columns, file.columns)
        before = len(records)
        table = read_table(file, finder)
        for block in table.blocks:
            for line, cells in zip(block.lines, block.rows, strict=True):
                if is_blank(cells):
                    continue
                try:
                    records.append(record(finder.pick(cells)))
                except ValueError as error:
                    raise (table.file or file).error(line, error) from None
        if len(records) == before:
            raise ZooError(f"{file} holds no records.")
    return records
