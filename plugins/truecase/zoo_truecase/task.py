"""The truecasing task."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from zoo_core import Architecture, Examples, Runner, Task, ZooError, setting
from zoo_core.examples import IGNORED, Array, Batch
from zoo_core.runtime.threads import in_parallel
from zoo_truecase import features, metrics
from zoo_truecase.keep import words_to_rewrite
from zoo_truecase.lexicon import Lexicon, Tally
from zoo_truecase.roughen import roughened
from zoo_truecase.shapes import Shape, pattern_of, read_case, write_case
from zoo_truecase.vocabulary import PADDING, UNKNOWN, Vocabulary
from zoo_truecase.words import Words

if TYPE_CHECKING:
    from numpy.random import Generator

#: Lines are counted and held out in blocks, which should be longer than a document.
BLOCK_CHARACTERS = 300_000
FEWEST_BLOCKS = 50
ROW_SLOTS = 128
WINDOW_SLOTS = 4096
#: As far as any network can see, to either side.
MARGIN_SLOTS = features.LINE_GAP * features.MOST_LAYERS
RAREST_WORD = 5
WORD_DROPOUT = 0.1
AFFIX_DROPOUT = 0.15


class Truecase(Task[str, str]):
    architectures: ClassVar = {"tagger": Architecture("zoo_truecase.network:Tagger")}
    headline = "f1"
    limits = (
        "Each line is cased on its own, as if it began a sentence. Names and styles that the "
        "training text never showed are guessed from spelling and context."
    )

    @dataclass(frozen=True)
    class Settings:
        vocabulary: int = setting(26_000, "The most words with an embedding.", minimum=1)
        affix_buckets: int = setting(32_768, "Embeddings for affixes.", minimum=1, maximum=65_000)
        pairs: int = setting(600_000, "The most word pairs in the lexicon.", minimum=1)
        rough_share: float = setting(
            0.2, "Lines also shown cut short or unpunctuated.", minimum=0, maximum=1
        )

    @dataclass(frozen=True)
    class Options:
        recase: bool = setting(False, "Decide every word anew, even one that has capitals.")

    tokenizer: Vocabulary

    def __init__(
        self,
        settings: Settings,
        tokenizer: Vocabulary,
        lexicon: Lexicon,
        tally: Tally | None = None,
    ) -> None:
        self.settings = settings
        self.tokenizer = tokenizer
        self.lexicon = lexicon
        self._tally = tally

    @classmethod
    def record(cls, cells: Mapping[str, Any]) -> str:
        if not cells["text"].strip():
            raise ValueError("the text is empty.")
        return str(cells["text"])

    @classmethod
    def suggest(cls, records: Sequence[str], fine_tuning: bool) -> dict[str, Any]:
        words = sum(map(len, records)) // 6
        return {
            "epochs": 2 if fine_tuning else 4,
            "optimizer": "muon",
            "batch_tokens": min(max(words // 300, 2 * ROW_SLOTS), 8192),
            "learning_rate": 3e-4 if fine_tuning else 4e-3,
            "weight_decay": 0.3,
        }

    @classmethod
    def fit(cls, records: Sequence[str], settings: Settings) -> Self:
        tally = _count(records).pruned(settings.pairs)
        totals = tally.occurrences().sum(1)
        commonest = np.argsort(-totals, kind="stable")[: settings.vocabulary]
        keys = tally.words.keys[commonest[totals[commonest] >= RAREST_WORD]]
        vocabulary = Vocabulary.of(keys, map(Words, _blocks(records)))
        return cls(settings, vocabulary, tally.lexicon(), tally)

    def adapt(self, records: Sequence[str]) -> Self:
        tally = _count(records).on_top_of(self.lexicon).pruned(2 * self.settings.pairs)
        return type(self)(self.settings, self.tokenizer, tally.lexicon(), tally)

    def sizes(self) -> dict[str, int]:
        return {**super().sizes(), "trait_ids": features.FIRST_AFFIX + self.settings.affix_buckets}

    def examples(self, records: Sequence[str], training: bool) -> Examples:
        random = Random(0)
        parts: dict[str, list[Array]] = {}
        for lines in _blocks(records):
            if training and self._tally:
                words = Words([*lines, *roughened(lines, self.settings.rough_share, random)])
                evidence = self._tally.evidence_without(Tally.of([Words(lines)]), words)
            else:
                words = Words(lines)
                evidence = self.lexicon.evidence(words)
            places = features.slots(words)
            length = -(-(places.max(initial=-1) + 1) // ROW_SLOTS) * ROW_SLOTS
            stream = self._inputs(words, evidence, places, length)
            stream["shapes"] = np.full(length, IGNORED, np.int8)
            stream["shapes"][places], _ = read_case(words)
            for name, array in stream.items():
                parts.setdefault(name, []).append(array.reshape(-1, ROW_SLOTS, *array.shape[1:]))
        return Examples(**{name: np.concatenate(parts.pop(name)) for name in list(parts)})

    def augment(self, batch: Batch, random: "Generator") -> Batch:
        words = batch["words"]
        hidden = (random.random(words.shape) < WORD_DROPOUT) & (words != PADDING)
        # Six affixes all but name a word, and would let the network learn rare ones by heart.
        traits = batch["traits"].copy()
        affixes = traits[..., -features.AFFIXES :]
        affixes[random.random(affixes.shape, np.float32) < AFFIX_DROPOUT] = features.NO_AFFIX
        return {**batch, "words": np.where(hidden, UNKNOWN, words), "traits": traits}

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.lexicon.save(folder)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        return cls(settings, Vocabulary.load(folder), Lexicon.load(folder))

    def predict(self, runner: Runner, texts: Sequence[str], options: Options) -> list[str]:
        words = Words(texts)
        if not words:
            return list(texts)
        shapes = self._tag(runner, words)
        patterns = pattern_of(shapes, words.lengths)
        listed = np.flatnonzero(shapes == Shape.LISTED)
        patterns[listed] = np.maximum(self.lexicon.patterns[words.keys[listed]], 1)
        cased = write_case(words, patterns, words_to_rewrite(words, patterns, options.recase))
        ends = accumulate(len(text) + 1 for text in texts)
        return [cased[end - len(text) : end] for text, end in zip(texts, ends, strict=True)]

    def evaluate(self, runner: Runner, records: Sequence[str]) -> dict[str, float]:
        lowered = ([line.lower() for line in lines] for lines in _blocks(records))
        guesses = (
            line for lines in lowered for line in self.predict(runner, lines, self.Options())
        )
        return metrics.score(records, guesses)

    def _inputs(self, words: Words, evidence: Array, places: Array, length: int) -> Batch:
        traits = features.traits(words, self.settings.affix_buckets)
        ids = self.tokenizer.ids(words)
        return features.lay_out(places, length, words=ids, traits=traits, evidence=evidence)

    def _tag(self, runner: Runner, words: Words) -> Array:
        """Each word's shape. Overlapping windows give the answers that one pass would."""
        places = features.slots(words)
        length = places[-1] + 1
        stream = self._inputs(words, self.lexicon.evidence(words), places, length)

        def tag_window(start: int) -> Array:
            first, last = max(start - MARGIN_SLOTS, 0), start + WINDOW_SLOTS + MARGIN_SLOTS
            (logits,) = runner("forward", **{k: v[None, first:last] for k, v in stream.items()})
            return np.asarray(logits[0, start - first :][:WINDOW_SLOTS].argmax(-1))

        return np.concatenate(in_parallel(tag_window, range(0, length, WINDOW_SLOTS))).take(places)


def _count(lines: Sequence[str]) -> Tally:
    tally = Tally.of(map(Words, _blocks(lines)))
    lower, *with_capitals = tally.occurrences().sum(0)
    if not (lower and any(with_capitals)):
        lack = "no capitals" if not any(with_capitals) else "no lower-case words"
        raise ZooError(
            f"The training text has {lack}, so it cannot teach case. Use well-cased text."
        )
    return tally


def _blocks(lines: Sequence[str]) -> Iterator[Sequence[str]]:
    ends = np.cumsum([len(line) for line in lines])
    size = min(max(ends[-1] // FEWEST_BLOCKS, 1), BLOCK_CHARACTERS)
    cuts = (np.flatnonzero(np.diff(ends // size)) + 1).tolist()
    return (lines[start:end] for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True))
