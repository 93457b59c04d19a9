"""The titles task."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from zoo_core import Architecture, Column, Examples, Runner, Task, ZooError
from zoo_core.examples import Array, Batch
from zoo_core.likelihood import language_metrics, size_in_bytes
from zoo_core.text import tidy
from zoo_titles import hints, options, script
from zoo_titles.brief import LONGEST_PREFIX, Brief
from zoo_titles.drafting import Drafter
from zoo_titles.editor import choose_titles
from zoo_titles.fingerprints import Fingerprints
from zoo_titles.script import Script, Subwords

NORMS_FILE = "norms.json"
#: How quickly a score falls as a title gets costlier than the typical one.
_STEEPNESS = 7.0

_WORD_LSTM = {
    "tokens": "words", "vocabulary": 250, "optimizer": "adamw", "learning_rate": 2e-3,
    "epochs": 10, "checks": 10, "batch_size": 8, "patience": None,
}  # fmt: skip


@dataclass(frozen=True)
class Rating:
    text: str
    #: From 0 to 1. A typical title gets 0.5, and an empty one None.
    score: float | None
    bits_per_byte: float | None


@dataclass(eq=False)
class Titles(Task[str, list[str] | Rating]):
    architectures = {  # noqa: RUF012
        "lstm": Architecture("zoo_titles.network:SubwordLSTM"),
        "word-lstm": Architecture("zoo_titles.reference:WordLSTM", _WORD_LSTM),
    }
    columns = (Column("text", ("title", "name", "headline", "prefix")),)
    sample = Path(__file__).with_name("sample.txt")
    headline = "bits_per_byte"
    limits = (
        "Its titles are invented, and may be nonsense. None is a copy of a training title, but one "
        "may come close to it, or match a real title that the model never saw."
    )
    Settings = script.Settings
    Options = options.Options

    script: Script
    seen: Fingerprints
    #: How many training titles have each number of words.
    word_counts: Array
    #: The median bits per byte of the validation titles.
    typical_bits: float = 2.0

    def __post_init__(self) -> None:
        self.tokenizer = self.script.tokenizer

    @classmethod
    def record(cls, cells: Mapping[str, Any]) -> str:
        if not (title := tidy(cells["text"])):
            raise ValueError("the title is empty.")
        if len(title) > LONGEST_PREFIX:
            raise ValueError(f"a title may have {LONGEST_PREFIX:,} characters. Put one on a line.")
        return title

    @classmethod
    def suggest(cls, records: Sequence[str], arch: str, fine_tuning: bool) -> dict[str, Any]:
        if arch != "lstm":
            return {}
        words = sum(len(each.split()) for each in records)
        suggested = {
            "optimizer": "muon",
            "learning_rate": 6e-3,
            "weight_decay": 0.15,
            "epochs": 4,
            "batch_tokens": min(max(words // 40, 256), 6144),
        }
        if fine_tuning:
            return suggested | {"learning_rate": 1e-3, "weight_decay": 0.01, "epochs": 3}
        if words > 300_000:
            return suggested
        # On a short list, the validation loss is mostly the cost of words that were never seen. It
        # is lowest long before the titles read well, so the last weights are kept.
        epochs = min(round(14 * (10_000 / (words + 1)) ** 0.35), 40)
        small = {"width": 128, "cells": 256, "hidden": 256, "layers": 1, "dropout": 0.3}
        return suggested | small | {"epochs": epochs, "checks": 1}

    @classmethod
    def fit(cls, records: Sequence[str], settings: Any) -> Self:
        seen = Fingerprints().with_titles(records)
        return cls(Script.fit(records, settings), seen, _word_counts(records))

    def adapt(self, records: Sequence[str]) -> Self:
        return type(self)(self.script, self.seen.with_titles(records), _word_counts(records))

    def sizes(self) -> dict[str, int]:
        return {"vocabulary": len(self.script.spellings) * self.script.cases}

    def examples(self, records: Sequence[str], training: bool) -> Examples:
        return Examples(ids=self.script.encode(records).followed_by(self.script.end))

    def augment(self, batch: Batch, random: np.random.Generator) -> Batch:
        pieces = batch["ids"] // self.script.cases
        starts_word, is_wordlike = self.script.starts_word[pieces], self.script.is_wordlike[pieces]
        return batch | hints.drawn(starts_word, is_wordlike, random)

    def calibrate(self, runner: Runner, records: Sequence[str]) -> None:
        self.seen = self.seen.with_titles(records)  # held out, but the user's own all the same
        self.typical_bits = float(np.median(self._bits_per_byte(runner, records)))

    def save(self, folder: Path) -> None:
        self.tokenizer.save(folder)
        self.seen.save(folder)
        norms = {"word_counts": self.word_counts.tolist(), "typical_bits": self.typical_bits}
        (folder / NORMS_FILE).write_text(json.dumps(norms) + "\n")

    @classmethod
    def load(cls, folder: Path, settings: Any) -> Self:
        norms = json.loads((folder / NORMS_FILE).read_bytes())
        counts, typical = np.array(norms["word_counts"]), norms["typical_bits"]
        return cls(Script.load(folder, settings), Fingerprints.load(folder), counts, typical)

    def default_text(self, options: Any) -> str:
        if options.score:
            raise ZooError("Give the titles to score: as TEXT, or with -i FILE (- for a pipe).")
        return ""

    def effort(self, options: Any) -> int:
        return 1 if options.score else 2 * int(options.n) + 40

    def predict(self, runner: Runner, texts: Sequence[str], options: Any) -> list[Any]:
        if options.score:
            return self._rate(runner, texts)
        briefs = [Brief.of(text, options, self.script.usual_words) for text in texts]
        return [
            choose_titles(Drafter(runner, self.script, b, self.word_counts), b, self.seen, options)
            for b in briefs
        ]

    def evaluate(self, runner: Runner, records: Sequence[str]) -> dict[str, Any]:
        chances, tokens = self._log_chances(runner, records)
        is_lossless = isinstance(self.script, Subwords)
        return language_metrics(float(chances.sum()), tokens, records, is_lossless)

    def results(self, answer: list[str] | Rating) -> Sequence[str | Rating]:
        return answer if isinstance(answer, list) else [answer]

    def to_text(self, answer: str | Rating) -> str:
        if isinstance(answer, str):
            return answer
        return "" if answer.score is None else f"{answer.score:.4f}\t{tidy(answer.text)}"

    def _rate(self, runner: Runner, texts: Sequence[str]) -> list[Rating]:
        if (longest := max(map(len, texts))) > LONGEST_PREFIX:
            raise ZooError(f"A title may have {LONGEST_PREFIX:,} characters, not {longest:,}.")
        bits = self._bits_per_byte(runner, [*map(tidy, texts)])
        scores = 1 / (1 + (bits / self.typical_bits) ** _STEEPNESS)
        return [
            Rating(text, float(f"{score:.4g}"), round(cost, 4))
            if text.strip()
            else Rating(text, None, None)
            for text, score, cost in zip(texts, scores.tolist(), bits.tolist(), strict=True)
        ]

    def _bits_per_byte(self, runner: Runner, titles: Sequence[str]) -> Array:
        chances, _ = self._log_chances(runner, titles)
        return np.asarray(-chances / math.log(2) / [*map(size_in_bytes, titles)])

    def _log_chances(self, runner: Runner, titles: Sequence[str]) -> tuple[Array, int]:
        examples = self.examples(titles, training=False)
        chances = examples.map_batches(lambda batch: runner("score", **batch)[0])
        return chances.astype(float), int(examples.lengths.sum())


def _word_counts(titles: Sequence[str]) -> Array:
    return np.append(np.bincount([len(each.split()) for each in titles]), 0)
