import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import error_of, zoo

import zoo_core
from zoo_chat.task import Chat
from zoo_chat.windows import WINDOW, windows
from zoo_core.files import read_records

FAQ = {
    "How do I reset my password?": "Open Settings,\nthen  Security.",
    "What is your refund policy?": "Refunds take 14 days.",
    "Do you ship to Canada?": "=We ship everywhere",
    "When is the shop open?": "From 9 to 5.",
    "How can I cancel my subscription?": "Write to help@example.com.",
    "Which payment methods do you accept?": "Cards and cash.",
}


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("Question", "Answer"), *rows])
    return path


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    data = write_csv(tmp_path_factory.mktemp("bot") / "faq.csv", FAQ.items())
    return zoo_core.train("chat", data, data.with_name("bot"), arch="retrieval", quiet=True)


def test_retrieval_gives_stored_answers_word_for_word(bot):
    assert bot(list(FAQ)) == list(FAQ.values())
    asked = ["i need to reset my pasword", "refund policy", "CAN YOU SHIP TO CANADA"]
    assert bot(asked) == list(FAQ.values())[:3]
    assert [bot(each).score for each in asked] == [each.score for each in bot(asked)]


@pytest.mark.parametrize(
    "question", ["", "Who won the war of 1812?", "zzz qqq", "你好", "x " * 10**6]
)
def test_retrieval_falls_back_where_nothing_fits(bot, question):
    reply = bot(question, fallback="Ask a person.")
    assert (reply, reply.is_fallback) == ("Ask a person.", True) and reply.score < 0.5


def test_the_threshold_is_the_users_to_set(bot, tmp_path):
    assert bot("Who won the war of 1812?", threshold=0) in FAQ.values()
    assert bot("refund", threshold=1).is_fallback
    data = write_csv(tmp_path / "t.csv", [*FAQ.items(), ("zzz qqq", "none of them")])
    scores = zoo_core.evaluate(bot, data)
    assert (scores["accuracy"], scores["fallback_rate"]) == (1, pytest.approx(1 / 7))


def test_training_suggests_retrieval_for_many_questions_to_few_answers(caplog):
    Chat.suggest([(f"q{n}", f"a{n}") for n in range(30)], "attention", False)
    Chat.suggest([(f"q{n}", f"a{n % 3}") for n in range(30)], "retrieval", False)
    assert not caplog.text
    Chat.suggest([(f"q{n}", f"a{n % 3}") for n in range(30)], "attention", False)
    assert "--arch retrieval" in caplog.text


@pytest.mark.parametrize("arch", ["attention", "seq2seq"])
def test_a_writer_learns_to_read_its_prompt(tmp_path, arch):
    pairs = {"red or blue": "Red, I think.", "cats or dogs": "Dogs (big ones)!"}
    data = write_csv(tmp_path / "d.csv", [*pairs.items()] * 40)
    small = {"cells": 32, "epochs": 40, "learning_rate": 0.01, "patience": None, "checks": 1}
    model = zoo_core.train("chat", data, tmp_path / "m", arch=arch, quiet=True, **small)
    assert model(list(pairs)) == model(list(pairs), decoding="beam") == list(pairs.values())
    assert model("red or blue " * 99)
    swapped = write_csv(tmp_path / "s.csv", zip(pairs, reversed(pairs.values()), strict=True))
    true, shuffled = (zoo_core.evaluate(model, each)["perplexity"] for each in (data, swapped))
    assert true < 1.5 and shuffled > 1.25 * true


@pytest.mark.parametrize(
    "record",
    [
        {"turns": ["Hi there", " Hello "]},
        ["Hi there", "Hello"],
        {"prompt": "Hi there", "response": "Hello"},
        {
            "conversations": [
                {"from": "human", "value": "Hi there"},
                {"from": "gpt", "value": "Hello"},
            ]
        },
        {"turns": '["Hi there", "Hello"]'},
        {
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "Hi"},
                {"role": "user", "content": [{"type": "text", "text": "there"}]},
                {"role": "assistant", "content": None},
                {"role": "assistant", "content": "Hello"},
            ]
        },
    ],
)
def test_each_layout_gives_the_same_conversation(tmp_path, record):
    (tmp_path / "d.jsonl").write_text(json.dumps(record))
    assert read_records(tmp_path / "d.jsonl", Chat.columns, Chat.record) == [("Hi there", "Hello")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"turns": ["alone"]}', "line 1: a conversation needs at least two turns"),
        ('{"turns": [1, 2]}', "each turn must be text"),
        ('{"question": "a", "answer": " "}', "the answer is empty"),
        ('{"x": "a", "y": "b"}', "no column 'question', only 'x', 'y'"),
    ],
)
def test_a_bad_record_is_named(tmp_path, content, message):
    (tmp_path / "d.jsonl").write_text(content)
    assert message in error_of(zoo("train", "chat", tmp_path / "d.jsonl", "-o", tmp_path / "m"))


@given(st.lists(st.integers(1, 700), min_size=2, max_size=20))
def test_windows_score_every_later_token_once_and_with_some_context(lengths):
    ends = np.cumsum(lengths)
    rows = list(windows(ends, ends[0]))
    assert [at for _, scored, end in rows for at in range(scored, end)] == [*range(*ends[[0, -1]])]
    assert all(0 <= start < scored and end - start <= WINDOW for start, scored, end in rows)
