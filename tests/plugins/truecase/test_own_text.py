"""Other languages, and the reference architectures."""

import random

import pytest

import zoo_core
from zoo_truecase.architectures import ARCHITECTURES
from zoo_truecase.corpus import filtered
from zoo_truecase.dotted import Dots


def corpus(path, openers, words, lines=300):
    chance = random.Random(0)
    rows = (" ".join([chance.choice(openers), *chance.sample(words, 5)]) for _ in range(lines))
    path.write_text(".\n".join(rows) + ".\n", "utf-8")
    return path


def test_turkish_and_greek_letters_come_back_from_either_case(tmp_path):
    words = [
        "İzmir",
        "Isparta",
        "Instagram",
        "ırmak",
        "iyi",
        "sıcak",
        "bir",
        "Οδυσσεας",
        "κοσμος",
        "της",
    ]
    data = corpus(tmp_path / "tr.txt", ["Işık", "İnsan", "Ilık"], words)
    model = zoo_core.train("truecase", data, tmp_path / "m", quiet=True)
    text = "Işık iyi İzmir sıcak Isparta Instagram της Οδυσσεας."
    shouted = text.replace("i", "İ").upper()
    assert model([Dots.lower(text), shouted]) == [text, text]
    assert model("insan bir instagram iyi.") == "İnsan bir Instagram iyi."
    assert model("ILIK BIR YILDIZ IYI") in ("Ilık bir yıldız iyi", "Ilık bir Yıldız iyi")
    assert zoo_core.evaluate(model, data)["word_error_rate"] < 0.01


def test_a_few_turkish_names_do_not_make_a_language_turkish():
    assert Dots.of(["It is in Diyarbakır, which is in Türkiye, I think. " + "It is. " * 20]) is None


@pytest.mark.parametrize("arch", list(ARCHITECTURES)[1:])
def test_a_reference_model_learns_and_ignores_its_batch(tmp_path, arch):
    data = corpus(
        tmp_path / "d.txt", ["Zed"], ["Oslo", "Kim", "NASA", "the", "cat", "ran", "by"], 150
    )
    settings = {"least_titles": 0, "epochs": 12, "batch_size": 16, "learning_rate": 0.02}
    model = zoo_core.train("truecase", data, tmp_path / "m", arch=arch, quiet=True, **settings)
    assert zoo_core.evaluate(model, data)["f1"] > 0.9
    texts = ["zed the cat", "", "née 東京 unseen\r\nkim", "oslo ran " * 300]
    assert model(texts) == [model(text) for text in texts]
    assert [each.lower() for each in model(texts)] == texts


def test_frozen_vectors_stay_and_cover_words_that_training_never_saw(tmp_path, capsys):
    data = corpus(tmp_path / "d.txt", ["Oslo"], ["Kim", "the", "cat", "ran", "by"])
    names, others = ["oslo", "kim", "bergen"], ["the", "cat", "ran", "dog"]
    lines = [f"{word} 1 0" for word in names] + [f"{word} 0 1" for word in others]
    (tmp_path / "v.txt").write_text("7 2\n" + "\n".join(lines))
    options = {"vectors": tmp_path / "v.txt", "least_titles": 0, "learning_rate": 0.1}
    model = zoo_core.train("truecase", data, tmp_path / "m", arch="word-dense", **options)
    assert model("dog bergen") == "dog Bergen"
    assert "of the data's words have no vector" in capsys.readouterr().err


def test_the_sentence_filter():
    lines = ["`` A B C do n't '' .", "A B c d", "A B C d e f g h i j"]
    assert filtered(lines, 3, 9, True, False) == ["A B C do n't ."]
    assert filtered(lines, 3, 9, True, True) == ["A B C don't."]
