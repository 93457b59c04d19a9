"""Remembers which titles were seen, in two bytes each, without keeping any of them."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from zoo_core.examples import Array
from zoo_core.weights import packed_keys, read_arrays, unpacked_keys, write_arrays

FINGERPRINTS_FILE = "fingerprints.safetensors"
#: A seen title is always known. A new one is mistaken for one of 400,000 about once in 700 times.
_BITS = 28
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def essence(title: str) -> str:
    """What is left of a title without its case, accents, spacing and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", title).casefold())


@dataclass(frozen=True)
class Fingerprints:
    ordered: Array = field(default_factory=lambda: np.empty(0, np.uint32))

    def with_titles(self, titles: Iterable[str]) -> Self:
        return type(self)(np.union1d(self.ordered, np.fromiter(map(_hash, titles), np.uint32)))

    def __contains__(self, title: str) -> bool:
        wanted = np.uint32(_hash(title))
        place = self.ordered.searchsorted(wanted)
        return bool(place < len(self.ordered) and self.ordered[place] == wanted)

    def save(self, folder: Path) -> None:
        write_arrays(folder / FINGERPRINTS_FILE, packed_keys(self.ordered))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(unpacked_keys(read_arrays(folder / FINGERPRINTS_FILE)))


def _hash(title: str) -> int:
    return zlib.crc32(essence(title).encode(errors="replace")) >> 32 - _BITS
