"""Where a run writes: the model's folder, and a checkpoint file beside it."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zoo_core.atomic import sync
from zoo_core.errors import ZooError
from zoo_core.folder import ModelConfig


class Destination:
    def __init__(self, folder: Path, resume: bool, overwrite: bool) -> None:
        self.folder = folder
        self.resume = resume
        self.overwrite = overwrite
        self._target = folder.resolve()
        if os.path.ismount(self._target) or Path.cwd().is_relative_to(self._target):
            raise ZooError(f"A model needs a folder of its own. Try -o {folder / 'model'}.")
        if self._target.exists() and not self._target.is_dir():
            raise ZooError(f"{folder} is a file. Name a new folder.")
        self.checkpoint = self._target.with_name(f"{self._target.name}.checkpoint")
        if self.checkpoint.exists() and not (resume or overwrite):
            raise ZooError(
                f"An unfinished run left {self.checkpoint}. "
                "Add --resume to go on with it, or --overwrite to start again."
            )
        if not (resume and self._saved()):  # it may be this run's own; `holds` will tell
            self.check_vacant()

    def check_vacant(self) -> None:
        if not self.overwrite and self._target.exists() and any(self._target.iterdir()):
            what = "a model" if self._saved() else "other files"
            raise ZooError(f"{self.folder} holds {what}. Name a new folder, or add --overwrite.")

    def holds(self, fingerprint: str) -> bool:
        """Whether the run with this fingerprint has already been saved here."""
        saved = self._saved()
        return saved is not None and saved.fingerprint == fingerprint

    def for_rescue(self) -> "Destination":
        """Where a failed run may leave its weights: here if it is empty, or else beside it."""
        folder, number = self.folder, 0
        while folder.exists() and (folder.is_file() or any(folder.iterdir())):
            number += 1
            folder = self._target.with_name(f"{self._target.name}-rescued-{number}")
        return Destination(folder, resume=True, overwrite=False)

    def prepare(self) -> None:
        """Fail now if nothing can be written, and clear the drafts that a killed run left."""
        self._target.parent.mkdir(parents=True, exist_ok=True)
        for draft in self._target.parent.glob(f".{glob.escape(self.checkpoint.name)}.*.draft"):
            draft.unlink()
        self._new_draft().rmdir()

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """Yield an empty folder that takes the model's place if the block succeeds."""
        draft = self._new_draft()
        try:
            yield draft
            for path in draft.iterdir():
                sync(path)
            self.check_vacant()
            if self._target.exists():
                self._swap_in(draft)
            else:
                draft.rename(self._target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _new_draft(self) -> Path:
        draft = self._target.with_name(f".{self._target.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        return draft

    def _swap_in(self, draft: Path) -> None:
        """Replace the old model's files, and carry over any others that the user kept there."""
        saved = self._saved()
        replaced = {*(saved.files if saved else []), *(path.name for path in draft.iterdir())}
        old = self._target.with_name(f"{self._target.name}.replaced-{os.getpid()}")
        shutil.copymode(self._target, draft)
        self._target.rename(old)
        draft.rename(self._target)
        for path in list(old.iterdir()):
            if path.name not in replaced:
                path.rename(self._target / path.name)
        shutil.rmtree(old)

    def _saved(self) -> ModelConfig | None:
        try:
            return ModelConfig.read(self._target)
        except ZooError:
            return None
