"""The shipped truecaser beside its peers."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import peers
from measure import ZOO, data_argument, in_turns, print_table, read_lines, whole_process
from sacremoses import MosesTruecaser

import zoo_core

COPIES = 10


@click.command()
@data_argument
def main(data: Path) -> None:
    lines = [line.lower() for line in read_lines(data / "truecase/wmt_news/test.txt.xz")]
    words = sum(len(line.split()) for line in lines)
    ours, moses = zoo_core.load("truecase", "cpu"), MosesTruecaser()
    moses.train([line.split() for line in read_lines(data / "truecase/wmt_news/train.txt.xz")])
    exec(peers.TRUECASE, {})
    peer = sys.modules["truecase"].get_true_case

    with TemporaryDirectory() as folder:
        file = Path(folder, "lines.txt")
        file.write_text("\n".join(lines * COPIES), "utf-8")
        command_seconds, _ = whole_process(ZOO, "run", "truecase", "-i", file, repeats=3)
    shouted = [line.upper() for line in lines]
    works = {
        "`truecase`": lambda: [peer(line) for line in lines],
        "sacremoses": lambda: [moses.truecase(line, return_str=True) for line in lines],
        "zoo, a list of lines": lambda: ours(lines),
        "zoo, ALL-CAPS lines": lambda: ours(shouted),
        "zoo, all in one line": lambda: ours(" ".join(lines)),
        "zoo, a call for each line": lambda: [ours(line) for line in lines],
    }
    times = dict(zip(works, in_turns(*works.values()), strict=True))
    times[f"`zoo run -i` on {COPIES} copies, start included"] = command_seconds / COPIES
    rivals = times["`truecase`"], times["sacremoses"]
    print_table(
        ["", "words a second", "× `truecase`", "× sacremoses"],
        [[k, f"{words / t:,.0f}", *(f"{p / t:.1f}" for p in rivals)] for k, t in times.items()],
    )


if __name__ == "__main__":
    main()
