import json
import re
from dataclasses import replace

import pytest
from support import ZOO, error_of, process, zoo

import zoo_core
from zoo_core import ZooError
from zoo_core.decoding import awaited_marks, stutters
from zoo_titles.fingerprints import essence


@pytest.fixture(scope="module")
def titles():
    return zoo_core.load("titles")


def test_with_no_input_it_prints_ten_and_reads_no_pipe():
    lines = zoo("run", "titles", input="Ignored\n").stdout.splitlines()
    assert len(lines) == 10
    assert not any(line.startswith("Ignored") for line in lines)
    piped = zoo("run", "titles", "-i", "-", "-n", 2, "--json", input="Fast\nSlow\n").stdout
    starts = [json.loads(line)["text"][:4] for line in piped.splitlines()]
    assert starts == ["Fast", "Fast", "Slow", "Slow"]


@pytest.mark.parametrize("temperature", [0.5, 1.2])
def test_every_title_is_new_distinct_and_well_formed(titles, temperature):
    written = titles(n=300, seed=0, temperature=temperature)
    assert len({essence(each) for each in written}) == len(written) == 300
    for title in written:
        assert title == " ".join(title.split()) and title.isprintable()
        assert title not in titles.task.seen
        assert not awaited_marks(title) and not stutters(title)
    assert sum(not title[0].islower() for title in written) > 280


def test_a_title_that_it_has_seen_is_never_written(titles, monkeypatch):
    first = titles(n=5, seed=3)
    disguised = [each.upper().replace(" ", " - ") + "!" for each in first]
    monkeypatch.setattr(titles.task, "seen", titles.task.seen.with_titles(disguised))
    assert not set(first) & set(titles(n=5, seed=3))


def test_the_seed_decides_in_any_process_and_any_batch(titles):
    printed = process(*ZOO, "run", "titles", "Fast", "-n", 40, "--seed", 7).stdout.splitlines()
    assert printed == titles("Fast", n=40, seed=7) == titles(["On", "Fast"], n=40, seed=7)[1]
    assert titles(seed=7) != titles(seed=8)
    assert titles() != titles()


@pytest.mark.parametrize(
    "prefix",
    ["Sparse", "deep learning for", "TOWARDS ROBUST", "Zqxjvorp", "Self-", "On ", "What (if",
     "“Hello", "1) A", "深度学习", "🙂", "very very", "one two three " * 20],
)  # fmt: skip
def test_every_title_starts_with_the_prefix(titles, prefix):
    written = titles(prefix, n=5, seed=0)
    assert len(written) == 5
    assert all(each.startswith(prefix) and len(each) > len(prefix) for each in written)


@pytest.mark.parametrize(("fewest", "most"), [(None, 3), (5, 5), (18, None), (30, 34)])
def test_the_length_is_kept_to(titles, fewest, most):
    written = titles(n=20, seed=0, min_words=fewest, max_words=most)
    assert len(written) == 20
    assert all((fewest or 1) <= len(each.split()) <= (most or 99) for each in written)


@pytest.mark.parametrize(
    "words", [["graph"], ["robot", "privacy", "fast"], ["BERT"], ["zorblax"], ["time series"]]
)
def test_included_words_are_in_every_title(titles, words):
    written = titles(n=20, seed=0, include=words)
    assert len(written) == 20
    for word in words:
        flags = re.IGNORECASE if word.islower() else 0
        assert all(re.search(rf"\b{word}\b", each, flags) for each in written)


def test_a_shortfall_says_how_many_were_possible_and_why(titles, caplog):
    assert len(titles("Quantum Robots for", n=10, top_k=1)) == 1
    assert re.search("Only 1 of 10 .* repeated an earlier one", caplog.text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_words": 5, "max_words": 4}, "above max_words"),
        ({"include": ["a", "b", "c"], "max_words": 2}, "make 3 words"),
        ({"n": 10**9}, "at most"),
        ({"score": True}, "titles to score"),
    ],
)
def test_the_impossible_is_refused_at_once(titles, options, message):
    with pytest.raises(ZooError, match=message):
        titles(**options)


def test_scores_rank_candidates(titles):
    texts = [
        "Deep Reinforcement Learning for Robot Navigation",
        "Learning Deep for Navigation Reinforcement Robot",
        "my cat ate the xq7 sandwich",
    ]
    ratings = titles([*texts, " "], score=True)
    assert 1 > ratings[0].score > 0.5 > ratings[1].score > ratings[2].score > 0
    assert ratings[3].score is None
    assert replace(titles(texts[1], score=True), score=0) == replace(ratings[1], score=0)
    assert zoo("run", "titles", "--score", texts[0]).stdout.endswith(f"\t{texts[0]}\n")
    assert "1,000 characters" in error_of(zoo("run", "titles", "--score", "a" * 1001))


@pytest.mark.parametrize("prefix", ["DEEP lear", "Robust Segme"])
def test_a_word_begun_in_small_letters_goes_on_in_them(prefix):
    for title in zoo_core.load("titles")(prefix, n=20, seed=0):
        assert not title[len(prefix) :][:1].isupper()
