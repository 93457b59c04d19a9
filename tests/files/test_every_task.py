"""The ways in which people really save a table, through each shipped task."""

import csv
import functools
import io
import json
import unicodedata

import pytest
from support import error_of, zoo

import zoo_core
from zoo_core.files import read_records

ROWS = [
    ['Café "Zoë", twice', "positive"],
    ["NA", "negative"],
    ["null", "positive"],
    ["007", "negative"],
    ["Two\nlines; in One", "positive"],
    ["A\u2028B\x0cC", "negative"],
]
TASKS = ["truecase", "sentiment", "titles", "chat"]


def table(rows=ROWS, header=("text", "label"), above=(), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([*above, header, *rows])
    return text.getvalue()


VARIATIONS = {
    "mark": table().encode("utf-8-sig"),
    "utf-16": table(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "crlf": table(lineterminator="\r\n").encode(),
    "semicolons": table(delimiter=";").encode(),
    "all-quoted": table(quoting=csv.QUOTE_ALL).encode(),
    "no-final-newline": table().rstrip("\n").encode(),
    "empty-rows": table([ROWS[0], [], ["", ""], *ROWS[1:], []]).encode(),
    "title": table(above=[["Our data, 2026"], []]).encode(),
    "headers": table(header=(" TEXT", "Label ")).encode(),
    "decomposed": unicodedata.normalize("NFD", table()).encode(),
}


def results(task, path):
    flags = ["--seed", 0, "-n", 1] if task == "titles" else []
    lines = zoo("run", task, "-i", path, "--json", *flags).stdout.split("\n")[:-1]
    return [json.loads(unicodedata.normalize("NFC", line)) for line in lines]


@functools.cache
def clean_outcome(task, folder):
    (path := folder / "clean.csv").write_text(table(), "utf-8")
    return results(task, path), zoo_core.evaluate(task, path)


@pytest.mark.parametrize("variation", VARIATIONS)
@pytest.mark.parametrize("task", TASKS)
def test_a_variation_runs_and_scores_like_a_clean_file(tmp_path_factory, tmp_path, task, variation):
    answers, scores = clean_outcome(task, tmp_path_factory.getbasetemp())
    (path := tmp_path / "d.csv").write_bytes(VARIATIONS[variation])
    assert len(answers) == len(ROWS) and results(task, path) == answers
    assert zoo_core.evaluate(task, path) == scores


def test_labels_as_people_type_them(tmp_path):
    model = zoo_core.load("sentiment")
    (path := tmp_path / "d.csv").write_text(table([["a", "1"], ["b", "1.0"], ["c", " 1"]]))
    assert {each.label for each in read_records(path, model.task.columns, model.task.record)} == {
        "1"
    }
    path.write_text(table([["Superb!", "Positive "], ["Awful.", " NEGATIVE"]]))
    assert zoo_core.evaluate(model, path)["accuracy"] == 1


@pytest.mark.parametrize("task", TASKS)
def test_an_empty_cell_gets_an_empty_result(tmp_path, task):
    (path := tmp_path / "d.csv").write_text("id,text\n1,\n2,Fine\n")
    zoo("run", task, "-i", path, "-o", path, *["-n", 1] * (task == "titles"))
    header, empty, full = csv.reader(path.open(newline=""))
    assert empty == ["1"] + [""] * (len(header) - 1)
    assert full[:2] == ["2", "Fine"] and all(full)


@pytest.mark.parametrize("name", ["d.txt", "d.csv", "d.jsonl"])
def test_an_empty_file_gets_a_message_and_replaces_no_output(tmp_path, name):
    (tmp_path / name).touch()
    (output := tmp_path / "out.csv").write_text("kept")
    result = zoo("run", "sentiment", "-i", tmp_path / name, "-o", output)
    assert "holds no records" in error_of(result) and output.read_text() == "kept"
