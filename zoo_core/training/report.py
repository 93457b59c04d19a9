"""Shows a run to its user: a bar on a terminal, plain lines elsewhere, and the curves after."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from zoo_core.terminal import say
from zoo_core.training.checkpoint import Position

HISTORY_FILE = "history.jsonl"
CURVES_FILE = "curves.png"
LONGEST_SILENCE_SECONDS = 60


class Report:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        console = Console(stderr=True)
        self._bar = Progress(
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.description}"),
            console=console,
            transient=True,
            auto_refresh=False,
            disable=quiet or not console.is_terminal,
        )
        self._task = self._bar.add_task("", total=1)
        self._examples_per_step = 0.0
        self._status = ""
        self._last_line = 0.0

    def say(self, message: str) -> None:
        if not self._quiet:
            say(message)

    @contextmanager
    def live(self, examples_per_step: float) -> Iterator[None]:
        self._examples_per_step = examples_per_step
        with self._bar:
            yield

    def advance(self, at: Position) -> None:
        total, predictions, _ = at.running
        speed = at.step * self._examples_per_step / at.seconds
        left = clock(at.seconds * (1 - at.progress) / at.progress)
        loss = total / max(predictions, 1)
        self._status = f"loss {loss:.4f}  {speed:,.0f} examples/s  {left} left"
        self._bar.update(self._task, completed=at.progress, description=self._status, refresh=True)
        if self._bar.disable and at.seconds - self._last_line > LONGEST_SILENCE_SECONDS:
            self._line(at, "")

    def checked(self, at: Position) -> None:
        record = at.history[-1]
        note = f"  epoch {record['epoch']:.1f}"
        if "valid_loss" in record:
            note += f"  valid loss {record['valid_loss']:.4f}"
            note += f"  accuracy {record['valid_accuracy']:.2%}"
            note += "  best" * (at.best == len(at.history) - 1)
        self._line(at, note)

    def _line(self, at: Position, note: str) -> None:
        self._last_line = at.seconds
        self.say(f"{at.progress:4.0%}  {self._status}{note}")


def clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def write_history(at: Position, folder: Path) -> None:
    from matplotlib.figure import Figure

    if not at.history:
        return
    (folder / HISTORY_FILE).write_text("".join(json.dumps(each) + "\n" for each in at.history))
    epochs = [record["epoch"] for record in at.history]
    figure = Figure(figsize=(8, 3), layout="constrained")
    for axes, measure in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
        for part in ("train", "valid"):
            if (key := f"{part}_{measure}") in at.history[0]:
                axes.plot(epochs, [record[key] for record in at.history], ".-", label=part)
        axes.axvline(epochs[at.best or 0], color="gray", linestyle=":", label="kept")
        axes.set(xlabel="epoch", title=measure)
        axes.legend(frameon=False)
    figure.savefig(folder / CURVES_FILE, dpi=80, metadata={"Software": None})
