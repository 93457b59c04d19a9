"""Training: the reference architectures, and a user's own file."""

import csv
import json
import shutil
from random import Random

import numpy as np
import pytest

import zoo_core
from zoo_core import ZooError, settings
from zoo_core.runtime.onnx_runner import OnnxRunner
from zoo_sentiment.architectures import ARCHITECTURES
from zoo_sentiment.reference import DynamicCNN

TOPICS = {
    "Wetter": ["Regen", "Schnee", "Sonne", "Nebel"],
    "食べ物": ["寿司", "ラーメン", "天ぷら", "うどん"],
    "3": ["гол", "матч", "мяч", "судья"],
}
PROBES = ["und Regen heute", "寿司 oder 天ぷら", "nur матч und гол"]


def topical_rows(counts):
    random = Random(0)
    for (label, words), count in zip(TOPICS.items(), counts, strict=False):
        for _ in range(count):
            filler = random.choices(["und", "oder", "heute", "nur", "sehr"], k=random.randint(1, 6))
            text = filler + random.choices(words, k=2)
            yield " ".join(random.sample(text, len(text))), label


@pytest.fixture
def train(tmp_path):
    def train(rows, header=("text", "label"), **options):
        with (tmp_path / "own.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return zoo_core.train("sentiment", tmp_path / "own.csv", tmp_path / "m", **options)

    return train


def chances(model, texts):
    return np.array([list(verdict.scores.values()) for verdict in model(texts)])


@pytest.mark.parametrize(
    ("arch", "count"),
    [("dcnn-basic", 325_301), ("dcnn-two-conv", 375_601), ("dcnn-two-map", 501_201)],
)
def test_the_imdb_models_have_the_published_sizes(arch, count):
    presets = ARCHITECTURES[arch].settings
    model = DynamicCNN(settings.build(DynamicCNN.Config, presets), presets["vocabulary"], 2, 0)
    assert sum(each.numel() for each in model.parameters()) == count


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_each_architecture_learns_and_runs_alike_in_any_batch_and_runtime(train, tmp_path, arch):
    model = train(topical_rows([40, 40, 40]), arch=arch, epochs=10, batch_size=16, valid_share=0)
    assert isinstance(model.runner, OnnxRunner)
    assert [verdict.label for verdict in model(PROBES)] == list(TOPICS)

    texts = [*PROBES, "unseen", "und " * 9 + "Regen", "sehr Regen und мяч " * 100]
    together = chances(model, texts)
    assert np.allclose(together, [chances(model, [text])[0] for text in texts], atol=1e-5)
    copy = shutil.copytree(model.folder, tmp_path / "copy")
    (copy / "forward.onnx").unlink()
    assert np.allclose(together, chances(zoo_core.load(copy), texts), atol=1e-4)


def test_a_setting_is_checked_together_with_the_architectures_own(train):
    with pytest.raises(ZooError, match="a value for each"):
        train([], arch="dcnn-basic", widths="3,3")
    with pytest.raises(ZooError, match="no records"):  # the settings passed
        train([], arch="dcnn-paper", widths="3,3")


def test_fifty_unbalanced_rows_in_any_script_with_untidy_labels(train):
    rows = [*topical_rows([41, 4, 3]), ("Nebel", " wetter "), ("мяч", "3.0")]
    model = train(rows, header=("Comment", "Category"))
    assert sorted(model.task.labels.names) == sorted(TOPICS)
    assert [verdict.label for verdict in model(PROBES)] == list(TOPICS)


def test_fine_tuning_keeps_what_the_shipped_model_knows(train):
    rows = [(f"the {n}th run was zorbly", "Positive") for n in range(30)]
    rows += [(f"the {n}th run was blargy", "negative") for n in range(30)]
    model = train(rows, base="sentiment", valid_share=0)
    texts = ["it was zorbly", "it was blargy", "a wonderful film", "It holds twelve pencils."]
    assert [each.label for each in model(texts)] == ["positive", "negative", "positive", "neutral"]


def test_fine_tuning_takes_new_labels(train):
    model = train(topical_rows([30, 30, 30]), base="sentiment")
    assert [verdict.label for verdict in model(PROBES)] == list(TOPICS)


def test_a_teachers_scores_are_learned_in_place_of_the_label(train):
    scores = json.dumps({"yes": 0.3, "no": 0.7})
    rows = [(f"item {n}", "yes", scores) for n in range(100)]
    model = train(rows, header=("text", "label", "teacher_scores"), smoothing=0)
    assert model("item 7").scores["no"] == pytest.approx(0.7, abs=0.08)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "yes"), ("b", "Yes")], "Every row has the label"),
        ([("a", "yes"), ("b", "")], "line 3: the label is empty"),
        ([("a", "yes"), (" ", "no")], "line 3: the text is empty"),
        ([("a", n) for n in range(30)], "30 different labels"),
    ],
)
def test_data_that_cannot_teach_is_refused(train, rows, message):
    with pytest.raises(ZooError, match=message):
        train(rows)
