import json
import subprocess
import threading

import pytest
from support import ZOO, environment, error_of, zoo

from zoo_core import bulk


@pytest.fixture
def piped(toy_model):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*ZOO, "run", toy_model], env=environment(), bufsize=0, **pipes) as child:
        watchdog = threading.Timer(60, child.kill)
        watchdog.start()
        yield child
        watchdog.cancel()
        child.kill()


def test_texts_come_from_arguments_standard_input_or_a_file(toy_model, tmp_path):
    (tmp_path / "in.txt").write_text("aaaa\nbbbb")
    assert zoo("run", toy_model, "aaaa", "bbbb").stdout == "a\nb\n"
    assert zoo("run", toy_model, input="aaaa\nbbbb\n").stdout == "a\nb\n"
    assert zoo("run", toy_model, "-i", tmp_path / "in.txt").stdout == "a\nb\n"


def test_json_is_one_object_a_line(toy_model):
    lines = zoo("run", "--json", toy_model, "aaaa", "bbbb", "--digits", "0").stdout.splitlines()
    assert list(map(json.loads, lines)) == [{"label": "a", "score": 1}, {"label": "b", "score": 1}]


def test_a_tasks_options_become_flags(toy_model):
    assert zoo("run", toy_model, "--shout", "aaaa").stdout == "A\n"
    assert "Digits of the score" in zoo("run", toy_model, "--help").stdout
    assert "at least 0" in error_of(zoo("run", toy_model, "a", "--digits", "-1"))
    assert "--shout" in error_of(zoo("run", toy_model, "a", "--shuot"))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["a", "-i", "x"], "not both"),
        (["-i", "absent.txt"], "Cannot read absent.txt"),
        (["a", "-o", "absent/out.txt"], "absent/out.txt"),
    ],
)
def test_a_mistake_is_explained(toy_model, args, message):
    assert message in error_of(zoo("run", toy_model, *args))


def test_a_table_keeps_its_columns_and_may_replace_its_input(toy_model, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text('id;Text;label\n007;"aa;aa";mine\n')
    zoo("run", toy_model, "-i", path, "-o", path, "--digits", "0")
    assert path.read_text() == 'id;Text;label;toy_label;score\n007;"aa;aa";mine;a;1.0\n'


def test_a_table_is_never_replaced_by_bare_results(toy_model, tmp_path):
    path = tmp_path / "t.ndjson"
    path.write_text('{"id": 1, "text": "aaaa"}\n')
    assert "another output" in error_of(zoo("run", toy_model, "-i", path, "-o", path, "--json"))
    zoo("run", toy_model, "-i", path, "-o", path, "--digits", "0")
    assert json.loads(path.read_text()) == {"id": 1, "text": "aaaa", "label": "a", "score": 1}


def test_a_table_from_excel_goes_back_in_a_form_that_excel_reads(toy_model, tmp_path):
    (tmp_path / "in.tsv").write_text("né\ttext\n1\taaaa\n", "utf-16")
    zoo("run", toy_model, "-i", tmp_path / "in.tsv", "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").startswith("\ufeffné,text,label,score")


@pytest.mark.parametrize(
    ("name", "content", "flags", "row"),
    [
        ("in.csv", "n,text\n-1,=1+1\n", [], "-1,=1+1,'=1+1"),
        ("in.jsonl", '{"n": "-1", "text": "=1+1"}', [], "-1,'=1+1,'=1+1"),
        ("in.txt", "=1+1", ["--raw"], "=1+1,=1+1"),
    ],
)
def test_text_in_a_new_cell_is_no_formula(tmp_path, name, content, flags, row):
    (tmp_path / name).write_text(content)
    zoo("run", "truecase", "-i", tmp_path / name, "-o", tmp_path / "out.csv", *flags)
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == row


def test_a_failure_leaves_the_old_output_whole(toy_model, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "aaaa"}\n' * 80_000 + "{broken\n")
    (tmp_path / "out.txt").write_text("precious")
    result = zoo("run", toy_model, "-i", tmp_path / "in.jsonl", "-o", tmp_path / "out.txt")
    assert "line 80001" in error_of(result)
    assert (tmp_path / "out.txt").read_text() == "precious"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_slow_pipe_is_answered_line_by_line(piped):
    for letter in (b"a", b"b", b"a"):
        piped.stdin.write(letter + b"\n")
        assert piped.stdout.readline() == letter + b"\n"


def test_it_ends_quietly_when_its_reader_leaves(piped):
    piped.stdout.close()
    piped.stdin.write(b"aaaa\n")
    assert (piped.stderr.read(), piped.wait()) == (b"", 0)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "txt"])
def test_costly_answers_come_in_smaller_blocks_and_are_the_same(tmp_path, monkeypatch, suffix):
    source, whole, cut = (tmp_path / name for name in ("in.csv", f"a.{suffix}", f"b.{suffix}"))
    source.write_text("id,text\n" + "".join(f'{n},"good, {n} times"\n' for n in range(10)))
    zoo("run", "sentiment", "--explain", "-i", source, "-o", whole)
    sizes = []
    monkeypatch.setattr(bulk.Counter, "add", lambda _, rows: sizes.append(rows))
    monkeypatch.setattr(bulk, "BLOCK_EFFORT", 48)
    zoo("run", "sentiment", "--explain", "-i", source, "-o", cut)
    assert sorted(sizes) == [3, 3, 4]
    assert cut.read_bytes() == whole.read_bytes()
