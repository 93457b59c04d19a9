import itertools
import math

import numpy as np
import pytest
from support import unrounded_runner

import zoo_core
from zoo_core import ZooError
from zoo_titles import hints
from zoo_titles.fingerprints import Fingerprints, essence

PARTS = [
    ["The", "A"],
    ["Silent", "Golden", "Broken", "Last", "Hidden", "Wild"],
    ["River", "Garden", "Crown", "Winter", "Lantern", "Orchard"],
    ["of Ash", "of Glass", "at Dusk", "at Sea"],
]
EVERY_TITLE = [" ".join(parts) for parts in itertools.product(*PARTS)]
OWN = [title for place, title in enumerate(EVERY_TITLE) if place % 5 < 3]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("titles") / "books.txt"
    path.write_text("\n".join(OWN))
    return path


@pytest.fixture(scope="module")
def model(data):
    return zoo_core.train("titles", data, data.with_name("model"), quiet=True)


def test_it_writes_more_of_the_list_and_copies_none_even_of_those_held_out(model):
    written = model(n=40, seed=0)
    assert not set(written) & set(OWN)
    assert len(set(written) & set(EVERY_TITLE)) >= 30
    assert all(title in model.task.seen for title in OWN)
    assert not any(b"Golden River" in path.read_bytes() for path in model.folder.iterdir())


def test_bits_per_byte_counts_the_end_mark(model, tmp_path):
    (tmp_path / "one.txt").write_text("The Wild River at Sea\n")
    scores = zoo_core.evaluate(model, tmp_path / "one.txt")
    assert scores["bits_per_byte"] == pytest.approx(math.log2(scores["perplexity"]) * 6 / 22)


def test_stepping_gives_the_chances_that_scoring_does(model):
    ids = model.task.examples(["The Wild River"], training=False).batch(np.array([0]))["ids"]
    runner = unrounded_runner(model)
    (state,), total = runner("start", ids=ids[:, 0]), 0
    no_hints = {"wanted": np.zeros((1, 1), int), "countdown": np.zeros(1, int)}
    for before, after in itertools.pairwise([model.task.script.start, *ids[0]]):
        inputs = {"ids": np.array([before]), "is_open": np.array([False]), "state": state}
        logits, _, state = runner("step", **inputs, **no_hints)
        total += logits[0, after // 3] - np.logaddexp.reduce(logits[0])
    # The score also has each piece's case, of which this model is all but sure.
    assert total - 0.3 < model.runner("score", ids=ids)[0][0] < total + 1e-3


def test_the_reference_model_writes_in_its_own_words(data, tmp_path):
    model = zoo_core.train("titles", data, tmp_path / "m", arch="word-lstm", quiet=True)
    words = set(" ".join(OWN).lower().split())
    written = model(n=5, seed=0, min_words=4)
    assert len(written) == 5 and all(set(each.split()) <= words for each in written)
    assert model("Unseen", n=1, seed=0, min_words=3)[0].startswith("Unseen ")
    assert list(zoo_core.evaluate(model, data)) == ["perplexity"]
    with pytest.raises(ZooError, match="cannot write 'unseen'"):
        model(include="unseen")


def test_fingerprints_ignore_case_and_punctuation_and_survive_saving(tmp_path):
    Fingerprints().with_titles([*OWN, "Café: A Story"]).save(tmp_path)
    seen = Fingerprints.load(tmp_path)
    assert [each for each in EVERY_TITLE if each in seen] == OWN
    assert "CAFE\u0301 - a story!" in seen
    assert essence("深度 学习!") == "深度学习"


def test_hints_count_the_words_left_and_name_whole_words():
    starts_word = np.tile([True, False, True, True, False, False], (500, 1))
    is_wordlike = np.tile([True, True, True, True, False, False], (500, 1))
    drawn = hints.drawn(starts_word, is_wordlike, np.random.default_rng(0))
    assert {*map(tuple, drawn["countdown"].tolist())} == {(0,) * 6, (4, 3, 3, 2, 1, 1)}
    wanted = drawn["is_wanted"]
    assert wanted.any() and (wanted[:, 0] == wanted[:, 1]).all() and not wanted[:, 4:].any()
