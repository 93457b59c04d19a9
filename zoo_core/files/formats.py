"""The file formats, ours and those of plugins. A format's code is imported when it is used."""

import os
from dataclasses import dataclass, replace
from pkgutil import resolve_name

from zoo_core import plugins
from zoo_core.errors import ZooError, unknown
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.output import Output
from zoo_core.files.table import DataFile, Table, suffixes


@dataclass(frozen=True)
class Format:
    #: As `module:function`. It takes a `DataFile` and a `ColumnFinder`, and returns a `Table`.
    reader: str
    suffixes: tuple[str, ...] = ()
    #: For a format that can hold results beside their rows. It takes an `Output`.
    writer: str | None = None


def _ours(module: str, name: str, *suffixes: str) -> Format:
    prefix = f"zoo_core.files.{module}"
    return Format(f"{prefix}:read_{name}", suffixes, f"{prefix}:write_{name}" if suffixes else None)


_BUILT_IN = {
    "text": _ours("plain", "text"),
    "paragraphs": _ours("plain", "paragraphs"),
    "fasttext": _ours("plain", "fasttext"),
    "folder": _ours("plain", "folder"),
    "csv": _ours("delimited", "csv", ".csv", ".tsv"),
    "tsv": _ours("delimited", "unquoted_tabs"),
    "jsonl": _ours("objects", "json_lines", ".jsonl", ".ndjson"),
    "json": _ours("objects", "json", ".json"),
    "xlsx": _ours("excel", "xlsx", ".xlsx"),
    "parquet": _ours("parquet", "parquet", ".parquet"),
}
_TO_CONVERT = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")


def formats() -> dict[str, Format]:
    claims = plugins.installed().claims("zoo_formats")
    offered = {name: plugins.sole("format", name, claims[name]).value for name in claims}
    return _BUILT_IN | {name: Format(**each) for name, each in offered.items()}


def format_by_suffix(path: str | os.PathLike[str]) -> str | None:
    suffix, _ = suffixes(path)
    if suffix in _TO_CONVERT:
        raise ZooError(f"{suffix} is not a format that the zoo knows. Use .xlsx or .csv.")
    return next((name for name, each in formats().items() if suffix in each.suffixes), None)


def read_table(file: DataFile, finder: ColumnFinder, otherwise: str = "text") -> Table:
    is_folder = file.location.is_dir() and suffixes(file.path)[0] != ".parquet"
    name = file.format or ("folder" if is_folder else format_by_suffix(file.path) or otherwise)
    if name not in formats():
        raise unknown("format", name, formats())
    if file.sheet and name != "xlsx":
        raise ZooError(f"{file} is no workbook, so it has no sheets. Leave out --sheet.")
    file = replace(file, format=name)
    table: Table = resolve_name(formats()[name].reader)(file, finder)
    if table.header:
        try:
            finder.settle(table.header)
        except ValueError as error:
            hint = " A table's file ends in .csv or .jsonl, or needs --format." * (name == "text")
            raise file.error(len(table.preamble) + 1, f"{error}{hint}") from None
    return replace(table, file=table.file or file)


def is_table(path: str) -> bool:
    return bool((name := format_by_suffix(path)) and formats()[name].writer)


def write_table(output: Output) -> None:
    resolve_name(formats()[format_by_suffix(output.path) or ""].writer or "")(output)
