"""The Task interface."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from zoo_core.errors import ZooError
from zoo_core.examples import Array, Batch, Examples
from zoo_core.files import TEXT, Column
from zoo_core.runtime import Runner
from zoo_core.settings import NoSettings
from zoo_core.tokenizer import Tokenizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from zoo_core.model import Model

Record = TypeVar("Record")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Architecture:
    """A network, as `module:Class`, with presets for any task, network or trainer setting."""

    model: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    def model_class(self) -> "type[Model]":
        try:
            model: type[Model] = resolve_name(self.model)
        except (ImportError, AttributeError) as error:
            raise ZooError(f"Cannot import {self.model} ({error}). Reinstall it.") from error
        return model


class Task(ABC, Generic[Record, Answer]):
    """What a job means. An instance holds all that a trained model knows, except its weights."""

    #: The first is the default.
    architectures: ClassVar[Mapping[str, Architecture]]
    #: What a training record is made of.
    columns: ClassVar[Sequence[Column]] = (TEXT,)
    #: The metric that stands for a model in `zoo list`.
    headline: ClassVar[str]
    #: What a user should not expect of any model of this task; it goes on the card.
    limits: ClassVar[str] = ""
    #: A small file of training data, on which `zoo check` tries the task.
    sample: ClassVar[Path | None] = None
    #: A dataclass of preprocessing settings, fixed at training.
    Settings: ClassVar[type[Any]] = NoSettings
    #: A dataclass of the options that each call may set. One named `history`, for the earlier
    #: turns, makes `zoo run` hold a conversation on a terminal.
    Options: ClassVar[type[Any]] = NoSettings

    tokenizer: Tokenizer

    # Training

    @classmethod
    @abstractmethod
    def record(cls, cells: Mapping[str, Any]) -> Record:
        """A record from one row's `columns`. A ValueError is reported with the file and line."""

    @classmethod
    def select(cls, records: list[Record], settings: Any) -> list[Record]:
        """The records to learn from, where settings call for a filter or a rewrite."""
        return records

    @classmethod
    def stratum(cls, record: Record, settings: Any) -> Hashable:
        """Validation takes the same share of each stratum, and never the whole of one."""
        return None

    @classmethod
    def suggest(cls, records: Sequence[Record], arch: str, fine_tuning: bool) -> Mapping[str, Any]:
        """Settings that suit this data. An architecture's presets and the user's own both win."""
        return {}

    @classmethod
    @abstractmethod
    def fit(cls, records: Sequence[Record], settings: Any) -> Self:
        """Learn the tokenizer and any tables from the training records."""

    def adapt(self, records: Sequence[Record]) -> Self:
        """This task, made ready for fine-tuning on `records`."""
        return self

    def add_words(self, words: Iterable[str]) -> None:
        """Take in words that `--vectors` has and the data lacks, if there is room for them."""

    def sizes(self) -> Mapping[str, int]:
        """The network's sizes that follow from the data."""
        return {"vocabulary": len(self.tokenizer.tokens)}

    def first_weights(self, base: Self | None, weights: Mapping[str, Array]) -> Mapping[str, Array]:
        """The weights to start from, given those of the model being fine-tuned, if there is one.

        Any that is left out, or does not fit the network, starts at random.
        """
        return weights

    @abstractmethod
    def examples(self, records: Sequence[Record], training: bool) -> Examples:
        """Tokenize records, once. `training` says that they are the ones just fitted on."""

    def augment(self, batch: Batch, random: "Generator") -> Batch:
        """Vary a training batch, drawing only on `random`."""
        return batch

    def calibrate(self, runner: Runner, records: Sequence[Record]) -> None:
        """Tune whatever is not a weight, such as a temperature, on the validation records."""

    # Saving

    def save(self, folder: Path) -> None:
        self.tokenizer.save(folder)

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, settings: Any) -> Self: ...

    # Running

    def default_text(self, options: Any) -> str | None:
        """What to answer when no text is given, for a task that needs none."""
        return None

    def effort(self, options: Any) -> int:
        """What one answer may cost, where labelling a sentence is 1.

        `zoo run` sizes its batches by the sum, and a server limits it.
        """
        return 1

    def text_format(self, options: Any) -> str:
        """The format in which `zoo run` reads a pipe, or a file whose suffix names none."""
        return "text"

    @abstractmethod
    def predict(self, runner: Runner, texts: Sequence[str], options: Any) -> list[Answer]:
        """An answer for each text, the same whatever else is in the batch."""

    @abstractmethod
    def evaluate(self, runner: Runner, records: Sequence[Record]) -> dict[str, Any]:
        """Metrics by name, with rates as fractions of 1."""

    def results(self, answer: Answer) -> Sequence[Any]:
        """The parts of an answer that each get a line or a row of output."""
        return [answer]

    def to_json(self, answer: Any) -> dict[str, Any]:
        """A result as JSON keys. The default suits a string or a dataclass."""
        return {"text": answer} if isinstance(answer, str) else asdict(answer)

    def to_text(self, answer: Any) -> str:
        """A result as a line of plain output."""
        return str(answer)


AnyTask = Task[Any, Any]
