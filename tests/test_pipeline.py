import itertools
import json
import shutil
import time

import numpy as np
import pytest

import zoo_core
from zoo_core import ZooError


@pytest.fixture
def model(toy_model):
    return zoo_core.load(toy_model)


@pytest.fixture
def folder(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "copy")


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_one_text_gives_one_answer_and_any_sequence_a_list(model):
    assert model("aaaa").label == "a"
    for batch in (["aaaa", "bbbb"], ("aaaa", "bbbb"), np.array(["aaaa", "bbbb"])):
        assert [answer.label for answer in model(batch)] == ["a", "b"]
    assert model([]) == []


def test_a_large_batch_comes_back_in_order(model):
    labels = ["ab"[number % 7 == 0] for number in range(5000)]
    answers = model([label * (number % 90 + 4) for number, label in enumerate(labels)])
    assert [answer.label for answer in answers] == labels


def test_options_are_keywords(model):
    assert model("aaaa", shout=True).label == "A"
    with pytest.raises(ZooError, match="Did you mean 'shout'"):
        model("aaaa", shouts=True)


@pytest.mark.parametrize("inputs", [5, b"bytes", {"text": "a"}, ["a", 5], np.array([["a"]])])
def test_what_is_not_text_is_refused(model, inputs):
    with pytest.raises(ZooError, match="text"):
        model(inputs)


def test_a_stream_is_lazy(model):
    answers = model.stream(itertools.cycle(["aaaa", "bbbb"]))
    assert [answer.label for answer in itertools.islice(answers, 3)] == ["a", "b", "a"]


def test_a_slow_source_is_answered_before_it_is_asked_again(model):
    def slow():
        time.sleep(0.05)
        yield "aaaa"
        pytest.fail("the first answer was held back")

    assert next(model.stream(slow())).label == "a"


def test_evaluate_takes_a_model_or_its_folder(model, toy_model, toy_data):
    assert zoo_core.evaluate(model, toy_data) == {"accuracy": 1.0}
    assert zoo_core.evaluate(toy_model, [toy_data, toy_data]) == {"accuracy": 1.0}


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "forward.onnx"])
def test_a_cut_file_is_reported(folder, name):
    whole = (folder / name).read_bytes()
    (folder / name).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(ZooError, match="damaged"):
        zoo_core.load(folder)


def test_a_newer_format_is_refused(folder):
    edit_config(folder, format_version=99)
    with pytest.raises(ZooError, match=r"format version 99.*Upgrade"):
        zoo_core.load(folder)


def test_absurd_sizes_are_refused_before_they_are_allocated(folder):
    (folder / "forward.onnx").unlink()
    edit_config(folder, settings={"width": 10**12}, checksums={})
    with pytest.raises(ZooError, match="width must be at most"):
        zoo_core.load(folder)


def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(ZooError, match=r"no config\.json"):
        zoo_core.load(tmp_path)


def test_the_card_can_be_completed(folder):
    zoo_core.update_card(folder, data={"<b>|x": "CC0"})
    assert r"| \<b>\|x | CC0 |" in (folder / "README.md").read_text()
    assert zoo_core.load(folder).config.card.data == {"<b>|x": "CC0"}


def test_sizes_that_are_absurd_only_together_are_refused(tmp_path):
    (tmp_path / "d.txt").write_text("One title\n")
    with pytest.raises(ZooError, match="over 250,000,000 parameters"):
        sizes = {"cells": 4096, "layers": 12}
        zoo_core.train("titles", tmp_path / "d.txt", tmp_path / "m", arch="word-lstm", **sizes)


def test_an_edit_is_noticed(folder):
    edit_config(folder, settings={"width": 31})
    with pytest.raises(ZooError, match=r"settings in config\.json were changed"):
        zoo_core.load(folder)
    edit_config(folder, files=["../forward.onnx"])
    with pytest.raises(ZooError, match="no file within the folder"):
        zoo_core.load(folder)
