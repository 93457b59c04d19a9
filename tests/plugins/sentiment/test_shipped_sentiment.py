import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import error_of, modules_imported_by, zoo

import zoo_core

# Model-written and model-labelled. Each stands for a kind of input.
CASES = list(map(json.loads, Path(__file__).with_name("cases.jsonl").read_bytes().splitlines()))

sentiment = zoo_core.load("sentiment")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"][:24])
def test_each_kind_of_input(case):
    assert sentiment(case["text"]).label == case["label"]


@pytest.mark.parametrize(
    "variant",
    [
        "THE CAFÉ WASN'T GOOD & I LEFT",
        "The café wasn’t good & I left",
        "The cafe\u0301 was n't good &amp; I left",
        "The café<br /><br />wasn't good\r\n& I left\n",
    ],
)
def test_ways_of_typing_the_same_thing_score_the_same(variant):
    assert sentiment(variant) == sentiment("The café wasn't good & I left")


@pytest.mark.parametrize("text", ["", " \t\n", "<br />"])
def test_empty_text_gets_no_label(text):
    assert sentiment(text).label is sentiment([text, "fine"], explain=True)[0].label is None
    row = json.loads(zoo("run", "sentiment", text, "--json").stdout)
    assert row == {"label": None, "score": None, "scores": {}}


@given(
    st.lists(st.text() | st.sampled_from(["good", "not good at all " * 30, "\ud800"]), max_size=5)
)
def test_any_text_gets_chances_that_do_not_depend_on_its_batch(texts):
    for text, verdict in zip(texts, sentiment(texts), strict=True):
        assert verdict.scores == pytest.approx(sentiment(text).scores, abs=1e-5)
        if verdict.label:
            assert sum(verdict.scores.values()) == pytest.approx(1, abs=1e-5)
            assert verdict.score == verdict.scores[verdict.label] == max(verdict.scores.values())


@pytest.mark.parametrize("sentences", [100, 3000])
@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_the_whole_of_a_long_text_is_read(sentences, place):
    def verdict_with(opinion):
        parts = ["The film is set in a town by the sea. "] * sentences
        parts.insert(int(sentences * place), opinion * 3)
        return sentiment("".join(parts), labels=["positive", "negative"])

    liked, loathed = verdict_with("I loved it, a masterpiece! "), verdict_with("An awful waste! ")
    assert liked.scores["positive"] > loathed.scores["positive"] + 0.01


def test_labels_limits_the_choice():
    result = zoo("run", "sentiment", "It is a box.", "--labels", "Positive,negative", "--json")
    scores = json.loads(result.stdout)["scores"]
    assert list(scores) == ["negative", "positive"] and sum(scores.values()) == pytest.approx(1)
    assert "Did you mean 'positive'" in error_of(
        zoo("run", "sentiment", "x", "--labels", "positiv")
    )


def test_explain_shows_the_phrase_that_drove_the_answer():
    text = "We came on Monday at noon, the soup was disgusting, and we took the bus home."
    phrase = sentiment(text, explain=True).phrases[0]
    assert phrase.text == text[phrase.start : phrase.end] == "the soup was disgusting,"
    label, _, shown, *_ = zoo("run", "sentiment", text, "--explain").stdout.rstrip().split("\t")
    assert (label, shown) == ("negative", phrase.text)


def test_eval_keeps_to_the_files_labels_and_says_so(tmp_path, caplog):
    path = tmp_path / "two.csv"
    path.write_text("review,sentiment\nlovely,Positive\nawful,negative\ngreat,negative\n")
    rows = [line.split() for line in zoo("eval", "sentiment", path).stdout.splitlines()]
    assert "only among the labels in the data: negative, positive" in caplog.text
    assert ["positive", "0.5000", "1.0000", "0.6667", "1"] in rows
    assert rows[-2:] == [["negative", "1", "1"], ["positive", "0", "1"]]
    path.write_text("text,label\nlovely,5 stars\n")
    assert "negative, neutral, positive" in error_of(zoo("eval", "sentiment", path))


def test_running_needs_no_torch():
    assert not modules_imported_by("run", "sentiment", "good") & {"torch", "nltk"}
