"""Trains the shipped truecaser: python plugins/truecase/recipe.py DATA WORK

DATA is the folder of corpora, and WORK takes the splits, the checkpoint and the model.
"""

import lzma
from pathlib import Path

import click

import zoo_core

SOURCES = {
    "wikipedia_2018": "English Wikipedia, by its contributors; CC BY-SA",
    "wikipedia_2021": "English Wikipedia, by its contributors; CC BY-SA",
    "changelog_podcasts": "podcast transcripts, Changelog Media; CC BY-SA 4.0",
    "wmt_news": "WMT news test sets; none stated",
    "tatoeba": "Tatoeba contributors; none stated in the copy used",
    "earnings": "earnings calls, Rev.com; CC BY-SA 4.0",
    "peps": "Python Enhancement Proposals; public domain",
    "blog_18f": "the 18F blog; CC0",
    "parliament": "Welsh Parliament committees, from QMSum; repository MIT",
    "onestop_news": "OneStopEnglish, Vajjala and Lučić 2018; CC BY-SA 4.0",
}
#: The last lines of these validate. An unbroken run of lines shares few names with the rest.
HELD_OUT_LINES = {"wmt_news": 2000, "earnings": 1000, "changelog_podcasts": 800, "peps": 500}
TESTS = ["susanto_wiki", "wmt_news", "earnings", "rev16_podcasts", "technical"]
SETTINGS = {"epochs": 4, "checks": 4, "embedding": 80, "vocabulary": 28_000}


def write_splits(corpora: Path, work: Path) -> tuple[list[Path], list[Path]]:
    training, validation = [], [corpora / "susanto_wiki/valid.txt.xz"]
    for name in SOURCES:
        source = corpora / name / "train.txt.xz"
        if held_out := HELD_OUT_LINES.get(name):
            lines = lzma.decompress(source.read_bytes()).splitlines(keepends=True)
            source = work / f"{name}.train.txt"
            source.write_bytes(b"".join(lines[:-held_out]))
            validation.append(work / f"{name}.valid.txt")
            validation[-1].write_bytes(b"".join(lines[-held_out:]))
        training.append(source)
    return training, validation


def write_card(model: Path, corpora: Path) -> None:
    scores = {
        f"{name}/test": zoo_core.evaluate(model, corpora / name / "test.txt.xz") for name in TESTS
    }
    zoo_core.update_card(
        model,
        description="Restores capitals in English text.",
        score=f"f1 {scores['susanto_wiki/test']['f1']:.3f} on susanto_wiki/test",
        data=SOURCES,
        command="python plugins/truecase/recipe.py DATA WORK",
        metrics=scores,
    )


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    training, validation = write_splits(data / "truecase", work)
    model = work / "model"
    zoo_core.train("truecase", training, model, valid=validation, settings=SETTINGS, resume=True)
    write_card(model, data / "truecase")


if __name__ == "__main__":
    main()
