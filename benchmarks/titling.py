"""The shipped title writer beside markovify: python benchmarks/titling.py DATA"""

import sys
from pathlib import Path

import click
import markovify
from measure import ZOO, data_argument, print_table, read_lines, seconds, whole_process

import zoo_core

TITLES = 2000
#: markovify's rate is steady, so it is timed on fewer.
PEER_TITLES = 300


@click.command()
@data_argument
def main(data: Path) -> None:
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
    starts = {
        "`import torch`": whole_process(sys.executable, "-c", "import torch"),
        "`zoo run titles`": whole_process(ZOO, "run", "titles"),
    }
    print_table(
        ["whole process", "seconds", "MB"],
        [[name, f"{time:.2f}", f"{memory:.0f}"] for name, (time, memory) in starts.items()],
    )


if __name__ == "__main__":
    main()
