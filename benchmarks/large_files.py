"""`zoo run` on each file format and on large files, beside the Python API."""

import csv
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from measure import (
    ZOO,
    data_argument,
    print_table,
    read_lines,
    seconds,
    taking_turns,
    whole_process,
    write_lines,
)

import zoo_core

ROWS = 100_000


@click.group()
def main() -> None:
    pass


@main.command()
@data_argument
def formats(data: Path) -> None:
    import pandas

    lines = read_lines(data / "truecase/changelog_podcasts/train.txt.xz")
    texts = [part for line in lines for part in line.split(". ")][:ROWS]
    frame = pandas.DataFrame({"id": range(ROWS), "text": texts})
    writers = {
        "txt": lambda path: write_lines(path, texts),
        "csv": partial(frame.to_csv, index=False),
        "csv.gz": partial(frame.to_csv, index=False),
        "tsv": partial(frame.to_csv, index=False, sep="\t"),
        "jsonl": partial(frame.to_json, orient="records", lines=True),
        "json": partial(frame.to_json, orient="records"),
        "parquet": frame.to_parquet,
        "xlsx": partial(frame.to_excel, index=False),
    }
    api = seconds(partial(zoo_core.load("sentiment", "cpu"), texts), repeats=1)
    table = [["Python, a list", f"{ROWS / api:,.0f}", "100%", ""]]
    with TemporaryDirectory() as folder:
        for suffix, write in writers.items():
            write(file := Path(folder, f"in.{suffix}"))
            time, mb = whole_process(ZOO, "run", "sentiment", "-i", file, "-o", file, repeats=1)
            table.append([f".{suffix}", f"{ROWS / time:,.0f}", f"{api / time:.0%}", f"{mb:.0f}"])
    print_table(["in and out", "rows a second", "of Python's speed", "peak MB"], table)


@main.command()
@data_argument
@click.option("--txt", default=1000, help="Megabytes in the large text file.")
@click.option("--csv", default=1000, help="Megabytes of text in the large CSV file.")
def scale(data: Path, **megabytes: int) -> None:
    lines = [line.lower() for line in read_lines(data / "truecase/wmt_news/train.txt.xz")]
    size = sum(len(line.encode()) + 1 for line in lines) / 1e6
    model = zoo_core.load("truecase", "cpu")
    table = []
    with TemporaryDirectory() as folder:
        for suffix, copies in [
            (s, n) for s, mb in megabytes.items() for n in (1, round(mb / size))
        ]:
            source = Path(folder, f"in.{suffix}")
            with source.open("w", encoding="utf-8", newline="") as file:
                if suffix == "csv":
                    csv.writer(file).writerows([("id", "text"), *enumerate(lines * copies)])
                else:
                    file.writelines(line + "\n" for line in lines * copies)
            command = [ZOO, "run", "truecase", "-i", source, "-o", source]
            time, memory, python = taking_turns(command, partial(model, lines))
            api = size / python
            rate = copies * size / time
            figures = [f"{rate:.1f}", f"{api:.1f}", f"{rate / api:.0%}", f"{memory:.0f}"]
            table.append([f".{suffix}", f"{copies * size:,.0f}", *figures])
    print_table(
        ["", "MB of text", "MB a second", "in Python", "of Python's speed", "peak MB"], table
    )
    text = " ".join(lines)
    for length in (100_000, 1_000_000, 10_000_000):
        print(f"One line of {length:,} characters: {seconds(partial(model, text[:length])):.2f} s")


if __name__ == "__main__":
    main()
