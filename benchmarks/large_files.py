"""`zoo run` on large files, beside the Python API: python benchmarks/large_files.py DATA [MB]"""

import csv
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from measure import ZOO, data_argument, print_table, read_lines, seconds, whole_process

import zoo_core


@click.command()
@data_argument
@click.argument("megabytes", default=1000)
def main(data: Path, megabytes: int) -> None:
    lines = [line.lower() for line in read_lines(data / "truecase/wmt_news/train.txt.xz")]
    size = sum(len(line.encode()) + 1 for line in lines) / 1e6
    model = zoo_core.load("truecase", "cpu")
    api = size / seconds(partial(model, lines))
    table = [["Python, a list", f"{size:.0f}", f"{api:.1f}", "100%", ""]]
    with TemporaryDirectory() as folder:
        for suffix, copies in [
            (s, n) for s in ("txt", "csv") for n in (1, round(megabytes / size))
        ]:
            source = Path(folder, f"in.{suffix}")
            with source.open("w", encoding="utf-8", newline="") as file:
                if suffix == "csv":
                    csv.writer(file).writerows([("id", "text"), *enumerate(lines * copies)])
                else:
                    file.writelines(line + "\n" for line in lines * copies)
            command = [ZOO, "run", "truecase", "-i", source, "-o", source]
            time, memory = whole_process(*command, repeats=1)
            rate = copies * size / time
            figures = [f"{copies * size:,.0f}", f"{rate:.1f}", f"{rate / api:.0%}", f"{memory:.0f}"]
            table.append([f"`zoo run`, .{suffix}", *figures])
    print_table(["", "MB of text", "MB a second", "of Python's speed", "peak MB"], table)
    text = " ".join(lines)
    for length in (100_000, 1_000_000, 10_000_000):
        print(f"One line of {length:,} characters: {seconds(partial(model, text[:length])):.2f} s")


if __name__ == "__main__":
    main()
