"""The kind of chat model that replies only with stored answers."""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import numpy as np

from zoo_chat import SHIPPED_MODEL
from zoo_chat.conversation import Turns
from zoo_chat.task import Chat, Options, Reply
from zoo_core import Examples, Ragged, Runner
from zoo_core.examples import Array
from zoo_core.folder import WEIGHTS_FILE
from zoo_core.text import CasedSubwords
from zoo_core.text.cased import CASES, END
from zoo_core.text.grams import GramKinds, choose_grams, gram_ids, rows_of
from zoo_core.weights import read_arrays, read_weights, write_arrays

ANSWERS_FILE, GRAMS_FILE = "answers.json", "grams.safetensors"
QUESTION_CHARACTERS = 1000
_QUESTION_TOKENS = 64
_GRAMS, _MOST_GRAMS = GramKinds(tokens=2, letters=5), 60_000
_FEW_WORDINGS = 2
#: For few and for many answers, the nearness at which confidence is one half. The more there are,
#: the nearer one of them comes by chance.
_EVEN_ODDS = {30: 0.45, 250: 0.55}
_STEEPNESS = 12


@dataclass(eq=False)
class Retriever(Chat):
    headline = "accuracy"
    limits = (
        "It gives only answers from its training data, which it stores. It may give the wrong one "
        "of them, and reads no earlier turns."
    )

    tokenizer: CasedSubwords
    answers: list[str]
    gram_keys: Array
    #: What follows from counting the data. A saved model has these among its weights.
    counted: Mapping[str, Array] = field(default_factory=dict)

    @classmethod
    def fit(cls, records: Sequence[Turns], settings: Any) -> Self:
        return cls(CasedSubwords.load(SHIPPED_MODEL), [], np.empty(0)).adapt(records)

    def adapt(self, records: Sequence[Turns]) -> Self:
        """Only the new answers are kept: an old one may be what the user means to withdraw."""
        questions, answers = _pairs(records)
        places = {answer: place for place, answer in enumerate(dict.fromkeys(answers))}
        targets = np.array([places[each] for each in answers])
        keys, salience = choose_grams([(self._read(questions)[1], targets)], _MOST_GRAMS, focus=0)
        # The encoder needs several wordings of a question to learn from. Until then, n-grams lead.
        wordings = np.bincount(targets).astype(np.float32)
        read = wordings / (wordings + _FEW_WORDINGS) / 2
        counted = {"salience": np.pad(salience, (1, 0)), "shares": np.stack([[read], [1 - read]])}
        return type(self)(self.tokenizer, [*places], keys, counted)

    def sizes(self) -> dict[str, int]:
        vocabulary = len(self.tokenizer.spellings) * CASES
        return {
            "vocabulary": vocabulary,
            "answers": len(self.answers),
            "grams": len(self.gram_keys),
        }

    def first_weights(self, base: Self | None, weights: Mapping[str, Array]) -> Mapping[str, Array]:
        weights = weights or read_weights(SHIPPED_MODEL / WEIGHTS_FILE)
        encoder = {name: each for name, each in weights.items() if name.startswith("read")}
        return {**encoder, **self.counted}

    def examples(self, records: Sequence[Turns], training: bool) -> Examples:
        questions, answers = _pairs(records)
        places = {answer: place for place, answer in enumerate(self.answers)}
        known = [(q, places[a]) for q, a in zip(questions, answers, strict=True) if a in places]
        inputs, _ = self._inputs([question for question, _ in known])
        return Examples(**inputs.fields, answers=np.array([place for _, place in known], np.int64))

    def save(self, folder: Path) -> None:
        self.tokenizer.save(folder)
        write_arrays(folder / GRAMS_FILE, {"keys": self.gram_keys})
        (folder / ANSWERS_FILE).write_text(json.dumps(self.answers, indent=0) + "\n")

    @classmethod
    def load(cls, folder: Path, settings: Any) -> Self:
        answers = json.loads((folder / ANSWERS_FILE).read_bytes())
        return cls(CasedSubwords.load(folder), answers, read_arrays(folder / GRAMS_FILE)["keys"])

    def effort(self, options: Options) -> int:
        return 2

    def predict(self, runner: Runner, texts: Sequence[str], options: Options) -> list[Reply]:
        inputs, familiarity = self._inputs(texts)
        best = inputs.map_batches(lambda batch: _nearest(runner("forward", **batch)[0]))
        # The network never sees an unknown n-gram, so a few chance matches would look like a fit.
        nearness = best[:, 1] * np.sqrt(familiarity)
        even = np.interp(np.log(len(self.answers)), np.log([*_EVEN_ODDS]), [*_EVEN_ODDS.values()])
        confidence = 1 / (1 + np.exp(_STEEPNESS * (even - nearness)))
        confidence *= [bool(text.strip()) for text in texts]
        return [
            Reply(self.answers[int(place)], sure)
            if sure and sure >= options.threshold
            else Reply(options.fallback, sure, is_fallback=True)
            for place, sure in zip(best[:, 0].tolist(), confidence.tolist(), strict=True)
        ]

    def evaluate(self, runner: Runner, records: Sequence[Turns]) -> dict[str, Any]:
        """Where the answer is none of those stored, the fallback is the right reply."""
        questions, answers = _pairs(records)
        replies, stored = self.predict(runner, questions, Options()), set(self.answers)
        right = [
            answer not in stored if reply.is_fallback else reply == answer
            for reply, answer in zip(replies, answers, strict=True)
        ]
        return {
            "accuracy": fmean(right),
            "fallback_rate": fmean(each.is_fallback for each in replies),
        }

    def _inputs(self, questions: Sequence[str]) -> tuple[Examples, Array]:
        """The network's inputs, and the share of each question's n-grams that are known."""
        ids, sightings = self._read(questions)
        grams = gram_ids(self.gram_keys, sightings, len(ids))
        return Examples(ids=ids, grams=grams), grams.lengths / np.bincount(rows_of(sightings))

    def _read(self, questions: Sequence[str]) -> tuple[Ragged, Array]:
        plain = [*map(_plain, questions)]
        rows = [
            [END, *ids[:_QUESTION_TOKENS].tolist(), END] for ids in self.tokenizer.encode(plain)
        ]
        ids = Ragged.from_rows(rows)
        return ids, _GRAMS.sightings(plain, ids)


def _nearest(nearness: Array) -> Array:
    """For each row, the best answer's place and its nearness."""
    return np.column_stack([nearness.argmax(1), nearness.max(1)])


def _pairs(records: Sequence[Turns]) -> tuple[list[str], list[str]]:
    """The first speaker asks, and the second answers."""
    questions = [question for turns in records for question in turns[:-1:2]]
    return questions, [answer for turns in records for answer in turns[1::2]]


def _plain(question: str) -> str:
    """Case and a closing mark say how a person types, and not what they ask."""
    text = unicodedata.normalize("NFKC", question.strip()[:QUESTION_CHARACTERS]).casefold()
    return " ".join(text.replace("’", "'").split()).rstrip(" .?!")
