"""The titles plugin: python benchmarks/titling.py speed|training DATA [WORK]"""

from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter

import click
import markovify
from measure import (
    ZOO,
    data_argument,
    print_table,
    read_lines,
    seconds,
    whole_process,
    work_argument,
    write_lines,
)

import zoo_core

TITLES = 2000
#: markovify's rate is steady, so it is timed on fewer.
PEER_TITLES = 300


@click.group()
def main() -> None:
    pass


@main.command()
@data_argument
def speed(data: Path) -> None:
    chain = markovify.NewlineText("\n".join(read_lines(data / "titles/papers/train.txt.xz")))
    ours = zoo_core.load("titles", "cpu")

    def from_the_chain() -> None:
        novel: set[str | None] = {None}
        while len(novel) <= PEER_TITLES:
            novel.add(chain.make_sentence())

    rates = {
        "markovify, with its novelty check": PEER_TITLES / seconds(from_the_chain),
        "zoo": TITLES / seconds(lambda: ours(n=TITLES)),
        "zoo, with a prefix": TITLES / seconds(lambda: ours("Sparse", n=TITLES)),
        "zoo, with a word to include": TITLES / seconds(lambda: ours(n=TITLES, include="graph")),
        "zoo, ten a call": 10 / seconds(ours, repeats=21),
        "`zoo run`, start included": TITLES
        / whole_process(ZOO, "run", "titles", "-n", str(TITLES), repeats=3)[0],
    }
    peer = next(iter(rates.values()))
    print_table(
        ["", "new titles a second", "× markovify"],
        [[name, f"{rate:,.0f}", f"{rate / peer:.1f}"] for name, rate in rates.items()],
    )


@main.command()
@data_argument
@work_argument
def training(data: Path, work: Path) -> None:
    train = partial(zoo_core.train, "titles", out=work / "model", overwrite=True, quiet=True)
    tnnls = data / "titles/tnnls/all.txt.xz"
    classic = train(tnnls, arch="word-lstm", valid_last=True, valid_share=0.28)
    print("word-lstm:", (classic.folder / "history.jsonl").read_text(), sep="\n")

    table = []
    for name, base in product(["tnnls", "books"], [None, "titles"]):
        lines = read_lines(data / "titles" / name / "all.txt.xz")[:1000]
        start = perf_counter()
        model = train(write_lines(work / "own.txt", lines), base=base)
        took = f"{perf_counter() - start:.0f}"
        table.append([name, base or "scratch", took, "; ".join(model(n=3, seed=0))])
    print_table(["1,000 lines of", "from", "seconds", "its first titles at seed 0"], table)


if __name__ == "__main__":
    main()
