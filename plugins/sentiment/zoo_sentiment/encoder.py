"""Turns texts into a network's inputs: token ids and n-gram ids."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np

from zoo_core import Examples, Ragged, setting
from zoo_core.examples import Array
from zoo_core.text import Subwords, WordTokenizer
from zoo_core.text.grams import GramKinds, choose_grams, gram_ids
from zoo_core.weights import read_arrays, write_arrays
from zoo_sentiment import SHIPPED_MODEL
from zoo_sentiment.clean import clean, pieces, with_marks_apart, with_shape_marks

GRAMS_FILE = "grams.safetensors"
CHUNK_CHARACTERS = 1 << 20
#: A user's data adds a token to the shipped ones only if it would be seen this often.
RAREST_NEW_TOKEN = 8


@dataclass(frozen=True)
class Settings:
    tokens: Literal["subwords", "words", "treebank"] = setting(
        "subwords", "subwords; words, as Keras splits them; or treebank, which keeps the marks."
    )
    vocabulary: int = setting(32_000, "The most tokens.", minimum=3, maximum=1_000_000)
    pretrained: bool = setting(True, "Start from the shipped model's embedding.")
    shape_marks: bool = setting(False, "Add tokens for a text's start, its end and its capitals.")
    last_tokens: int | None = setting(None, "Read only this many, from the end.", minimum=1)
    grams: int = setting(500_000, "The most n-grams to add.", minimum=0, maximum=20_000_000)
    token_grams: int = setting(3, "The most tokens in an n-gram.", minimum=0, maximum=8)
    letter_grams: int = setting(4, "The most letters in an n-gram.", minimum=0, maximum=12)
    gram_focus: float = setting(
        0.0, "Favour rare n-grams (0) or those that lean to a label (1).", minimum=0, maximum=1
    )
    balance: float = setting(
        0.5, "Weigh rows equally (0) or labels equally (1).", minimum=0, maximum=1
    )
    smoothing: float = setting(0.05, "Label smoothing.", minimum=0, maximum=0.9)

    def prepare(self, text: str) -> str:
        text = clean(with_shape_marks(text) if self.shape_marks else text)
        return with_marks_apart(text) if self.tokens == "treebank" else text


@dataclass(frozen=True)
class Encoder:
    settings: Settings
    tokenizer: Subwords | WordTokenizer
    #: The sorted hashes of the known n-grams.
    gram_keys: Array
    #: Each one's salience, when just fitted. A saved model has them among its weights.
    salience: Array | None = None

    @classmethod
    def fit(cls, texts: Sequence[str], settings: Settings) -> Self:
        tokenizer: Subwords | WordTokenizer
        cleaned = map(settings.prepare, texts)
        if settings.tokens != "subwords":
            options = {"filters": ""} if settings.tokens == "treebank" else {}
            tokenizer = WordTokenizer.commonest(cleaned, settings.vocabulary, (), **options)
        else:
            start = Subwords.load(SHIPPED_MODEL) if settings.pretrained else Subwords()
            tokenizer = start.extended(cleaned, settings.vocabulary, RAREST_NEW_TOKEN)
        return cls(settings, tokenizer, np.empty(0, np.uint32))

    def with_grams(self, texts: Sequence[str], labels: Array) -> Self:
        """This encoder, knowing also the n-grams that tell these labels apart."""
        if not self.settings.grams:
            return self
        chunks = (
            (self._kinds.sightings(parts, self._ids(parts)), labels[owners])
            for parts, owners in _chunks(map(self.settings.prepare, texts))
        )
        keys, salience = choose_grams(chunks, self.settings.grams, self.settings.gram_focus)
        merged = np.union1d(self.gram_keys, keys)
        spread = np.zeros(len(merged), np.float32)
        spread[np.searchsorted(merged, keys)] = salience
        return replace(self, gram_keys=merged, salience=spread)

    def encode(self, texts: Sequence[str]) -> tuple[Examples, Array]:
        """An example for each piece of each text, and the text that each comes from."""
        ids, grams, sources = [], [], []
        for parts, owners in _chunks(map(self.settings.prepare, texts)):
            ids.append(self._ids(parts))
            sources.append(owners)
            kinds = self._kinds if len(self.gram_keys) else GramKinds(tokens=0, letters=0)
            grams.append(gram_ids(self.gram_keys, kinds.sightings(parts, ids[-1]), len(parts)))
        examples = Examples(ids=Ragged.concatenate(ids), grams=Ragged.concatenate(grams))
        return examples, np.concatenate(sources)

    def save(self, folder: Path) -> None:
        self.tokenizer.save(folder)
        write_arrays(folder / GRAMS_FILE, {"keys": self.gram_keys})

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        tokenizer = (Subwords if settings.tokens == "subwords" else WordTokenizer).load(folder)
        return cls(settings, tokenizer, read_arrays(folder / GRAMS_FILE)["keys"])

    def _ids(self, texts: Sequence[str]) -> Ragged:
        ids = self.tokenizer.encode(texts)
        if not (most := self.settings.last_tokens):
            return ids
        to_end = np.repeat(ids.starts + ids.lengths, ids.lengths) - np.arange(len(ids.values))
        return ids.where(to_end <= most)

    @property
    def _kinds(self) -> GramKinds:
        return GramKinds(self.settings.token_grams, self.settings.letter_grams)


def _chunks(texts: Iterable[str]) -> Iterator[tuple[list[str], Array]]:
    """Pieces, a bounded amount at a time, with the place of each one's text."""
    parts: list[str] = []
    owners: list[int] = []
    characters = 0
    for place, text in enumerate(texts):
        for piece in pieces(text):
            parts.append(piece)
            owners.append(place)
            characters += len(piece)
            if characters > CHUNK_CHARACTERS:
                yield parts, np.array(owners)
                parts, owners, characters = [], [], 0
    if parts:
        yield parts, np.array(owners)
