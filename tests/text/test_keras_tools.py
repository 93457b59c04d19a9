"""`keras-preprocessing` is the oracle."""

import json
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from keras_preprocessing import sequence as keras_sequence
from keras_preprocessing import text as keras_text
from support import process

from zoo_core import Tokenizer
from zoo_core.text import WordTokenizer, pad_sequences

words = st.sampled_from(["a", "B", "b", "it's", "É", "İ", "oov", "\ud800", "😡", ""])
marks = st.sampled_from([" ", " ", "  ", ",", "-", "\n", "\t", "|", "é", "\xa0"])
text = st.lists(words | marks | st.text(max_size=2), max_size=20).map("".join)
texts = st.lists(text | st.lists(words, max_size=4), min_size=1, max_size=6)
options = st.fixed_dictionaries(
    {},
    optional={
        "num_words": st.none() | st.integers(1, 9),
        "oov_token": st.sampled_from([None, "<unk>", "oov", "b"]),
        "filters": st.sampled_from(["", ",", "é-", " '"]),
        "lower": st.booleans(),
        "split": st.sampled_from([" ", "|", "é", ", "]),
        "char_level": st.booleans(),
    },
)
sides = st.sampled_from(["pre", "post"])


def fitted(options, *corpora):
    ours, theirs = WordTokenizer(**options), keras_text.Tokenizer(**options)
    for corpus in corpora:
        ours.fit_on_texts(iter(corpus))
        theirs.fit_on_texts(corpus)
    return ours, theirs


@given(options, texts, texts, texts, st.lists(st.lists(st.integers(0, 12))))
def test_ids_and_texts_are_those_of_keras(options, first, second, unseen, ids):
    ours, theirs = fitted(options, first, second)
    assert list(ours.word_index.items()) == list(theirs.word_index.items())
    assert ours.texts_to_sequences(first + unseen) == theirs.texts_to_sequences(first + unseen)
    if options.get("oov_token") is None or ours.word_index[options["oov_token"]] == 1:
        assert ours.sequences_to_texts(ids) == theirs.sequences_to_texts(ids)


@given(options, texts, texts, st.sampled_from(["binary", "count", "freq", "tfidf"]))
def test_matrices_are_those_of_keras(options, corpus, unseen, mode):
    ours, theirs = fitted(options, corpus)
    if theirs.word_index or theirs.num_words:
        expected = theirs.texts_to_matrix(corpus + unseen, mode)
        np.testing.assert_allclose(ours.texts_to_matrix(corpus + unseen, mode), expected)


@given(options, texts)
def test_each_reads_what_the_other_saved(options, corpus):
    ours, theirs = fitted(options, corpus)
    expected = theirs.texts_to_sequences(corpus)
    for saved in (theirs.to_json(), json.dumps(theirs.to_json())):
        loaded = WordTokenizer.from_json(saved)
        assert loaded.texts_to_sequences(corpus) == expected
        assert vars(loaded) == vars(ours)
    assert keras_text.tokenizer_from_json(ours.to_json()).texts_to_sequences(corpus) == expected


@given(
    st.lists(st.lists(st.integers(0, 99), max_size=6), min_size=1, max_size=5),
    st.none() | st.integers(1, 8),
    st.sampled_from(["int32", "int64", "float32", object]),
    sides,
    sides,
    st.integers(-1, 3),
)
def test_padding_is_that_of_keras(rows, maxlen, dtype, padding, truncating, value):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(np, "unicode_", np.str_, raising=False)
        expected = keras_sequence.pad_sequences(rows, maxlen, dtype, padding, truncating, value)
    padded = pad_sequences(rows, maxlen, dtype, padding, truncating, value)
    np.testing.assert_array_equal(padded, expected, strict=True)


def test_padding_takes_words_vectors_and_nothing():
    assert pad_sequences([["long"], []], dtype=str, value="-").tolist() == [["long"], ["-"]]
    assert pad_sequences([[], [[1, 2]]]).tolist() == [[[0, 0]], [[1, 2]]]
    assert pad_sequences([]).shape == (0, 0)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="'pre' or 'post'"):
        pad_sequences([[1]], padding="left")
    with pytest.raises(ValueError, match="list of lists"):
        pad_sequences([1, 2])
    with pytest.raises(TypeError, match="list of texts"):
        WordTokenizer().fit_on_texts("one string")
    with pytest.raises(ValueError, match="not a saved word tokenizer"):
        WordTokenizer.from_json("{}")


@pytest.mark.parametrize("name", ["folder", "words.json"])
def test_it_is_a_tokenizer_that_saves_itself(tmp_path, name):
    tokenizer = WordTokenizer(num_words=4, oov_token="?")
    tokenizer.fit_on_texts(["the cat, the hat; the cat"])
    tokenizer.trim()
    tokenizer.save(tmp_path / name)
    loaded = WordTokenizer.load(tmp_path / name)
    assert isinstance(loaded, Tokenizer)
    assert loaded.tokens == ["", "?", "the", "cat"]
    assert "hat" not in loaded.to_json()
    assert loaded.decode([0, *loaded.encode(["The hat cat"])[0]]) == "the ? cat"


def test_it_needs_no_torch():
    script = "import sys, zoo_core.text; print({'torch', 'nltk'} & set(sys.modules))"
    assert process(sys.executable, "-c", script).stdout == "set()\n"
