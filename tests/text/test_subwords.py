from hypothesis import given
from hypothesis import strategies as st

from zoo_core.text import Subwords
from zoo_core.text.bpe import commonest_pairs

TOKENIZER = Subwords().extended(["low lower lowest slow größer größer"], size=300)


def pieces(tokenizer, text):
    return [tokenizer.tokens[each] for each in tokenizer.encode([text])[0]]


def test_merges_on_a_worked_example():
    words = [[1, 2, 3], [1, 2, 1, 2], [2, 3], [4, 4, 4]]
    merges = commonest_pairs(words, weights=[5, 2, 3, 2], next_id=10, rarest=3)
    assert list(merges) == [(1, 2), (10, 3), (4, 4), (2, 3)]


def test_common_words_become_tokens():
    assert pieces(TOKENIZER, "slow, größer") == ["s", "low", ",", "größer"]


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Z", "Cc"])))
def test_no_text_is_unknown(text):
    ids = TOKENIZER.encode([text])[0]
    assert 0 not in ids
    assert TOKENIZER.decode(ids) == text


def test_the_name_of_padding_and_broken_text_are_ordinary():
    assert all(0 not in row and len(row) for row in TOKENIZER.encode(["<pad>", "\ud800"]))


def test_extending_keeps_the_old_ids_and_the_size(tmp_path):
    size = len(TOKENIZER.tokens) + 1
    TOKENIZER.extended(["slow slow slow glow glow"], size).save(tmp_path)
    extended = Subwords.load(tmp_path)
    assert extended.tokens == [*TOKENIZER.tokens, "slow"]
    assert [extended.tokens[part] for part in extended.parts[size - 1]] == ["s", "low"]
