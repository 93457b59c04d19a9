import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import zoo

import zoo_core
from zoo_truecase import tagging

# Model-written and model-labelled. Each stands for a kind of input.
CASES = list(
    map(json.loads, Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines())
)

truecase = zoo_core.load("truecase")

WORDS = ["we", "met", "sarah", "nasa", "iphone", "in", "march", "the", "i", "o'brien", "u.s."]
AWKWARD = [*'ßẞİıΣσςǅǆﬁµſK\u0301\u200d\ud800 \t\n\r\x85.?"😡٣中', "ΟΔΟΣ", "a/b.py", "x@y.org"]
any_text = st.lists(st.sampled_from(WORDS + AWKWARD + [" "] * 9) | st.text(max_size=4)).map("".join)
sentences = st.lists(st.sampled_from([*WORDS, "zürich", "οδός", ",", "?"])).map(" ".join)


def caseless(character):
    return character.replace("İ", "i").replace("ı", "i").casefold()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["input"][:24])
def test_each_kind_of_input(case):
    assert truecase(case["input"]) == case["expected"]


def test_the_readmes_example():
    result = zoo("run", "truecase", "we met sarah at nasa in march")
    assert result.stdout == "We met Sarah at NASA in March\n"


@given(any_text, st.sampled_from([str, str.upper]), st.booleans())
def test_only_letter_case_changes(text, change, recase):
    text = change(text)
    cased = truecase(text, recase=recase)
    assert list(map(caseless, cased)) == list(map(caseless, text))
    assert all(new == old for new, old in zip(cased, text, strict=True) if not old.isalpha())


@given(sentences)
def test_lower_case_and_all_caps_agree(text):
    assert truecase(text.upper()) == truecase(text)


@given(sentences)
def test_composed_and_decomposed_accents_agree(text):
    decomposed = truecase(unicodedata.normalize("NFD", text))
    assert unicodedata.normalize("NFC", decomposed) == truecase(text)


@given(st.lists(any_text, max_size=6))
def test_a_text_does_not_depend_on_its_batch(texts):
    assert truecase(texts) == [truecase(text) for text in texts]


@given(st.lists(sentences, min_size=1, max_size=4))
def test_the_lines_of_a_text_are_independent(lines):
    assert truecase("\r\n".join(lines)) == "\r\n".join(truecase(lines))


@pytest.mark.parametrize(
    "address",
    [
        "https://Example.org/Docs?Q=Paris", "HTTP://EXAMPLE.ORG/A", "www.nasa.example", "nasa.gov",
        "sarah.o'brien@Example.org", "@sarah", "/usr/local/NASA", "~/london/i", "./paris",
        "../Paris/x", r"C:\Users\sarah", r"\\server\london", "src/london.rs", "docs/paris/",
        "Readme.md", "example.de/london", "$HOME/london",
        "git@example.org:john/linux", "192.0.2.1/api", "ann&bob@example.org",
        "example.de", "nasa.cpp",
    ],
)  # fmt: skip
def test_an_address_keeps_its_case(address):
    assert truecase(f"we sent it ({address}) on monday") == f"We sent it ({address}) on Monday"
    assert truecase(f"WE SENT IT {address} ON MONDAY") == f"We sent it {address} on Monday"
    assert truecase(f"{address} is down", recase=True) == f"{address} is down"


@pytest.mark.parametrize(
    "wrapping", ["<i>{}</i>", '<font color="Red">{}<br />', "\x1b[1;32m{}\x1b[0m", "&nbsp;{}&#39;"]
)
def test_markup_is_passed_over(wrapping):
    for text in ("we met in oslo", "WE MET IN OSLO"):
        assert truecase(wrapping.format(text)) == wrapping.format("We met in Oslo")


def test_a_slash_between_two_words_is_no_path():
    assert truecase("WE FLY TO LONDON AND/OR PARIS") == "We fly to London and/or Paris"


def test_a_writers_capitals_stay_unless_all_is_recased():
    assert truecase("ask the ZyQuo team in oslo") == "Ask the ZyQuo team in Oslo"
    assert truecase("eBAY is VERY big") == "eBAY is VERY big"
    assert truecase("We Met In OSLO", recase=True) == "We met in Oslo"
    assert zoo("run", "truecase", "--recase", "We Met In OSLO").stdout == "We met in Oslo\n"


def test_a_stray_small_letter_does_not_hide_all_caps():
    assert truecase("WE ATE AT McDONALD'S IN THE 1990s") == "We ate at McDonald's in the 1990s"


def test_a_long_line_is_cased_as_if_in_one_pass(monkeypatch):
    line = "we ate turkey in turkey and sarah may come in may " * 1500
    whole = truecase(line)
    assert whole.count("Sarah") == 1500
    monkeypatch.setattr(tagging, "WINDOW_SLOTS", 101)
    assert truecase(line) == whole


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a/", "@", "a-", "\\", "www.", "a'", ".com", "/", "<a b=", "a&"]
)
def test_one_endless_token_does_not_hang(unit):
    text = unit * 100_000 + "/@"
    assert truecase(text).lower() == text


def test_line_ends_pass_through_the_command():
    result = zoo("run", "truecase", input=b"in oslo\r\n\r\n  \nin rome\n")
    assert result.stdout_bytes == b"In Oslo\r\n\r\n  \nIn Rome\n"
