"""A CSV that gains columns keeps the spelling of its own."""

import csv
import io
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import error_of, zoo

import zoo_core
from zoo_core.bulk import Destination, answer_file
from zoo_core.files import lines

load = cache(zoo_core.load)


def cased(folder, content, name="out.csv", *flags):
    (folder / "in.csv").write_bytes(content.encode())
    zoo("run", "truecase", "-i", folder / "in.csv", "-o", folder / name, *flags)
    return (folder / name).read_bytes().decode()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_quotes_titles_and_line_ends_stay(tmp_path, end):
    rows = ['"Trips"', "", '"id",size,"text"', '"007",5" disk,in oslo', '7,"","in\nrome"']
    added = ["", "", ",truecase_text", ",In Oslo", ',"In\nRome"']
    expected = "".join(row + more + end for row, more in zip(rows, added, strict=True))
    assert cased(tmp_path, end.join(rows)) == expected


def test_a_row_of_another_width_is_fitted_to_the_header(tmp_path):
    written = cased(tmp_path, "text,n\nin oslo\n\nin rome,1,,\n")
    assert written == "text,n,truecase_text\nin oslo,,In Oslo\n,,\nin rome,1,In Rome\n"


def test_cells_are_quoted_anew_under_another_delimiter_or_none(tmp_path):
    assert cased(tmp_path, 'n,text\n"a,b",1\n', "out.tsv").endswith("\na,b\t1\t1\n")
    unquoted = cased(tmp_path, 'n\ttext\n"a\t1\n', "out.tsv", "--format", "tsv")
    assert unquoted.splitlines()[1] == '"""a"\t1\t1'


def test_a_csv_of_empty_rows_holds_no_records(tmp_path):
    (path := tmp_path / "in.csv").write_text("\n\n")
    assert "no records" in error_of(zoo("run", "truecase", "-i", path, "-o", path))


def test_a_row_with_no_result_stays(tmp_path, monkeypatch):
    task = type(load("truecase").task)
    monkeypatch.setattr(task, "results", lambda _, answer: [answer] * (answer != "1"))
    monkeypatch.setattr(lines, "CHUNK_BYTES", 7)
    assert cased(tmp_path, "text\n1\n2\n") == "text,truecase_text\n1,\n2,2\n"
    assert cased(tmp_path, "text\n1\n") == "text\n1\n"


cells = st.text(st.sampled_from('a é,;"\r\n=') | st.characters(codec="utf-8", min_codepoint=1))


@given(
    rows=st.lists(st.tuples(cells, cells), min_size=1),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    chunk_bytes=st.integers(16, 64),
)
def test_any_row_is_copied_wherever_the_chunks_fall(tmp_path_factory, rows, quoting, chunk_bytes):
    def spelled(cells, quoting=csv.QUOTE_MINIMAL):
        csv.writer(text := io.StringIO(), quoting=quoting).writerow(cells)
        return text.getvalue()

    model, path = load("truecase"), tmp_path_factory.getbasetemp() / "copied.csv"
    sources = [spelled(row, quoting) for row in [("n", "text"), *rows]]
    path.write_bytes("".join(sources).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "CHUNK_BYTES", chunk_bytes)
        answer_file(
            model, model.options({}), zoo_core.DataFile(path), Destination(str(path), raw=True)
        )
    added = ["truecase_text", *(model(text) if text.strip() else "" for _, text in rows)]
    expected = [own[:-2] + spelled(["", new]) for own, new in zip(sources, added, strict=True)]
    assert path.read_bytes().decode() == "".join(expected)
