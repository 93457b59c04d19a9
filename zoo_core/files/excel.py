"""Excel workbooks."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from zoo_core.atomic import replacing
from zoo_core.errors import ZooError, require_extra
from zoo_core.files.blocks import Row, in_blocks
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.header import as_names, header_row, with_header
from zoo_core.files.output import Grid, Output, flat, keys_of
from zoo_core.files.streams import seekable, unreadable
from zoo_core.files.table import DataFile, Table

require_extra("tables", "An xlsx file")

import openpyxl  # noqa: E402
from openpyxl.cell import WriteOnlyCell  # noqa: E402
from openpyxl.utils.escape import unescape  # noqa: E402

MOST_UNPACKED_BYTES = 500_000_000
#: Excel's own limits.
MOST_ROWS, MOST_CELL_CHARACTERS = 1_048_576, 32_767
#: What XML cannot hold is written as `_x001B_`, and so text that looks like that is escaped too.
_TO_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
#: Parts of a workbook that openpyxl would drop or simplify.
_FRAGILE = ("xl/drawings/drawing", "xl/pivot", "xl/slicers", "xl/threadedComments", "xl/ctrlProps")


def read_xlsx(file: DataFile, finder: ColumnFinder) -> Table:
    sheet = _chosen_sheet(file, _workbook(file, read_only=True, data_only=True), finder)
    file = replace(file, sheet=sheet.title)
    rows = in_blocks(map(Row, count(1), _values(file, sheet)))
    return replace(with_header(file, finder, rows), file=file, for_excel=True)


def write_xlsx(output: Output) -> None:
    source = output.source.file
    is_workbook = source and source.format == "xlsx" and source.is_regular
    workbook = _extended(source, output) if source and is_workbook else _new(output)
    with replacing(Path(output.path).expanduser()) as draft:
        workbook.save(draft)


def _new(output: Output) -> Any:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet(output.prefix[:31])
    try:
        with output.as_grid() as (header, names, grids):
            top = [*output.source.preamble, [*header, *names]]
            for number, row in enumerate(chain(top, _joined(grids)), 1):
                if number > MOST_ROWS:
                    raise ZooError(f"A sheet holds at most {MOST_ROWS:,} rows. Write a .csv.")
                sheet.append([_filled(WriteOnlyCell(sheet), value, number) for value in row])
    except BaseException:
        sheet.close()
        raise
    return workbook


def _joined(grids: Iterator[Grid]) -> Iterator[list[Any]]:
    for block, added in grids:
        yield from ([*own, *new] for own, *new in zip(block.rows, *added, strict=True))


def _extended(source: DataFile, output: Output) -> Any:
    """The same workbook with more columns, so that its formulas, styles and other sheets stay."""
    with zipfile.ZipFile(source.location) as archive:
        is_fragile = any(name.startswith(_FRAGILE) for name in archive.namelist())
    if is_fragile and source.is_at(output.path):
        raise ZooError(
            f"{source} has charts, pictures or pivot tables, which a rewrite could lose. "
            "Name another output."
        )
    workbook = _workbook(source, rich_text=True)
    sheet = workbook[source.sheet]
    first_free = sheet.max_column + 1
    results: dict[Any, dict[str, Any]] = {}
    for block, answers in output.answered:
        for line, result in zip(block.lines, answers, strict=True):
            earlier = results.get(line)  # several results for one row share its cells
            results[line] = {k: f"{earlier[k]}\n{v}" if earlier else v for k, v in result.items()}
    keys = keys_of(results.values())
    names = output.added_names(keys, output.source.header or ())
    results[len(output.source.preamble) + 1] = dict(zip(keys, names, strict=True))
    for number, result in results.items():
        for column, key in enumerate(keys, first_free):
            _filled(sheet.cell(number, column), result.get(key), number)
    return workbook


def _filled(cell: Any, value: Any, row: int) -> Any:
    is_native = isinstance(value, int | float | datetime.date | datetime.time | None)
    # Excel has no time zones, and rounds a number of more than 15 digits.
    if is_native and not getattr(value, "tzinfo", None) and not _is_long_number(value):
        cell.value = value
        return cell
    text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(flat(value)))
    if len(text) > MOST_CELL_CHARACTERS:
        raise ZooError(
            f"Row {row} has a text of {len(text):,} characters, and an xlsx cell holds "
            f"{MOST_CELL_CHARACTERS:,}. Write a .csv or .jsonl."
        )
    cell.value = text
    cell.data_type = "s"  # or `=1+1` would be a formula, and `#N/A` an error
    return cell


def _is_long_number(value: Any) -> bool:
    return isinstance(value, int) and abs(value) >= 10**15


def _workbook(file: DataFile, **options: bool) -> Any:
    stream = seekable(file)
    with unreadable(file, "an xlsx workbook"), warnings.catch_warnings(action="ignore"):
        if sum(each.file_size for each in zipfile.ZipFile(stream).infolist()) > MOST_UNPACKED_BYTES:
            raise ZooError(f"{file} unpacks to over {MOST_UNPACKED_BYTES:,} bytes. Save it as CSV.")
        return openpyxl.load_workbook(stream, **options)


def _chosen_sheet(file: DataFile, workbook: Any, finder: ColumnFinder) -> Any:
    """The sheet that was named, or else the only one with the columns that the task wants."""
    sheets = {each.title: each for each in workbook.worksheets}
    if file.sheet:
        if file.sheet not in sheets:
            raise ZooError(f"{file} has no sheet {file.sheet!r}, only {_listed(sheets)}.")
        return sheets[file.sheet]

    def fit(title: str) -> tuple[int, bool]:
        rows = as_names(_values(file, sheets[title]))
        return finder.recognized(rows[header_row(rows, finder)]), any(map(any, rows))

    fits = {title: fit(title) for title in sheets if sheets[title].sheet_state == "visible"}
    best = [title for title in fits if fits[title] == max(fits.values())]
    if not best or (len(best) > 1 and fits[best[0]][1]):
        raise ZooError(f"{file} has the sheets {_listed(sheets)}. Choose one with --sheet NAME.")
    return sheets[best[0]]


def _values(file: DataFile, sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # some programs declare the wrong ones, and rows would be lost
    with unreadable(file, "an xlsx workbook"):
        for row in islice(sheet.iter_rows(values_only=True), MOST_ROWS):
            yield [unescape(each) if isinstance(each, str) else each for each in row]


def _listed(sheets: dict[str, Any]) -> str:
    return ", ".join(map(repr, sheets))
