"""Trains the reference DCNNs and the default one, and scores each on its test file.

python benchmarks/classifier_accuracy.py DATA WORK [NAME]...
"""

from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any

import click
from measure import data_argument, print_table, work_argument

import zoo_core


@dataclass(frozen=True)
class Trial:
    corpus: str
    arch: str = "dcnn"
    train: tuple[str, ...] = ("train",)
    has_valid: bool = False
    glove: bool = False
    settings: dict[str, Any] = field(default_factory=dict)


# Most phrases are a few words long, so the whole sentences are shown three times more.
ON_PHRASES = {"train": ("train_phrases", *["train"] * 3), "has_valid": True, "glove": True}
TRIALS = {
    "basic": Trial("imdb", "dcnn-basic"),
    "two-conv": Trial("imdb", "dcnn-two-conv"),
    "two-map": Trial("imdb", "dcnn-two-map"),
    "paper-sst2": Trial("sst2", "dcnn-paper", **ON_PHRASES),
    "paper-sst5": Trial(
        "sst5", "dcnn-paper", **ON_PHRASES,
        settings={"widths": (10, 7), "maps": (6, 12), "least_k": (5, 5), "epochs": 3},
    ),
    "paper-trec": Trial(
        "trec", "dcnn-paper", glove=True,
        settings={"widths": (3, 3), "epochs": 12, "batch_size": 64, "learning_rate": 0.05,
                  "word_dropout": 0.05, "dropout": 0.3, "valid_share": 0},
    ),
    "trec": Trial("trec"),
    "banking77": Trial("banking77"),
    "german": Trial("tweets_german"),
}  # fmt: skip


@click.command()
@data_argument
@work_argument
@click.argument("names", nargs=-1, type=click.Choice(list(TRIALS)))
def main(data: Path, work: Path, names: tuple[str, ...]) -> None:
    rows = []
    for name in names or TRIALS:
        trial = TRIALS[name]
        corpus = data / "sentiment" / trial.corpus
        start = perf_counter()
        model = zoo_core.train(
            "sentiment",
            [corpus / f"{each}.jsonl.xz" for each in trial.train],
            work / name,
            arch=trial.arch,
            valid=corpus / "valid.jsonl.xz" if trial.has_valid else None,
            vectors=data / "vectors/glove.6B.50d.50k.txt.xz" if trial.glove else None,
            settings=trial.settings,
            overwrite=True,
        )
        seconds = perf_counter() - start
        accuracy = zoo_core.evaluate(model, corpus / "test.jsonl.xz")["accuracy"]
        rows.append([trial.arch, trial.corpus, f"{accuracy:.2%}", f"{seconds:.0f}"])
    print_table(["architecture", "data", "test accuracy", "seconds to train"], rows)


if __name__ == "__main__":
    main()
