"""A model folder: its file names and its `config.json`."""

import json
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from zoo_core.atomic import replacing
from zoo_core.card import Card
from zoo_core.errors import ZooError

FORMAT_VERSION = 1
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "model.safetensors"
CARD_FILE = "README.md"
GRAPH_SUFFIX = ".onnx"
APPROXIMATE_SUFFIX = ".8bit.onnx"
VITAL_SUFFIXES = (".json", ".safetensors", GRAPH_SUFFIX)
_PLAIN_NAME = re.compile(r"(?!\.+\Z)[^/\\:\0]+")


@dataclass(frozen=True)
class ModelConfig:
    task: str
    architecture: str
    #: The task's and the network's settings, in full, so that later defaults cannot change them.
    settings: Mapping[str, Any]
    #: The trainer's settings, for the record.
    training: Mapping[str, Any] = field(default_factory=dict)
    #: Identifies the data and settings of the run that made the model.
    fingerprint: str = ""
    #: The files that belong to the model, as against those that a user put beside them.
    files: list[str] = field(default_factory=list)
    #: Of the settings and of each file that the answers depend on, to notice edits and damage.
    checksums: Mapping[str, int] = field(default_factory=dict)
    card: Card = field(default_factory=Card)

    def __post_init__(self) -> None:
        for name in [*self.files, *self.checksums]:
            if not _PLAIN_NAME.fullmatch(name):
                raise ValueError(f"it lists {name!r}, which is no file within the folder")

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / CONFIG_FILE).is_file():
            cause = f"it has no {CONFIG_FILE}" if folder.is_dir() else "there is no such folder"
            raise ZooError(f"{folder} is not a model: {cause}. `zoo list` shows the models.")
        with reading(folder):
            values = json.loads((folder / CONFIG_FILE).read_text("utf-8-sig"))
            if "format_version" not in values:
                raise ZooError(f"{folder} is not a zoo model: its {CONFIG_FILE} is another tool's.")
            check_version(folder, values.pop("format_version"))
            return cls(**values | {"card": Card(**values.get("card", {}))})

    def write(self, folder: Path) -> None:
        """Write `config.json`, and the card that is rendered from it."""
        config = json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2)
        for name, text in {CARD_FILE: self.markdown(), CONFIG_FILE: config + "\n"}.items():
            with replacing(folder / name) as draft:
                draft.write_text(text, "utf-8")

    def sealed(self, folder: Path) -> Self:
        """This config, listing the files in `folder` as the model's own."""
        files = sorted({CONFIG_FILE, CARD_FILE, *(path.name for path in folder.iterdir())})
        vital = [name for name in files if name.endswith(VITAL_SUFFIXES)]
        return replace(self, files=files, checksums={n: self._checksum(folder, n) for n in vital})

    def check_whole(self, folder: Path) -> None:
        for name, checksum in self.checksums.items():
            is_spare = name.endswith(GRAPH_SUFFIX) and not (folder / name).exists()
            if not is_spare and self._checksum(folder, name) != checksum:
                what = f"the settings in {name} were" if name == CONFIG_FILE else f"{name} was"
                raise ValueError(f"{what} changed after the model was saved")

    def _checksum(self, folder: Path, name: str) -> int:
        if name == CONFIG_FILE:
            shape = [self.task, self.architecture, self.settings]
            return zlib.crc32(json.dumps(shape, sort_keys=True).encode())
        content = (folder / name).read_bytes()
        # Git on Windows changes a text file's line ends.
        return zlib.crc32(content.replace(b"\r", b"") if name.endswith(".json") else content)

    def markdown(self) -> str:
        title = f"A {self.task} model ({self.architecture})"
        return self.card.markdown(title, {**self.settings, **self.training})


def update_card(folder: str | os.PathLike[str], **changes: Any) -> None:
    """Set fields of a saved model's `Card`, such as its data's terms or its test scores."""
    config = ModelConfig.read(Path(folder))
    replace(config, card=replace(config.card, **changes)).write(Path(folder))


def check_version(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise ZooError(
            f"{path} has format version {version}, and this zoo reads up to {FORMAT_VERSION}. "
            "Upgrade zoo-core."
        )


def size_on_disk(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir() if path.is_file())


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Report whatever a parser makes of a cut or edited file as one clear message."""
    try:
        yield
    except (ZooError, ImportError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        raise ZooError(
            f"The model in {folder} is damaged ({type(error).__name__}: {cause}). "
            "Copy, reinstall or train it again."
        ) from error
