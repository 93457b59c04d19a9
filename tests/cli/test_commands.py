import json

import pytest
from support import error_of, zoo


def test_list_shows_task_size_score_and_state():
    row = next(line for line in zoo("list").stdout.splitlines() if line.startswith("truecase"))
    assert " MB" in row and "f1 0.9" in row and row.split()[-1] == "yes"
    listed = {model["name"]: model for model in json.loads(zoo("list", "--json").stdout)}
    assert (listed["truecase"]["task"], listed["truecase"]["installed"]) == ("truecase", True)


def test_info_shows_the_card(toy_model):
    assert zoo("info", toy_model).stdout == (toy_model / "README.md").read_text()
    info = json.loads(zoo("info", toy_model, "--json").stdout)
    assert (info["task"], info["card"]["metrics"]) == ("toy", {"validation": {"accuracy": 1.0}})


def test_eval_prints_a_table_or_json(toy_model, toy_data):
    assert zoo("eval", toy_model, toy_data).stdout.split()[-2:] == ["accuracy", "1.0000"]
    assert json.loads(zoo("eval", toy_model, toy_data, "--json").stdout) == {"accuracy": 1.0}


def test_eval_takes_the_files_own_column_names(toy_model, tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("x,y\naaaa,a\n")
    assert "'x', 'y'" in error_of(zoo("eval", toy_model, path))
    assert "label=NAME" in error_of(zoo("eval", toy_model, path, "--column", "x"))
    assert "1.0" in zoo("eval", toy_model, path, "--column", "x", "--column", "label=y").stdout


def test_train_reports_on_standard_error(toy_data, tmp_path):
    result = zoo("train", "toy", toy_data, "-o", tmp_path / "m", "--epochs", 2, "--set", "width=8")
    assert (result.exit_code, result.stdout) == (0, "")
    for part in ("loss", "examples/s", "left", "Finished after 2.0 epochs", "Saved in"):
        assert part in result.stderr
    assert "\x1b" not in result.stderr and "\r" not in result.stderr
    assert json.loads((tmp_path / "m/config.json").read_text())["settings"]["width"] == 8


def test_train_lists_its_settings():
    names = [line.split()[0] for line in zoo("train", "toy", "--settings").stdout.splitlines()]
    assert {"width", "learning_rate"} <= set(names)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--set", "lerning_rate=1"], "Did you mean 'learning_rate'"),
        (["--set", "width"], "KEY=VALUE"),
        (["--epochs", "0"], "epochs must be at least 1"),
        (["--arch", "plane"], "Did you mean 'plain'"),
        (["--from", "truecase"], "is a truecase model"),
        (["--valid", "absent.csv"], "Cannot read absent.csv"),
    ],
)
def test_a_mistake_in_train_is_explained_and_leaves_nothing(toy_data, tmp_path, args, message):
    assert message in error_of(zoo("train", "toy", toy_data, "-o", tmp_path / "m", *args))
    assert not list(tmp_path.iterdir())


def test_a_message_cannot_act_on_the_terminal():
    assert r"\x1b]0;x" in error_of(zoo("info", "./\x1b]0;x"))
