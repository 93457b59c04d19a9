"""The default way to find case: a word tagger that reads the lexicon's counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Self

import numpy as np

from zoo_core import Examples, Runner
from zoo_core.examples import IGNORED, Array, Batch
from zoo_core.threads import in_parallel
from zoo_truecase import features
from zoo_truecase.corpus import blocks, count
from zoo_truecase.dotted import Dots
from zoo_truecase.lexicon import Lexicon, Tally
from zoo_truecase.roughen import roughened
from zoo_truecase.shapes import read_case
from zoo_truecase.task import Settings, Truecase
from zoo_truecase.vocabulary import PADDING, UNKNOWN, Vocabulary
from zoo_truecase.words import Words

if TYPE_CHECKING:
    from numpy.random import Generator

WINDOW_SLOTS = 2048
RAREST_WORD = 5
WORD_DROPOUT = 0.1
AFFIX_DROPOUT = 0.15
#: The share of the training rows that lose their punctuation, anew in each epoch.
BARE_SHARE = 0.15


@dataclass(eq=False)
class Tagging(Truecase):
    tokenizer: Vocabulary
    #: The exact counts, when just fitted.
    tally: Tally | None = None

    @classmethod
    def fit(cls, records: Sequence[str], settings: Settings) -> Self:
        tally = count(records).pruned(settings.pairs)
        totals = tally.occurrences().sum(1)
        commonest = np.argsort(-totals, kind="stable")[: settings.vocabulary]
        keys = tally.words.keys[commonest[totals[commonest] >= RAREST_WORD]]
        vocabulary = Vocabulary.of(keys, map(Words, blocks(records)))
        return cls(settings, tally.lexicon(), Dots.of(records), vocabulary, tally)

    def adapt(self, records: Sequence[str]) -> Self:
        tally = count(records).on_top_of(self.lexicon).pruned(2 * self.settings.pairs)
        dots = Dots.of(records, self.dots)
        return type(self)(self.settings, tally.lexicon(), dots, self.tokenizer, tally)

    def sizes(self) -> dict[str, int]:
        return {**super().sizes(), "trait_ids": features.FIRST_AFFIX + self.settings.affix_buckets}

    def examples(self, records: Sequence[str], training: bool) -> Examples:
        random = Random(0)
        parts: dict[str, list[Array]] = {}
        for lines in blocks(records):
            if training and self.tally:
                words = Words([*lines, *roughened(lines, self.settings.rough_share, random)])
                evidence = self.tally.evidence_without(Tally.of([Words(lines)]), words)
            else:
                words = Words(lines)
                evidence = self.lexicon.evidence(words)
            places = features.slots(words)
            length = -(-(places.max(initial=-1) + 1) // features.ROW_SLOTS) * features.ROW_SLOTS
            stream = self._inputs(words, evidence, places, length)
            stream["shapes"] = np.full(length, IGNORED, np.int8)
            stream["shapes"][places], _ = read_case(words)
            for name, array in stream.items():
                parts.setdefault(name, []).append(
                    array.reshape(-1, features.ROW_SLOTS, *array.shape[1:])
                )
        return Examples(**{name: np.concatenate(parts.pop(name)) for name in list(parts)})

    def augment(self, batch: Batch, random: "Generator") -> Batch:
        words = batch["words"]
        hidden = (random.random(words.shape) < WORD_DROPOUT) & (words != PADDING)
        traits, is_bare = batch["traits"].copy(), random.random(len(words)) < BARE_SHARE
        ends_line = np.roll(words[is_bare] == PADDING, -1, 1)
        traits[is_bare] = features.unpunctuated(traits[is_bare], ends_line)
        # Six affixes all but name a word, and would let the network learn rare ones by heart.
        affixes = traits[..., -features.AFFIXES :]
        affixes[random.random(affixes.shape, np.float32) < AFFIX_DROPOUT] = features.NO_AFFIX
        return {**batch, "words": np.where(hidden, UNKNOWN, words), "traits": traits}

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        return cls(settings, Lexicon.load(folder), Dots.load(folder), Vocabulary.load(folder))

    def _inputs(self, words: Words, evidence: Array, places: Array, length: int) -> Batch:
        traits = features.traits(words, self.settings.affix_buckets)
        ids = self.tokenizer.ids(words)
        return features.lay_out(places, length, words=ids, traits=traits, evidence=evidence)

    def patterns(self, runner: Runner, words: Words) -> Array:
        """Overlapping windows give the answers that one pass would."""
        places = features.slots(words)
        length = places[-1] + 1
        stream = self._inputs(words, self.lexicon.evidence(words), places, length)

        def tag_window(start: int) -> Array:
            first, last = max(start - features.REACH, 0), start + WINDOW_SLOTS + features.REACH
            (logits,) = runner("forward", **{k: v[None, first:last] for k, v in stream.items()})
            return np.asarray(logits[0, start - first :][:WINDOW_SLOTS].argmax(-1))

        shapes = np.concatenate(in_parallel(tag_window, range(0, length, WINDOW_SLOTS)))
        return self.lexicon.patterns_for(words, shapes.take(places))
