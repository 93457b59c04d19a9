"""One way to read and write data files, for every task and command."""

from zoo_core.files.columns import TEXT, Column
from zoo_core.files.records import Data, data_files, read_records
from zoo_core.files.table import DataFile

__all__ = ["TEXT", "Column", "Data", "DataFile", "data_files", "read_records"]
