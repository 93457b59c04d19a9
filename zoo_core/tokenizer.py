"""The Tokenizer interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from zoo_core.examples import Ragged

TOKENIZER_FILE = "tokenizer.json"


class Tokenizer(ABC):
    """Turns text into ids and back, and saves itself in a model's folder. Id 0 is padding."""

    @property
    @abstractmethod
    def tokens(self) -> Sequence[str]:
        """The token that each id stands for."""

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> Ragged:
        """A row of ids for each text."""

    @abstractmethod
    def decode(self, ids: Iterable[int]) -> str: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self: ...
