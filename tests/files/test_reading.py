import bz2
import csv
import gzip
import io
import json
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zoo_core import Column, DataFile, ZooError
from zoo_core.files import TEXT, lines, read_records

LABELLED = (TEXT, Column("label"))
CLEAN = [("one, two", "x"), ("café", "007")]
CSV = 'text,label\n"one, two",x\ncafé,007\n'
JSONL = '{"text": "one, two", "label": "x"}\n{"text": "café", "label": "007"}\n'


def read(path, content, columns=LABELLED, **options):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_records(DataFile(path, **options), columns, lambda cells: tuple(cells.values()))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.csv", CSV),
        ("d.jsonl", JSONL),
        ("d.tsv", "text\tlabel\none, two\tx\ncafé\t007\n"),
        ("D.CSV.GZ", gzip.compress(CSV.encode(), mtime=0)),
        ("d.csv.bz2", bz2.compress(CSV.encode())),
        ("d.jsonl.xz", lzma.compress(JSONL.encode())),
        ("bom.csv", CSV.encode("utf-8-sig")),
        ("excel.csv", CSV.replace("\n", "\r\n").encode("utf-16")),
        ("mac.csv", CSV.replace("\n", "\r")),
        ("semicolons.csv", "text;label\none, two;x\ncafé;007"),
        ("headers.csv", CSV.replace("text,label", " Review ,LABEL")),
        ("titled.csv", "Our reviews, 2026\n\n" + CSV + ",\n\n"),
        ("spaced.jsonl", JSONL.replace("\n", "\r\n\r\n")),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 16 else "",
)
def test_ordinary_files_read_like_a_clean_one(tmp_path, name, content):
    assert read(tmp_path / name, content) == CLEAN


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (",text,kind\n0,one,post\n1,two,comment\n", ["one", "two"]),
        ("text\none\ncomment; two\n", ["one", "comment; two"]),
        ("Report\nid,text\n1,one\n", ["one"]),
    ],
)
def test_a_data_row_is_never_taken_for_the_header(tmp_path, content, texts):
    assert read(tmp_path / "d.csv", content, [TEXT]) == [(text,) for text in texts]
    with pytest.raises(ZooError, match="only 'id', 'utterance', 'kind'"):
        read(tmp_path / "d.csv", "id,utterance,kind\n1,one,text\n2,two,call\n", [TEXT])


@pytest.mark.parametrize("texts", [['"Hello" she said', "b"], ['"Hello', 'she said"']])
def test_tabs_with_loose_quotes_are_refused_until_the_format_is_named(tmp_path, texts):
    content = "label\ttext\n" + "".join(f"x\t{text}\n" for text in texts)
    with pytest.raises(ZooError, match=r"line 2.*--format tsv"):
        read(tmp_path / "d.tsv", content)
    assert read(tmp_path / "d.tsv", content, format="tsv") == [(text, "x") for text in texts]


def test_a_compressed_file_comes_in_blocks_as_large_as_a_plain_one(tmp_path):
    (path := tmp_path / "d.txt.gz").write_bytes(gzip.compress(b"a line of text\n" * 20_000))
    assert [len(block) for block in lines.read_lines(DataFile(path))] == [20_000]


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_a_header_may_arrive_later_than_its_title(tmp_path, monkeypatch, format):
    monkeypatch.setattr(lines, "CHUNK_BYTES", 4)
    content = "Survey\n\ntext\tlabel\none, two\tx\ncafé\t007"
    assert read(tmp_path / "d", content, format=format) == CLEAN


def test_only_real_line_breaks_split_text(tmp_path):
    content = "a\u2028b\x0cc\x85d\r\nNA\n"
    assert read(tmp_path / "d.txt", content, [TEXT]) == [("a\u2028b\x0cc\x85d",), ("NA",)]


def test_another_encoding_is_named_not_guessed(tmp_path):
    with pytest.raises(ZooError, match=r"line 3.*--encoding"):
        read(tmp_path / "d.csv", CSV.encode("cp1252"))
    for name in ("windows-1252", "latin-1"):
        assert read(tmp_path / "d.csv", CSV.encode("cp1252"), encoding=name) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.csv", "", "no records"),
        ("d.csv", "text,label\n", "no records"),
        ("d.csv", "\n,\n", "no records"),
        ("d.csv", "\n" * 20 + CSV, "no header in its first rows"),
        ("d.csv", 'text,label\n"two\nlines",x\na,b,c\n', "line 4: this row has 3 cells"),
        ("d.csv", 'text,label\na,x\n"open,x\nb,y\n', "line 3: a quote"),
        ("d.csv", "text,label\none, two,x\n", "line 2: this row has 3 cells"),
        ("d.csv", "a,b\n1,2\n", "only 'a', 'b'.*--column NAME"),
        ("d.csv", "review,comment,label\n1,2,3\n", "'review' or 'comment'"),
        ("d.csv", "text,text,label\n1,2,3\n", "several columns"),
        ("d.jsonl", JSONL + "{oops\n", "line 3: this is not JSON"),
        ("d.jsonl", JSONL + '{"text": "a"}\n', "line 3: there is no column 'label'"),
        ("d.jsonl", '{"text": [], "label": "x"}', "must be text"),
        ("d.jsonl", "[" * 100_000, "nested too deeply"),
        ("d.txt", "no labels\n", "--format"),
        ("d.csv", b"PK\x03\x04\x00\x00", "binary"),
        ("d.csv", b"\x89PNG\r\n\x1a\n\x00\x00", "binary"),
        ("d.csv", CSV.encode("utf-16-le"), "--encoding utf-16-le"),
        ("d.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:-12], "Cannot read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_cause(tmp_path, name, content, message):
    with pytest.raises(ZooError, match=message):
        read(tmp_path / name, content)


def test_a_record_past_the_limit_is_refused_even_when_compressed(tmp_path):
    endless = gzip.compress(b"a" * 1_000_000) * 100_000
    with pytest.raises(ZooError, match="at most 32,000,000 characters"):
        read(tmp_path / "d.txt.gz", endless[:20_000_000], [TEXT])


def test_a_line_just_past_the_limit_is_not_blamed_on_a_quote(tmp_path):
    with pytest.raises(ZooError, match="line 2: a record may hold at most"):
        read(tmp_path / "d.csv", "text\n" + "a" * 32_000_001 + "\n", [TEXT])


@pytest.mark.parametrize("repeated", [b"a\n", b'a\n","'])
def test_a_row_that_never_ends_is_refused(tmp_path, repeated):
    endless = gzip.compress(b'text\n"') + gzip.compress(repeated * 100_000) * 10_000
    with pytest.raises(ZooError, match=r"line 2: a quote.*32,000,000 characters"):
        read(tmp_path / "d.csv.gz", endless, [TEXT])


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0")).filter(str.strip)


@given(st.lists(st.tuples(texts, texts), min_size=1), st.integers(1, 64))
def test_any_text_survives_wherever_the_chunks_fall(tmp_path_factory, rows, chunk_bytes):
    folder = tmp_path_factory.getbasetemp()
    table = io.StringIO()
    csv.writer(table).writerows([("text", "label"), *rows])
    objects = [json.dumps({"text": t, "label": x}, ensure_ascii=False) for t, x in rows]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "CHUNK_BYTES", chunk_bytes)
        assert read(folder / "any.csv", table.getvalue()) == rows
        assert read(folder / "any.jsonl", "\n".join(objects)) == rows
