"""The truecasing task: all that follows once a network has proposed each word's case."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, Self

import numpy as np

from zoo_core import Runner, Task, setting
from zoo_core.examples import Array
from zoo_truecase import corpus, features, metrics
from zoo_truecase.architectures import ARCHITECTURES
from zoo_truecase.dotted import Dots
from zoo_truecase.keep import in_addresses, words_to_rewrite
from zoo_truecase.lexicon import Lexicon
from zoo_truecase.shapes import write_case
from zoo_truecase.terms import Terms
from zoo_truecase.words import Words, as_text

_KINDS = {
    "counts": "zoo_truecase.tagging:Tagging",
    "words": "zoo_truecase.classic:ByWord",
    "letters": "zoo_truecase.classic:ByLetter",
}
#: A line break with text on both sides of it.
_SOFT_BREAK = re.compile(r"(?<=\S)[ \t]*+(?:\r\n?+|\n)[ \t]*+(?=\S)")


@dataclass(frozen=True)
class Settings:
    reads: Literal["counts", "words", "letters"] = setting(
        "counts", "What the network is given. It follows from the architecture."
    )
    vocabulary: int = setting(26_000, "The most words with an embedding.", minimum=2)
    affix_buckets: int = setting(32_768, "Embeddings for affixes.", minimum=1, maximum=65_000)
    pairs: int = setting(1_100_000, "The most word pairs in the lexicon.", minimum=1)
    rough_share: float = setting(0.25, "Lines also shown in a rougher form.", minimum=0, maximum=1)
    least_titles: int = setting(0, "Keep lines with this many title-case tokens.", minimum=0)
    most_tokens: int | None = setting(None, "Keep lines with no more tokens.", minimum=1)
    drop_quotes: bool = setting(False, "Leave out the tokens `` and ''.")
    detokenize: bool = setting(False, "Join a treebank's tokens into running text.")


@dataclass(frozen=True)
class Options:
    recase: bool = setting(False, "Decide every word anew, even one that has capitals.")
    terms: str | None = setting(None, "Words and phrases in their right case.", is_path=True)
    wrapped: bool = setting(False, "Read hard-wrapped lines as one, up to a blank line.")
    sentence_capitals: bool = setting(True, "Give a capital to each sentence's first word.")


@dataclass(eq=False)
class Truecase(Task[str, str]):
    """`fit` and `load` give the kind that the settings call for."""

    architectures = ARCHITECTURES
    sample = Path(__file__).with_name("sample.txt")
    headline = "f1"
    limits = (
        "Each line is cased on its own, as if it began a sentence. Names and styles that the "
        "training text never showed are guessed from spelling and context."
    )
    Settings = Settings
    Options = Options

    settings: Any
    lexicon: Lexicon
    #: Only for a language that has a dotted and a dotless i.
    dots: Dots | None

    @classmethod
    def record(cls, cells: Mapping[str, Any]) -> str:
        if not cells["text"].strip():
            raise ValueError("the text is empty.")
        return str(cells["text"])

    @classmethod
    def select(cls, records: list[str], settings: Any) -> list[str]:
        limits = settings.least_titles, settings.most_tokens
        return corpus.filtered(records, *limits, settings.drop_quotes, settings.detokenize)

    @classmethod
    def suggest(cls, records: Sequence[str], arch: str, fine_tuning: bool) -> dict[str, Any]:
        if arch != "tagger":
            return {}
        words = sum(map(len, records)) // 6
        return {
            "epochs": 2 if fine_tuning else 4,
            "optimizer": "muon",
            "batch_tokens": min(max(words // 300, 2 * features.ROW_SLOTS), 8192),
            "learning_rate": 3e-4 if fine_tuning else 4e-3,
            "weight_decay": 0.3,
        }

    @classmethod
    def fit(cls, records: Sequence[str], settings: Any) -> Self:
        task: Self = resolve_name(_KINDS[settings.reads]).fit(records, settings)
        return task

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.lexicon.save(folder)
        if self.dots:
            self.dots.save(folder)

    @classmethod
    def load(cls, folder: Path, settings: Any) -> Self:
        task: Self = resolve_name(_KINDS[settings.reads]).load(folder, settings)
        return task

    @abstractmethod
    def patterns(self, runner: Runner, words: Words) -> Array:
        """The case that the network proposes for each word, with a bit for each letter."""

    def text_format(self, options: Any) -> str:
        return "paragraphs" if options.wrapped else "text"

    def predict(self, runner: Runner, texts: Sequence[str], options: Any) -> list[str]:
        terms = Terms.read(options.terms) if options.terms else None
        words = Words(map(_unwrapped, texts) if options.wrapped else texts)
        if not words:
            return list(texts)
        patterns, is_settled = self.patterns(runner, words), np.full(len(words), options.recase)
        if not options.sentence_capitals:
            is_common = self.lexicon.owes_capital_to_place(words, patterns)
            patterns[is_common], is_settled[is_common] = 0, True
        is_free = ~in_addresses(words)
        codes = write_case(words, patterns, words_to_rewrite(words, patterns, is_free, is_settled))
        if self.dots:
            self.dots.correct(words, codes)
        cased = terms.applied(as_text(codes), words, is_free) if terms else as_text(codes)
        ends = accumulate(len(text) + 1 for text in texts)
        answers = [cased[end - len(text) : end] for text, end in zip(texts, ends, strict=True)]
        return [*map(_rewrapped, answers, texts)] if options.wrapped else answers

    def evaluate(self, runner: Runner, records: Sequence[str]) -> dict[str, float]:
        lower = Dots.lower if self.dots else str.lower
        lowered = ([*map(lower, lines)] for lines in corpus.blocks(records))
        guesses = (line for lines in lowered for line in self.predict(runner, lines, Options()))
        return metrics.score(records, guesses)


def _unwrapped(text: str) -> str:
    return _SOFT_BREAK.sub(lambda found: " " * len(found[0]), text)


def _rewrapped(cased: str, original: str) -> str:
    letters = list(cased)
    for found in _SOFT_BREAK.finditer(original):
        letters[found.start() : found.end()] = found[0]
    return "".join(letters)
