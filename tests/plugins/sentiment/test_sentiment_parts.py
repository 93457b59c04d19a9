import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zoo_core import Ragged
from zoo_core.text.grams import GramKinds, choose_grams, gram_ids
from zoo_sentiment import clean, metrics, mixing
from zoo_sentiment.explain import telling_phrases
from zoo_sentiment.shortcut import Shortcut

id_rows = st.lists(st.lists(st.integers(1, 4), max_size=6), min_size=1, max_size=6)


def runs(row):
    return {tuple(row[i : i + n]) for n in (1, 2, 3) for i in range(len(row) - n + 1)}


@given(id_rows, id_rows)
def test_a_row_gets_each_of_its_known_grams_once(known, rows):
    kinds = GramKinds(tokens=3, letters=0)
    sightings = kinds.sightings([], Ragged.from_rows(known))
    keys, _ = choose_grams([(sightings, np.arange(len(known)) % 2)], most=1000, focus=1)
    vocabulary = set().union(*map(runs, known))
    assert len(keys) == len(vocabulary)
    ids = gram_ids(keys, kinds.sightings([], Ragged.from_rows(rows)), len(rows))
    assert ids.lengths.tolist() == [len(runs(row) & vocabulary) for row in rows]


def test_the_grams_that_lean_to_a_label_are_the_ones_kept():
    kinds, rows = GramKinds(tokens=1, letters=0), Ragged.from_rows([[1, 2], [1, 3]] * 5)
    keys, _ = choose_grams([(kinds.sightings([], rows), np.arange(10) % 2)], most=2, focus=1)
    each_alone = kinds.sightings([], Ragged.from_rows([[1], [2], [3]]))
    assert gram_ids(keys, each_alone, 3).lengths.tolist() == [0, 1, 1]


def test_gram_hashes_never_change():
    """Saved models are indexed by them."""
    sightings = GramKinds(tokens=2, letters=2).sightings(["é"], Ragged.from_rows([[5, 6]]))
    assert (sightings >> 32).tolist() == [642982969, 2283514496, 2362281209, 3022822126, 3558095017]


@given(st.text("ab ", max_size=900))
def test_pieces_lose_nothing(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clean, "PIECE_CHARACTERS", 250)
        pieces = list(clean.pieces(text))
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= 500


def test_marks_and_clitics_are_set_apart_as_in_a_treebank():
    assert clean.with_marks_apart("it's fun,\nisn't it?") == "it 's fun , is n't it ?"


def test_calibration_finds_the_true_temperature_and_drops_a_useless_branch():
    random = np.random.default_rng(0)
    true = random.normal(size=(5000, 3)) * 2
    targets = random.multinomial(1, mixing.softmax(true))
    logits = np.stack([true * 4, random.normal(size=true.shape)], 1)
    mix = mixing.fit_mix(logits, random.choice([5, 500], 5000), targets)
    assert mix == pytest.approx(np.array([[0.25, 0], [0.25, 0]]), abs=0.07)


def test_the_metrics_on_a_worked_example():
    chances = np.array([[0.85, 0.15], [0.85, 0.15], [0.15, 0.85], [0.15, 0.85]])
    scores = metrics.score(np.array([0, 0, 0, 1]), chances, ["x", "y"])
    assert scores["confusion"] == {"x": {"x": 2, "y": 1}, "y": {"x": 0, "y": 1}}
    assert scores["labels"]["y"] == pytest.approx(
        {"precision": 0.5, "recall": 1, "f1": 2 / 3, "count": 1}
    )
    headline = [scores[name] for name in ("accuracy", "macro_f1", "calibration_error")]
    assert headline == pytest.approx([0.75, (0.8 + 2 / 3) / 2, 0.1])


def test_phrases_are_weighed_by_leaving_them_out():
    def log_odds(texts):
        return np.array([2 * t.count("great") + t.count("fine") - t.count("bad") for t in texts])

    phrases = telling_phrases("A fine start, a bad middle<br />a great end. Then home.", log_odds)
    assert [(each.text, each.weight) for each in phrases] == [
        ("a great end.", 2),
        ("A fine start,", 1),
    ]


def judged(count, seed=0):
    """Two branches that both see the truth, the first through less noise."""
    random = np.random.default_rng(seed)
    truth = random.normal(0, 4, count)
    leans = truth[:, None] + random.normal(0, [0.3, 1.0], (count, 2))
    logits = np.stack([np.zeros_like(leans), leans], -1)
    return logits, np.full(count, 200), np.eye(2)[(truth > 0).astype(int)], leans[:, 0] > 0


def test_the_shortcut_settles_only_what_the_whole_model_would_agree_with():
    shortcut = Shortcut.fit(*judged(20_000))
    logits, tokens, _, answers = judged(20_000, seed=1)
    chances = mixing.softmax(mixing.mixed(logits[:, 1:], tokens, np.array(shortcut.mix)))
    is_settled = chances.max(1) >= shortcut.bar
    assert 0.5 < is_settled.mean() < 0.9
    assert (chances.argmax(1) != answers)[is_settled].mean() < 0.005


def test_there_is_no_shortcut_without_enough_long_texts_to_prove_it():
    logits, tokens, targets, answers = judged(20_000)
    assert Shortcut.fit(logits, tokens // 10, targets, answers) is None
    assert Shortcut.fit(*judged(200)) is None
