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
        self._replaced = self._target.with_name(f"{self._target.name}.being-replaced")
        if self.checkpoint.exists() and not (resume or overwrite):
            raise ZooError(
                f"An unfinished run left {self.checkpoint}. "
                "Add --resume to go on with it, or --overwrite to start again."
            )
        if not (resume and _config_in(self._target)):  # it may be this run's own; `claim` will tell
            self.check_vacant()

    def check_vacant(self) -> None:
        if not self.overwrite and self._target.exists() and any(self._target.iterdir()):
            what = "a model" if _config_in(self._target) else "other files"
            raise ZooError(f"{self.folder} holds {what}. Name a new folder, or add --overwrite.")

    def claim(self, fingerprint: str) -> bool:
        """Make ready for the run with this fingerprint. False if it has already finished here."""
        self._target.parent.mkdir(parents=True, exist_ok=True)
        self._new_draft().rmdir()  # to fail now if nothing can be written
        for draft in self._target.parent.glob(f".{glob.escape(self.checkpoint.name)}.*.draft"):
            draft.unlink()
        self._finish_swap()
        saved = _config_in(self._target)
        if self.resume and saved and saved.fingerprint == fingerprint:
            self.overwrite = True  # with itself, if it was stopped just before tidying up
            return self.checkpoint.exists()
        self.check_vacant()
        if not self.resume:
            self.checkpoint.unlink(missing_ok=True)
        return True

    def for_rescue(self) -> "Destination":
        """Where a failed run may leave its weights: here if it is empty, or else beside it."""
        folder, number = self.folder, 0
        while folder.exists() and (folder.is_file() or any(folder.iterdir())):
            number += 1
            folder = self._target.with_name(f"{self._target.name}-rescued-{number}")
        return Destination(folder, resume=True, overwrite=False)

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
                shutil.copymode(self._target, draft)
                self._target.rename(self._replaced)
            draft.rename(self._target)
        finally:
            self._finish_swap()
            shutil.rmtree(draft, ignore_errors=True)

    def _new_draft(self) -> Path:
        draft = self._target.with_name(f".{self._target.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        return draft

    def _finish_swap(self) -> None:
        """Carry over what the user kept beside the old model. It can resume after a crash."""
        if not self._replaced.exists():
            return
        if not self._target.exists():
            self._replaced.rename(self._target)
            return
        old = _config_in(self._replaced)
        for path in list(self._replaced.iterdir()):
            if not old or path.name not in old.files:
                name = path.name
                while (self._target / name).exists():
                    name += ".old"
                path.rename(self._target / name)
        shutil.rmtree(self._replaced)


def _config_in(folder: Path) -> ModelConfig | None:
    try:
        return ModelConfig.read(folder)
    except ZooError:
        return None
