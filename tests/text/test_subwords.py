from hypothesis import given
from hypothesis import strategies as st

from zoo_core.text import CasedSubwords, Subwords
from zoo_core.text.bpe import commonest_pairs
from zoo_core.text.cased import CASES, END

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


@given(st.lists(st.text("low_ser9!.\0\x1c\n \xa0ö…\ud800", max_size=50), max_size=6))
def test_a_large_batch_gets_the_ids_of_small_ones(texts):
    texts = [*texts, "slowest" * 9 + "!" * 40, "lowerlow lowerlower lowerlowest " * 2000, ""]
    apart = [
        [i for word in each.split() for i in TOKENIZER.encode([word])[0]] for each in texts[:-2]
    ]
    together = [row.tolist() for row in TOKENIZER.encode(texts)]
    assert together[:-2] == apart
    assert together[-2:] == [TOKENIZER.encode([texts[-2][:32]])[0].tolist() * 2000, []]


def test_the_name_of_padding_and_broken_text_are_ordinary():
    assert all(0 not in row and len(row) for row in TOKENIZER.encode(["<pad>", "\ud800"]))


def test_extending_keeps_the_old_ids_and_the_size(tmp_path):
    size = len(TOKENIZER.tokens) + 1
    TOKENIZER.extended(["slow slow slow glow glow"], size).save(tmp_path)
    extended = Subwords.load(tmp_path)
    assert extended.tokens == [*TOKENIZER.tokens, "slow"]
    assert [extended.tokens[part] for part in extended.parts[size - 1]] == ["s", "low"]


CASED = CasedSubwords().extended(["Deep GANs for deep-learning größer Σοφία σοφία"] * 2, size=320)


@given(st.text(st.characters(codec="utf-8")) | st.text("aAbB -'\nßẞİıΣςσǅéÉ_1Ⓐ\u0345"))
def test_cased_subwords_give_any_text_back(text):
    ids = CASED.encode([text])[0]
    assert CASED.decode(ids) == text
    assert END not in ids and ids.min() >= CASES


def test_a_word_is_the_same_pieces_in_any_case():
    rows = CASED.encode(["deep", "Deep", "DEEP", "ΣΟΦΊΑ", "σοφία"])
    assert [row.tolist() for row in rows][:3] == [[rows[0][0] + case] for case in range(CASES)]
    assert (rows[3] // CASES).tolist() == (rows[4] // CASES).tolist()
    assert pieces(CASED, "GANs Deep-Learning") == [" GAN", "s", " Deep", "-Learning"]
