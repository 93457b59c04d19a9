"""Each model through Python, the command and HTTP, on text that nothing was tuned on."""

import json
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from measure import (
    ZOO,
    data_argument,
    listening,
    print_table,
    read_lines,
    read_rows,
    seconds,
    whole_process,
    write_lines,
)

import zoo_core

MANY, LONG_CHARACTERS = 100_000, 900_000


@dataclass
class Workload:
    model: str
    texts: list[str]
    in_a_request: int = 1000
    long_characters: int = LONG_CHARACTERS
    options: dict[str, bool] = field(default_factory=dict)


def workloads(data: Path) -> list[Workload]:
    talk = read_lines(data / "truecase/rev16_podcasts/test.txt.xz")
    sentences = [part for line in talk for part in line.split(". ")]
    books = read_lines(data / "titles/books/all.txt.xz")
    return [
        Workload("truecase", [each.lower() for each in sentences]),
        Workload("sentiment", sentences),
        Workload("titles", books, long_characters=1000, options={"score": True}),
        Workload("chat", sentences, in_a_request=300),
    ]


def timed(load: Workload, port: int, folder: Path) -> list[list[str]]:
    many, connection = list(islice(cycle(load.texts), MANY)), HTTPConnection("localhost", port)
    long = " ".join(many)[: load.long_characters]
    python = partial(zoo_core.load(load.model, "cpu"), **load.options)

    def http(texts: list[str]) -> None:
        for start in range(0, len(texts), load.in_a_request):
            body = {"inputs": texts[start : start + load.in_a_request], "parameters": load.options}
            connection.request("POST", f"/models/{load.model}", json.dumps(body))
            response = connection.getresponse()
            assert response.read() and response.status == 200, response.status

    def command(texts: list[str]) -> tuple[float, float]:
        flags = ["-i", write_lines(folder / "in.txt", texts), *(f"--{k}" for k in load.options)]
        return whole_process(ZOO, "run", load.model, *flags, repeats=1 if texts is many else 5)

    def row(interface: str, one: float, bulk: float, whole: float, memory: str = "") -> list[str]:
        times = [f"{1000 * one:,.1f}", f"{MANY / bulk:,.0f}", f"{1000 * whole:,.0f}"]
        return [f"`{load.model}`", interface, *times, memory]

    def in_process(interface: str, answer) -> list[str]:
        one = median(seconds(partial(answer, [text]), 1) for text in many[:101])
        return row(interface, one, *(seconds(partial(answer, x), 1) for x in (many, [long])))

    rows = [in_process("HTTP", http), in_process("Python", python)]
    times, memories = zip(*map(command, [many[:1], many, [long]]), strict=True)
    return [*rows, row("command", *times, f"{max(memories):.0f}")]


@click.group()
def main() -> None:
    pass


@main.command()
@data_argument
def running(data: Path) -> None:
    with TemporaryDirectory() as folder, listening(ZOO, "serve", "--port") as (_, port):
        rows = [row for load in workloads(data) for row in timed(load, port, Path(folder))]
    print_table(["model", "through", "one short, ms", "many, a second", "one long, ms", "MB"], rows)


@main.command()
@data_argument
def training(data: Path) -> None:
    def as_json(name: str, count: int) -> list[str]:
        return [*map(json.dumps, read_rows(data / name)[:count])]

    files = {
        "truecase": ("txt", read_lines(data / "truecase/blog_18f/train.txt.xz")[:1000]),
        "sentiment": ("jsonl", as_json("sentiment/tweets/train.jsonl.xz", 10_000)),
        "titles": ("txt", read_lines(data / "titles/books/all.txt.xz")[:1000]),
        "chat": ("jsonl", as_json("chat/selfdialogue/valid.jsonl.xz", 200)),
    }
    table = []
    with TemporaryDirectory() as folder:
        for task, (suffix, lines) in files.items():
            file = write_lines(Path(folder, f"in.{suffix}"), lines)
            time, mb = whole_process(ZOO, "train", task, file, "-o", Path(folder, task), repeats=1)
            table.append([f"`{task}`", f"{len(lines):,}", f"{time:.0f}", f"{mb:,.0f}"])
    print_table(["`zoo train`, no flags", "records", "seconds", "MB"], table)


if __name__ == "__main__":
    main()
