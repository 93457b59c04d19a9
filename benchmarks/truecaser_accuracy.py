"""Trains truecasers and scores them: python benchmarks/truecaser_accuracy.py PART DATA WORK"""

import re
from functools import partial
from pathlib import Path
from random import Random
from time import perf_counter

import click
from measure import (
    data_argument,
    in_turns,
    print_table,
    read_lines,
    seconds,
    work_argument,
    write_lines,
)

import zoo_core
from zoo_core.weights import read_weights
from zoo_truecase import metrics
from zoo_truecase.architectures import ARCHITECTURES
from zoo_truecase.corpus import filtered
from zoo_truecase.dotted import Dots
from zoo_truecase.roughen import without_punctuation

train = partial(zoo_core.train, "truecase", overwrite=True, quiet=True)


def scored(gold: list[str], guesses: list[str]) -> list[str]:
    scores = metrics.score(gold, guesses)
    return [f"{100 * scores['f1']:.1f}", f"{scores['word_error_rate']:.2%}"]


def lowered(lines: list[str]) -> list[str]:
    return [line.lower() for line in lines]


@click.group()
def main() -> None:
    pass


@main.command()
@data_argument
@work_argument
def classic(data: Path, work: Path) -> None:
    sentences, table = read_lines(data / "truecase/semcor/all.txt.xz"), []
    glove = data / "vectors/glove.6B.50d.50k.txt.xz"
    for reads, share in [("words", 0.1), ("letters", 0.2)]:
        lines = filtered(sentences, 3, 35, drop_quotes=True, detokenize=reads == "letters")
        Random(0).shuffle(lines)
        test, rest = lines[: int(share * len(lines))], lines[int(share * len(lines)) :]
        file, words = write_lines(work / "train.txt", rest), len(" ".join(test).split())
        table.append([f"all lower case, on the {reads} split", *scored(test, lowered(test))])
        names = [
            name for name, each in ARCHITECTURES.items() if each.settings.get("reads") == reads
        ]
        for arch in [*names, "tagger"]:
            vectors = glove if arch.startswith("word") else None
            as_given = {"least_titles": 0, "detokenize": False}
            start = perf_counter()
            model = train(file, work / "model", arch=arch, vectors=vectors, **as_given)
            took = perf_counter() - start
            weights = read_weights(model.folder / "model.safetensors")
            size = sum(w.size for n, w in weights.items() if not (vectors and "embedding" in n))
            rate = words / seconds(partial(model, lowered(test)))
            figures = [f"{size:,}", f"{took:.0f}", f"{rate:,.0f}"]
            table.append([f"`{arch}`", *scored(test, model(lowered(test))), *figures])
    print_table(["", "F1", "word errors", "parameters", "seconds", "words a second"], table)


@main.command()
@data_argument
@work_argument
def languages(data: Path, work: Path) -> None:
    table = []
    for name in ("de_wmt_news", "tr_wmt_news", "el_ntrex"):
        start = perf_counter()
        model = train(data / "truecase" / name / "train.txt.xz", work / name)
        took = f"{perf_counter() - start:.0f}"
        gold = read_lines(data / "truecase" / name / "test.txt.xz")
        small = [*map(Dots.lower if model.task.dots else str.lower, gold)]
        large = [(line.replace("i", "İ") if model.task.dots else line).upper() for line in gold]
        table.append([name, *scored(gold, model(small)), *scored(gold, model(large)), took])
    print_table(["data", "F1", "word errors", "from capitals: F1", "word errors", "seconds"], table)


@main.command()
@data_argument
@work_argument
def adapting(data: Path, work: Path) -> None:
    """The technical text, which the shipped model never saw, stands in for a firm's own."""
    own = read_lines(data / "truecase/technical/test.txt.xz")
    runs = [own[start : start + 10] for start in range(0, len(own), 10)]
    known, fresh = ([line for run in runs[side::2] for line in run] for side in (0, 1))
    general = read_lines(data / "truecase/wmt_news/test.txt.xz")
    shipped = zoo_core.load("truecase")
    tuned = train(write_lines(work / "own.txt", known), work / "tuned", base="truecase")
    print_table(
        [f"tuned on {len(known):,} lines", "own F1", "word errors", "news F1", "word errors"],
        [
            [name, *scored(fresh, model(lowered(fresh))), *scored(general, model(lowered(general)))]
            for name, model in [("before", shipped), ("after", tuned)]
        ],
    )

    table = []
    for name in ("earnings", "rev16_podcasts"):
        bare = [*map(without_punctuation, read_lines(data / "truecase" / name / "test.txt.xz"))]
        whole = read_lines(data / "truecase" / name / "test.txt.xz")
        split = [part for line in whole for part in re.split(r"(?<=[.?!])\s+", line)]
        single = [*map(without_punctuation, split)]
        table.append([name, *(x for g in (single, bare) for x in scored(g, shipped(lowered(g))))])
    print_table(["unpunctuated", "by sentence: F1", "errors", "by turn: F1", "errors"], table)

    titles = read_lines(data / "titles/papers/train.txt.xz")
    terms = list(dict.fromkeys(" ".join(title.split()[:3]) for title in titles))[:100_000]
    files = [write_lines(work / f"terms-{count}.txt", terms[:count]) for count in (10, len(terms))]
    print(f"Read in {seconds(partial(shipped, 'a', terms=files[-1]), 1):.2f} s")
    works = [partial(shipped, lowered(general), terms=each) for each in (None, *files)]
    times = [f"{1000 * each:.0f}" for each in in_turns(*works, repeats=25)]
    print_table(["no terms, ms", "10 terms, ms", f"{len(terms):,} terms, ms"], [times])


if __name__ == "__main__":
    main()
