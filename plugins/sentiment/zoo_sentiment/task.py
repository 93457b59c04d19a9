"""The classification task."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from zoo_core import Column, Examples, Runner, Task, setting
from zoo_core.examples import Array
from zoo_core.files import TEXT
from zoo_core.folder import WEIGHTS_FILE
from zoo_core.text import Subwords, WordTokenizer
from zoo_core.weights import read_weights
from zoo_sentiment import SHIPPED_MODEL, encoder, metrics, mixing, transfer
from zoo_sentiment.architectures import ARCHITECTURES, suggested_settings
from zoo_sentiment.encoder import Encoder
from zoo_sentiment.explain import Phrase, telling_phrases
from zoo_sentiment.labels import Labelled, Labels, is_about_mood
from zoo_sentiment.reading import Reading
from zoo_sentiment.shortcut import Shortcut

log = logging.getLogger(__name__)

LABELS_FILE = "labels.json"


@dataclass(frozen=True)
class Verdict:
    #: None, with no scores, for a text with nothing in it.
    label: str | None
    score: float | None
    scores: dict[str, float]
    #: Only with `explain`.
    phrases: list[Phrase] | None = None


class Sentiment(Task[Labelled, Verdict]):
    architectures = ARCHITECTURES
    columns = (
        TEXT,
        Column("label", ("sentiment", "class", "category", "intent", "polarity", "target")),
        Column("teacher_scores", required=False, structured=True),
    )
    sample = Path(__file__).with_name("sample.csv")
    headline = "accuracy"
    limits = (
        "It gives one label to a whole text, always among those it was trained on. Its chances are "
        "calibrated for text like its validation data, and may be too sure on other text."
    )

    Settings = encoder.Settings

    @dataclass(frozen=True)
    class Options:
        labels: tuple[str, ...] = setting((), "Choose only among these, as in positive,negative.")
        explain: bool = setting(False, "Show the phrases that drove each answer.")

    def __init__(self, encoder: Encoder, labels: Labels) -> None:
        self.encoder = encoder
        self.tokenizer = encoder.tokenizer
        self.labels = labels
        self.mix: Array | None = None
        self.shortcut: Shortcut | None = None

    @classmethod
    def record(cls, cells: Mapping[str, Any]) -> Labelled:
        return Labelled.from_cells(cells)

    @classmethod
    def stratum(cls, record: Labelled, settings: encoder.Settings) -> str:
        return record.label.casefold()

    @classmethod
    def suggest(cls, records: Sequence[Labelled], arch: str, fine_tuning: bool) -> dict[str, Any]:
        return suggested_settings(records, arch, fine_tuning)

    @classmethod
    def fit(cls, records: Sequence[Labelled], settings: encoder.Settings) -> Self:
        labels = Labels.of(records)
        labels.check_learnable(len(records))
        return cls._learning(
            Encoder.fit([each.text for each in records], settings), labels, records
        )

    def adapt(self, records: Sequence[Labelled]) -> Self:
        labels = Labels.of(records)
        if all(name in self.labels for name in labels.names):
            return self._learning(self.encoder, self.labels, records)
        labels.check_learnable(len(records))
        blank = replace(self.encoder, gram_keys=self.encoder.gram_keys[:0])
        return self._learning(blank, labels, records)

    @classmethod
    def _learning(cls, encoder: Encoder, labels: Labels, records: Sequence[Labelled]) -> Self:
        # A teacher's guesses say what the teacher believes, not which n-grams are telling.
        certain = [each for each in records if not each.scores]
        places = np.array([labels.place(each.label) for each in certain])
        return cls(encoder.with_grams([each.text for each in certain], places), labels)

    def add_words(self, words: Iterable[str]) -> None:
        if isinstance(self.tokenizer, WordTokenizer):
            self.tokenizer.add_words(words, self.encoder.settings.vocabulary)

    def sizes(self) -> dict[str, int]:
        return {**super().sizes(), "labels": len(self.labels), "grams": len(self.encoder.gram_keys)}

    def first_weights(self, base: Self | None, weights: Mapping[str, Array]) -> Mapping[str, Array]:
        if not base and self.encoder.settings.pretrained and isinstance(self.tokenizer, Subwords):
            weights = read_weights(SHIPPED_MODEL / WEIGHTS_FILE)
            weights = transfer.for_more_tokens(weights, self.tokenizer)
            if not is_about_mood(self.labels.names):
                weights = transfer.only_embedding(weights)  # the layers see nothing but mood
        if not base or base.labels is not self.labels:
            weights = transfer.without_labels(weights)
        if (salience := self.encoder.salience) is None:
            return weights
        old_keys = (base or self).encoder.gram_keys
        return transfer.for_more_grams(weights, old_keys, self.encoder.gram_keys, salience)

    def examples(self, records: Sequence[Labelled], training: bool) -> Examples:
        settings = self.encoder.settings
        inputs, owners = self.encoder.encode([each.text for each in records])
        targets = self.labels.targets(records)
        weights = targets @ (targets.sum(0) + 1) ** -settings.balance
        # Fine-tuning on only some of a model's labels must not teach it that the rest never occur.
        in_play = targets.any(0) if training else np.ones(len(self.labels), bool)
        smoothed = targets + settings.smoothing * (in_play / in_play.sum() - targets)
        return Examples(
            **inputs.fields,
            targets=smoothed[owners].astype(np.float32),
            weights=(weights / weights.mean())[owners],
            in_play=np.tile(in_play, (len(owners), 1)),
        )

    def calibrate(self, runner: Runner, records: Sequence[Labelled]) -> None:
        reading = Reading(runner, *self.encoder.encode([each.text for each in records]))
        logits, tokens, targets = reading.logits(), reading.tokens, self.labels.targets(records)
        self.mix = mixing.fit_mix(logits, tokens, targets)
        answers = self._mixed(logits, tokens).argmax(1)
        self.shortcut = Shortcut.fit(logits, tokens, targets, answers)

    def save(self, folder: Path) -> None:
        self.encoder.save(folder)
        mix = None if self.mix is None else self.mix.round(4).tolist()
        shortcut = self.shortcut and asdict(self.shortcut)
        saved = {"labels": self.labels.names, "mix": mix, "shortcut": shortcut}
        (folder / LABELS_FILE).write_text(json.dumps(saved, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path, settings: encoder.Settings) -> Self:
        saved = json.loads((folder / LABELS_FILE).read_bytes())
        task = cls(Encoder.load(folder, settings), Labels(saved["labels"]))
        task.mix = saved["mix"] and np.array(saved["mix"])
        task.shortcut = saved["shortcut"] and Shortcut(**saved["shortcut"])
        return task

    def effort(self, options: Options) -> int:
        return 16 if options.explain else 1

    def predict(self, runner: Runner, texts: Sequence[str], options: Options) -> list[Verdict]:
        allowed = sorted({*map(self.labels.place, options.labels)} or range(len(self.labels)))
        names = [self.labels.names[place] for place in allowed]
        chances, tokens = self._chances(runner, texts, np.array(allowed))
        rows = zip(
            chances.round(6).tolist(), chances.argmax(1).tolist(), tokens.tolist(), strict=True
        )
        verdicts = [
            Verdict(names[best], row[best], dict(zip(names, row, strict=True)))
            if has_tokens
            else Verdict(None, None, {})
            for row, best, has_tokens in rows
        ]
        if not options.explain:
            return verdicts
        return [
            replace(verdict, phrases=self._explain(runner, text, verdict))
            for text, verdict in zip(texts, verdicts, strict=True)
        ]

    def evaluate(self, runner: Runner, records: Sequence[Labelled]) -> dict[str, Any]:
        gold = np.array([self.labels.place(each.label) for each in records])
        allowed = np.unique(gold) if len(set(gold)) > 1 else np.arange(len(self.labels))
        names = [self.labels.names[place] for place in allowed]
        if len(allowed) < len(self.labels):
            log.warning("Choosing only among the labels in the data: %s.", ", ".join(names))
        chances, _ = self._chances(runner, [each.text for each in records], allowed)
        return metrics.score(np.searchsorted(allowed, gold), chances, names)

    def to_json(self, answer: Verdict) -> dict[str, Any]:
        keys = {"label": answer.label, "score": answer.score, "scores": answer.scores}
        return (
            keys if answer.phrases is None else keys | {"phrases": [*map(asdict, answer.phrases)]}
        )

    def to_text(self, answer: Verdict) -> str:
        if answer.label is None:
            return ""
        phrases = [" ".join(each.text.split()) for each in answer.phrases or []]
        return "\t".join([answer.label, f"{answer.score:.3f}", *phrases])

    def _explain(self, runner: Runner, text: str, verdict: Verdict) -> list[Phrase]:
        rivals = [self.labels.place(name) for name in verdict.scores if name != verdict.label]
        if verdict.label is None or not rivals:
            return []
        chosen = self.labels.place(verdict.label)

        def log_odds(texts: Sequence[str]) -> Array:
            reading = Reading(runner, *self.encoder.encode(texts))
            logits = self._mixed(reading.logits(), reading.tokens)
            odds = logits[:, chosen] - np.logaddexp.reduce(logits[:, rivals], 1)
            return np.asarray(np.where(reading.tokens, odds, -np.log(len(rivals))))

        return telling_phrases(text, log_odds)

    def _chances(self, runner: Runner, texts: Sequence[str], allowed: Array) -> tuple[Array, Array]:
        """Each text's chances of the allowed labels, and its count of tokens."""
        reading = Reading(runner, *self.encoder.encode(texts))
        chances, is_open = np.empty((len(texts), len(allowed))), np.ones(len(texts), bool)
        if self.shortcut:
            settled, sure = self.shortcut.settle(reading, allowed)
            chances[settled], is_open[settled] = sure, False
        if is_open.any():
            logits = self._mixed(reading.logits(is_open), reading.tokens[is_open])
            chances[is_open] = mixing.softmax(logits[:, allowed])
        return chances, reading.tokens

    def _mixed(self, logits: Array, tokens: Array) -> Array:
        mix = mixing.even_mix(logits.shape[1]) if self.mix is None else self.mix
        return mixing.mixed(logits, tokens, mix)
