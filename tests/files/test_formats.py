"""The formats beyond lines and CSV, and what each keeps on the way from input to output."""

import csv
import datetime
import gzip
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart
from openpyxl.styles import Font
from support import error_of, zoo

from zoo_core import Column, DataFile, ZooError
from zoo_core.files import TEXT, excel, read_records
from zoo_core.files.blocks import Block
from zoo_core.files.formats import write_table
from zoo_core.files.output import Output
from zoo_core.files.table import Table

CLEAN = [("one, two", "x"), ("NA", "007")]
OBJECTS = [{"text": text, "label": label} for text, label in CLEAN]


def read(path, **options):
    columns = (TEXT, Column("label"))
    return read_records(DataFile(path, **options), columns, lambda cells: tuple(cells.values()))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("array.json", json.dumps(OBJECTS, indent=2)),
        ("wrapped.json", json.dumps({"version": 1, "data": OBJECTS})),
        ("lines.json", "\n".join(map(json.dumps, OBJECTS))),
        ("fasttext.txt", "__label__x one, two\n\n__label__007 NA\n"),
        ("fasttext.train", "one, two\t__label__x\r\n__label__007 , NA"),
    ],
)
def test_text_formats(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read(tmp_path / name) == CLEAN


def test_a_folder_for_each_label(tmp_path, caplog):
    files = {"x/1.txt": "one, two\r\n", "x/.DS_Store": "\0", "y/a/2.txt": "a\r\nb", "README": ""}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    assert read(tmp_path) == [("one, two", "x"), ("a\nb", "y")]
    assert "README" in caplog.text
    with pytest.raises(ZooError, match="no folder for each label"):
        read(tmp_path / "x")


def test_the_sheet_with_the_columns_is_read_and_a_tie_is_not_guessed(tmp_path):
    rows = [["Our survey"], [], [" Text", "LABEL "], CLEAN[0], [None, None], CLEAN[1]]
    assert read(workbook(tmp_path / "a.xlsx", Notes=[["hello"]], Data=rows)) == CLEAN
    both = workbook(tmp_path / "b.xlsx", May=rows, June=[["text", "label"], ["a", 1.0]])
    with pytest.raises(ZooError, match=r"'May', 'June'.*--sheet"):
        read(both)
    assert read(both, sheet="June") == [("a", "1")]


def test_parquet_plain_or_compressed(tmp_path):
    pq.write_table(pa.Table.from_pylist(OBJECTS), tmp_path / "d.parquet")
    (tmp_path / "d.parquet.gz").write_bytes(gzip.compress((tmp_path / "d.parquet").read_bytes()))
    assert read(tmp_path / "d.parquet") == read(tmp_path / "d.parquet.gz") == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.xlsx", "text,label", "not an xlsx workbook"),
        ("d.xlsx", "", "not an xlsx workbook"),
        ("d.parquet", "PAR1", "not a Parquet file"),
        ("d.xls", "", "Use .xlsx or .csv"),
        ("d.json", "", "no records"),
        ("d.json", '[{"text": "a", "label": "x"},\n{"text" "b"}]', "line 2: this is not JSON"),
        ("d.json", '[{"text": "a", "label": "x"}, {"text": "b"}]', "record 2: there is no column"),
        ("d.json", "[" * 101 + "]" * 101, "past 100 levels"),
        ("d.txt", "__label__a x\nno label\n", "line 2: a line needs one __label__"),
        ("d.txt", "__label__a __label__b x\n", "this has 2"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_names_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ZooError, match=message):
        read(tmp_path / name)


def test_a_workbook_that_unpacks_past_the_limit_is_not_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MOST_UNPACKED_BYTES", 100_000)
    with zipfile.ZipFile(workbook(tmp_path / "d.xlsx", A=[]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/large.xml", " " * 100_000)
    with pytest.raises(ZooError, match="unpacks to over"):
        read(tmp_path / "d.xlsx")


def test_a_workbook_gains_columns_and_keeps_all_else(tmp_path):
    day = datetime.datetime(2026, 5, 1)
    rows = [["Report"], ["text", "day", "sum"], ["=x", day, "=1+1"], [], ["in oslo", None, 2.5]]
    path = workbook(tmp_path / "d.xlsx", Data=rows, Notes=[["keep me"]])
    book = openpyxl.load_workbook(path)
    book["Data"]["A3"].data_type, book["Data"]["A2"].font = "s", Font(bold=True)
    book.save(path)
    assert zoo("run", "truecase", "-i", path, "-o", path).exit_code == 0
    book = openpyxl.load_workbook(path)
    assert [list(row) for row in book["Data"].values][1:] == [
        ["text", "day", "sum", "truecase_text"],
        ["=x", day, "=1+1", "=X"],
        [None] * 4,
        ["in oslo", None, 2.5, "In Oslo"],
    ]
    assert [cell.data_type for cell in book["Data"][3]] == ["s", "d", "f", "s"]
    assert book["Data"]["A2"].font.bold and book["Notes"]["A1"].value == "keep me"

    book["Notes"].add_chart(BarChart())
    book.save(path)
    assert "charts" in error_of(zoo("run", "truecase", "-i", path, "-o", path))


def test_text_too_long_for_a_cell_is_refused_and_not_cut(tmp_path):
    assert "32,767" in error_of(zoo("run", "truecase", "a " * 20_000, "-o", tmp_path / "o.xlsx"))
    assert not list(tmp_path.iterdir())


def test_parquet_keeps_its_types(toy_model, tmp_path):
    columns = {"text": [None, "aaaa"], "at": pa.array([1, 2], pa.timestamp("ns"))}
    original = pa.table(columns | {"Label": pa.array([1, None], pa.int8()), "tags": [["x"], []]})
    pq.write_table(original, path := tmp_path / "d.parquet")
    assert zoo("run", toy_model, "-i", path, "-o", path).exit_code == 0
    scored = pq.read_table(path)
    assert scored.select(original.column_names).equals(original)
    assert scored["toy_label"].to_pylist() == [None, "a"]


def test_objects_with_different_keys_become_one_table(toy_model, tmp_path):
    rows = [{"text": "aaaa"}, {"text": ""}, {"id": [1], "text": "bbbb", "label": "=mine"}]
    (tmp_path / "d.json").write_text(json.dumps(rows))
    for name in ("o.csv", "o.json"):
        zoo("run", toy_model, "-i", tmp_path / "d.json", "-o", tmp_path / name, "--digits", 0)
    assert list(csv.reader((tmp_path / "o.csv").open())) == [
        ["text", "id", "label", "toy_label", "score"],
        ["aaaa", "", "", "a", "1.0"],
        [""] * 5,
        ["bbbb", "[1]", "'=mine", "b", "1.0"],
    ]
    last = json.loads((tmp_path / "o.json").read_text())[-1]
    assert last == rows[-1] | {"toy_label": "b", "score": 1}


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0")).filter(str.strip)


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "jsonl.xz", "json", "xlsx", "parquet"])
@settings(max_examples=25)
@given(rows=st.lists(st.tuples(texts, texts | st.sampled_from(["=1", "#N/A", "007"])), min_size=1))
def test_any_text_that_is_written_reads_back(tmp_path_factory, suffix, rows):
    if "tsv" in suffix:  # a cell with both a tab and a line break is taken for a loose quote
        rows = [tuple(cell.replace("\t", " ") for cell in row) for row in rows]
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    answered = [(Block([1], [[text]]), [{"label": label}]) for text, label in rows]
    write_table(Output(str(path), Table(iter([]), ["text"]), answered, "task", raw=True))
    assert read(path) == rows
