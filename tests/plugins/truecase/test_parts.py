import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import zoo_core
from zoo_core import ZooError
from zoo_truecase import features, metrics, network
from zoo_truecase.lexicon import EVIDENCE_COLUMNS, Lexicon, Tally
from zoo_truecase.roughen import as_treebank, without_punctuation
from zoo_truecase.shapes import Shape, read_case, write_case
from zoo_truecase.vocabulary import Vocabulary
from zoo_truecase.words import Words, as_text


def test_shapes_are_read_from_words():
    shapes, _ = read_case(Words(["the Cat I NASA 3D APIs McBride iPhone"]))
    assert [Shape(shape).name for shape in shapes] == [
        "LOWER", "TITLE", "TITLE", "UPPER", "UPPER", "PLURAL", "PREFIXED", "LISTED",
    ]  # fmt: skip


@given(st.text("abÄäÉé1 '-", max_size=30))
def test_patterns_restore_any_case(text):
    _, patterns = read_case(Words([text]))
    lowered = Words([text.lower()])
    assert as_text(write_case(lowered, patterns, np.arange(len(lowered)))) == f"\n{text}\n"


def test_stripping_traits_gives_those_of_the_stripped_text():
    lines = ['"Well," she said. It\'s 3.5 (or so) - a half-hour!', "(Yes.)", "no marks, " * 30]
    marked, bare = (Words(each) for each in (lines, map(without_punctuation, lines)))
    stripped = features.unpunctuated(features.traits(marked, 99), np.roll(marked.opens_line, -1))
    assert stripped.tolist() == features.traits(bare, 99).tolist()


def test_word_keys_never_change():
    """Saved lexicons are indexed by them."""
    assert Words(["oslo OSLO Zürich internationalization"]).keys.tolist() == [
        547081869,
        547081869,
        1330485155,
        2482066500,
    ]


def test_the_vocabulary_is_a_tokenizer(tmp_path):
    Vocabulary(["We", "met"]).save(tmp_path)
    tokenizer = Vocabulary.load(tmp_path)
    rows = tokenizer.encode(["we MET\nSarah", "", "met."])
    assert [row.tolist() for row in rows] == [[2, 3, 1], [], [3]]
    assert tokenizer.decode(rows[0]) == "we met <unk>"


def test_a_block_gets_no_evidence_from_itself():
    ours, theirs = Words(["in Oslo and New York"] * 3), Words(["in New York or in Rome"] * 3)
    held_out = Tally.of([ours, theirs]).pruned(100).evidence_without(Tally.of([ours]), ours)
    assert (held_out == Tally.of([theirs]).pruned(100).lexicon().evidence(ours)).all()
    assert not held_out[1].any() and held_out[4].any()


def test_a_pair_seen_once_is_kept_only_if_its_capital_is_a_surprise(tmp_path):
    tally = Tally.of([Words(["by the Red Sea", "a red hat on a red sea", "with Barack Obama"])])
    tally.pruned(100).lexicon().save(tmp_path)
    pairs = Lexicon.load(tmp_path).evidence(Words(["red sea", "barack obama"]))[:, -4:]
    assert pairs[1, 3] > 0 and not pairs[3].any()


def test_only_the_words_in_doubt_are_reviewed(monkeypatch):
    torch.manual_seed(0)
    tagger = network.Tagger(network.Tagger.Config(), vocabulary=50, trait_ids=50)
    words, traits = torch.arange(40).view(2, 20), torch.randint(50, (2, 20, features.TRAITS))
    inputs = words, traits, torch.randint(255, (2, 20, EVIDENCE_COLUMNS))
    monkeypatch.setattr(network, "SURE", 0)
    first = tagger(*inputs)
    sureness = first.softmax(-1).amax(-1)
    monkeypatch.setattr(network, "SURE", sureness.mean().item())
    is_reviewed = (tagger(*inputs) != first).any(-1)
    assert is_reviewed.any() and is_reviewed.equal((sureness < network.SURE) & (words != 0))


def test_prose_as_a_treebank_has_it():
    tokens = as_treebank('He didn’t see "The Who" (all 1,000 of Bob\'s U.S. fans).').split()
    assert " ".join(tokens) == "He did n't see `` The Who '' ( all 1,000 of Bob 's U.S. fans ) ."


def test_marks_inside_words_survive_the_loss_of_punctuation():
    stripped = without_punctuation('"Well, it\'s 3.5 (so-called)." Yes')
    assert stripped.split() == ["Well", "it's", "3.5", "so-called", "Yes"]


def test_the_metrics_on_a_worked_example():
    assert metrics.score(["We met NASA in May"], ["We Met Nasa In May"]) == pytest.approx(
        {"f1": 0.5, "precision": 2 / 5, "recall": 2 / 3, "word_error_rate": 3 / 5}
    )


def test_a_users_text_trains_a_model_and_fine_tunes_the_shipped_one(tmp_path):
    verbs, places = ["met", "saw", "left", "called"], ["Oslo", "Lima", "QuuxCorp", "UNZ"]
    lines = [f"We {v} them at {p} {n} times." for n in range(20) for v in verbs for p in places]
    (tmp_path / "own.txt").write_text("\n".join(lines))
    own = zoo_core.train("truecase", tmp_path / "own.txt", tmp_path / "own", quiet=True)
    assert own("we saw them at quuxcorp 3 times.") == "We saw them at QuuxCorp 3 times."
    tuned = zoo_core.train("truecase", tmp_path / "own.txt", tmp_path / "t", base="truecase")
    assert tuned("we met sarah at quuxcorp in march") == "We met Sarah at QuuxCorp in March"


@pytest.mark.parametrize(("text", "lack"), [("all small", "no capitals"), ("ALL BIG", "no lower")])
def test_text_with_one_case_cannot_train(tmp_path, text, lack):
    (tmp_path / "flat.txt").write_text(text)
    with pytest.raises(ZooError, match=lack):
        zoo_core.train("truecase", tmp_path / "flat.txt", tmp_path / "m")
