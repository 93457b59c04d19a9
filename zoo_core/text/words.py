"""A word tokenizer with the names, the ids and the file format of the one that Keras dropped."""

import json
import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice, repeat
from operator import itemgetter
from pathlib import Path
from struct import Struct
from typing import Any, Literal, Self

import numpy as np

from zoo_core.atomic import replacing
from zoo_core.examples import Array, Ragged
from zoo_core.tokenizer import TOKENIZER_FILE, Tokenizer

#: A string, or a list of words that are already split.
Text = str | list[str]
Mode = Literal["binary", "count", "freq", "tfidf"]

UNKNOWN = "<unk>"
_MANY_TEXTS = 256
_OPTIONS = ("num_words", "filters", "lower", "split", "char_level", "oov_token", "document_count")


class WordTokenizer(Tokenizer):
    """Ids go by falling frequency. 0 is padding, and `oov_token`, if there is one, is 1."""

    def __init__(
        self,
        num_words: int | None = None,
        filters: str = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n',
        lower: bool = True,
        split: str = " ",
        char_level: bool = False,
        oov_token: str | None = None,
        document_count: int = 0,
    ) -> None:
        self.num_words = num_words
        self.filters = filters
        self.lower = lower
        self.split = split
        self.char_level = char_level
        self.oov_token = oov_token
        self.document_count = document_count
        self.word_counts: Counter[str] = Counter()
        self.word_docs: Counter[str] = Counter()
        self.word_index: dict[str, int] = {}
        self.index_word: dict[int, str] = {}

    @classmethod
    def commonest(
        cls, texts: Iterable[Text], size: int, marks: Sequence[str] = (), **options: Any
    ) -> Self:
        """A fitted and trimmed tokenizer of up to `size` ids: padding, unknown, marks and words."""
        tokenizer = cls(oov_token=UNKNOWN, **options)
        tokenizer.fit_on_texts(texts)
        ranked = [*dict.fromkeys([UNKNOWN, *marks, *tokenizer.word_index])][: size - 1]
        tokenizer._index({word: index for index, word in enumerate(ranked, 1)})
        tokenizer.num_words = len(ranked) + 1
        tokenizer.trim()
        return tokenizer

    def fit_on_texts(self, texts: Iterable[Text]) -> None:
        """Add these texts to the counts, and number the words anew."""
        # Each word gets a number, as bytes, which join much faster than lists turn into arrays.
        words: dict[str, bytes] = defaultdict(map(Struct("i").pack, count()).__next__)
        numbers = Ragged.from_packed([b"".join(_looked_up(w, words)) for w in self._words(texts)])
        counts, documents = np.zeros((2, len(words)), np.int64)
        np.add.at(counts, numbers.values, 1)
        for row in numbers:
            documents[row] += 1  # once for each word, however often it is in the row
        for counter, counted in ((self.word_counts, counts), (self.word_docs, documents)):
            counter.update(dict(zip(words, counted.tolist(), strict=True)))
        self.document_count += len(numbers)

        ranked = [] if self.oov_token is None else [self.oov_token]
        ranked += [word for word, _ in self.word_counts.most_common()]
        self._index({word: index for index, word in enumerate(ranked, 1)})

    def add_words(self, words: Iterable[str], size: int) -> None:
        """Give a trimmed tokenizer more words, after its own, until it has `size` ids."""
        index = self.word_index
        for word in words:
            if len(index) + 1 >= size:
                break
            index.setdefault(word.lower() if self.lower else word, len(index) + 1)
        self._index(index)
        self.num_words = len(index) + 1

    def trim(self) -> None:
        """Forget the words that `num_words` leaves out, which makes the saved file small."""
        limit = self._limit
        self._index({w: i for w, i in self.word_index.items() if i < limit or w == self.oov_token})
        for counts in (self.word_counts, self.word_docs):
            for word in counts.keys() - self.word_index.keys():
                del counts[word]

    def texts_to_sequences(self, texts: Iterable[Text]) -> list[list[int]]:
        rows = self._words(texts)
        first = list(islice(rows, _MANY_TEXTS))
        # One table settles rare and unknown words too. For a few texts, it holds only their words.
        index, unknown, limit = self.word_index, self._unknown, self.num_words or math.inf
        wanted = index if len(first) == _MANY_TEXTS else chain.from_iterable(first)
        known = {word: index[word] for word in wanted if index.get(word, limit) < limit}
        ids = defaultdict(repeat(unknown or 0).__next__, known)
        found = (_looked_up(words, ids) for words in chain(first, rows))
        return [[*row] if unknown else [*filter(None, row)] for row in found]

    def sequences_to_texts(self, sequences: Iterable[Iterable[int]]) -> list[str]:
        limit, known = self._limit, self.index_word
        rows = (
            [known[i] if i < limit and i in known else self.oov_token for i in s] for s in sequences
        )
        return [" ".join(word for word in row if word is not None) for row in rows]

    def texts_to_matrix(self, texts: Iterable[Text], mode: Mode = "binary") -> Array:
        return self.sequences_to_matrix(self.texts_to_sequences(texts), mode)

    def sequences_to_matrix(
        self, sequences: Sequence[Sequence[int]], mode: Mode = "binary"
    ) -> Array:
        """A row for each sequence and a column for each id."""
        if mode not in ("binary", "count", "freq", "tfidf"):
            raise ValueError(f"mode must be binary, count, freq or tfidf, not {mode!r}.")
        if not self.document_count and (mode == "tfidf" or not (self.num_words or self.word_index)):
            raise ValueError("Call fit_on_texts first.")
        width = self.num_words or len(self.word_index) + 1
        ids = Ragged.from_rows(sequences)
        owners = ids.owners()
        cells, counts = np.unique(
            (owners * width + ids.values)[ids.values < width], return_counts=True
        )
        rows, columns = np.divmod(cells, width)
        matrix = np.zeros((len(ids), width))
        if mode == "tfidf":
            documents = np.array([self.word_docs[self.index_word.get(i, "")] for i in range(width)])
            rarity = np.log(1 + self.document_count / (1 + documents))
            matrix[rows, columns] = (1 + np.log(counts)) * rarity[columns]
        elif mode == "freq":
            matrix[rows, columns] = counts / ids.lengths[rows]
        else:
            matrix[rows, columns] = counts if mode == "count" else 1
        return matrix

    # The Tokenizer interface

    @property
    def tokens(self) -> list[str]:
        return [self.index_word.get(index, "") for index in range(self._limit)]

    def encode(self, texts: Iterable[Text]) -> Ragged:
        return Ragged.from_rows(self.texts_to_sequences(texts))

    def decode(self, ids: Iterable[int]) -> str:
        return self.sequences_to_texts([filter(None, ids)])[0]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `tokenizer.json` in a folder, or write the `.json` file that is named."""
        path = _file(folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(self.to_json(), "utf-8")

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Read what `save` wrote, or a file that holds Keras's `to_json()`."""
        return cls.from_json(_file(folder).read_bytes())

    # Keras's file format, in which each table is JSON within JSON

    def to_json(self) -> str:
        tables: dict[str, Any] = {
            "word_counts": self.word_counts,
            "word_docs": {word: self.word_docs[word] for word in self.word_counts},
            "index_docs": {i: n for w, i in self.word_index.items() if (n := self.word_docs[w])},
            "index_word": self.index_word,
            "word_index": self.word_index,
        }
        config = {name: getattr(self, name) for name in _OPTIONS}
        config |= {name: json.dumps(table) for name, table in tables.items()}
        return json.dumps({"class_name": "Tokenizer", "config": config})

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            saved = json.loads(text)
            # The usual way to save one, `json.dump(tokenizer.to_json(), file)`, encodes it twice.
            config = (json.loads(saved) if isinstance(saved, str) else saved)["config"]
            tokenizer = cls(**{name: config[name] for name in _OPTIONS})
            tokenizer.word_counts.update(json.loads(config["word_counts"]))
            tokenizer.word_docs.update(json.loads(config["word_docs"]))
            tokenizer._index(json.loads(config["word_index"]))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"This is not a saved word tokenizer ({error!r}).") from error
        return tokenizer

    def _index(self, word_index: dict[str, int]) -> None:
        self.word_index = word_index
        self.index_word = {index: word for word, index in word_index.items()}

    @property
    def _unknown(self) -> int | None:
        return None if self.oov_token is None else self.word_index.get(self.oov_token)

    @property
    def _limit(self) -> int:
        """A bound above every id in use. An `oov_token` that occurs in the text takes two ids."""
        return self.num_words or len(self.word_index) + 1 + (self._unknown not in (None, 1))

    def _words(self, texts: Iterable[Text]) -> Iterator[Sequence[str]]:
        if isinstance(texts, str):
            raise TypeError("Expected a list of texts, not one string.")
        unfiltered = _replacer(self.filters, self.split)
        for text in texts:
            if isinstance(text, list):
                yield [word.lower() for word in text] if self.lower else text
                continue
            text = text.lower() if self.lower else text
            yield text if self.char_level else _split(unfiltered(text), self.split)


def _looked_up(words: Sequence[str], table: dict[str, Any]) -> Sequence[Any]:
    """`itemgetter` is the fastest way, but gives a tuple only for several keys."""
    return itemgetter(*words)(table) if len(words) > 1 else [table[word] for word in words]


def _split(text: str, separator: str) -> list[str]:
    if separator == " " and text.isprintable():  # so it has no other white space
        return text.split()
    return [*filter(None, text.split(separator))]


def _replacer(characters: str, replacement: str) -> Callable[[str], str]:
    if len(replacement) != 1 or not (characters + replacement).isascii():
        table = dict.fromkeys(map(ord, characters), replacement)
        return lambda text: text.translate(table)
    # One accent in a text makes `str.translate` many times slower; bytes have no such cliff.
    swap = bytes.maketrans(characters.encode(), replacement.encode() * len(characters))
    codec = ("utf-8", "surrogatepass")
    return lambda text: text.encode(*codec).translate(swap).decode(*codec)


def _file(path: str | os.PathLike[str]) -> Path:
    path = Path(path)
    is_file = path.is_file() or (path.suffix == ".json" and not path.is_dir())
    return path if is_file else path / TOKENIZER_FILE
