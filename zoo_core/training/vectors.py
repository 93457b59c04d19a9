"""Pretrained word vectors, as the first weights of a network's embedding."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np

from zoo_core.errors import ZooError
from zoo_core.examples import Array
from zoo_core.files import DataFile
from zoo_core.files.lines import read_lines

#: A GloVe, word2vec or fastText text file, or a function from tokens to a row for each.
Vectors = str | os.PathLike[str] | Callable[[Sequence[str]], Array]


def vectors_for(tokens: Sequence[str], source: Vectors) -> Array:
    """A row for each token, all zeros for one that has no vector."""
    if callable(source):
        return np.asarray(source(tokens), np.float32)
    file = DataFile(source)
    wanted = set(tokens)
    found: dict[str, Array] = {}
    width = 0
    for number, word, numbers in _entries(file):
        width = width or len(numbers.split())
        # A cased file lists its commonest form first, which stands in until the exact one comes.
        if word not in wanted and (word := word.lower()) in found:
            continue
        if word in wanted and (vector := _parse(file, number, numbers, width)) is not None:
            found[word] = vector
    if not found:
        raise ZooError(f"{file} has a vector for none of the words. Is it in GloVe's text format?")
    return np.stack([found.get(token, np.zeros(width, np.float32)) for token in tokens])


def words_of(source: Vectors) -> Iterator[str]:
    """In the file's order, which is the commonest first."""
    if not callable(source):
        yield from (word for _, word, _ in _entries(DataFile(source)))


def _entries(file: DataFile) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(chain.from_iterable(read_lines(file)), 1):
        word, _, numbers = line.strip("\r\n ").partition(" ")
        # word2vec and fastText begin with the count and the width.
        if word and not (number == 1 and word.isdecimal() and numbers.isdecimal()):
            yield number, word, numbers


def _parse(file: DataFile, line: int, text: str, width: int) -> Array | None:
    numbers = text.split()
    if len(numbers) > width:
        return None  # an entry of several words
    try:
        vector = np.array(numbers, np.float32)
    except ValueError:
        vector = np.array([])
    if not width or len(vector) != width or not np.isfinite(vector).all():
        raise file.error(line, f"expected a word and {width or 'some'} numbers.")
    return vector
