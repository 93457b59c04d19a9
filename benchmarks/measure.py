"""Clocks and tables that the benchmarks share. Run them on an otherwise idle machine."""

import json
import lzma
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean, median
from time import perf_counter, sleep

import click

os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

ZOO = str(Path(sys.executable).with_name("zoo"))
data_argument = click.argument("data", type=click.Path(exists=True, path_type=Path))
work_argument = click.argument("work", type=click.Path(path_type=Path))

# A child's peak memory starts from its parent's size, so a small process does the launching.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""
_LAUNCH = [sys.executable, "-S", "-c", _LAUNCHER]
_TURN_SECONDS = 10


def read_lines(path: Path) -> list[str]:
    return [line.decode() for line in lzma.decompress(path.read_bytes()).splitlines()]


def read_rows(path: Path) -> list[dict]:
    return [*map(json.loads, read_lines(path))]


def write_lines(path: Path, lines: list[str]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median time of a call."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)


def in_turns(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """The median time of each. Taking turns, they share any drift in the machine's speed."""
    rounds = [[seconds(work, 1) for work in works] for _ in range(repeats)]
    return [*map(median, zip(*rounds, strict=True))]


def whole_process(*command: str | Path, repeats: int = 5) -> tuple[float, float]:
    """The median seconds and peak megabytes of a command, from its start to its exit."""
    runs = [subprocess.check_output([*_LAUNCH, *command]).split() for _ in range(repeats)]
    return median(float(run[0]) for run in runs), median(float(run[1]) for run in runs)


def taking_turns(command: Sequence[str | Path], rival: Callable[[], object]) -> tuple[float, ...]:
    """A long command's seconds and peak megabytes, and the mean seconds of a call to its rival.

    The command is paused now and then for the rival, so that both meet the same drift.
    """
    times = [seconds(rival, 1)]
    with subprocess.Popen([*_LAUNCH, *command], stdout=subprocess.PIPE, process_group=0) as run:
        while True:
            try:
                whole, megabytes = map(float, run.communicate(timeout=_TURN_SECONDS)[0].split())
                return whole - sum(times[1:]), megabytes, fmean(times)
            except subprocess.TimeoutExpired:
                os.killpg(run.pid, signal.SIGSTOP)
                times.append(seconds(rival, 1))
                os.killpg(run.pid, signal.SIGCONT)


@contextmanager
def listening(*command: str) -> Iterator[tuple[subprocess.Popen, int]]:
    """A server that takes its port as its last argument, once it is ready on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with subprocess.Popen([*command, str(port)]) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                sleep(0.2)
            yield server, port
        finally:
            server.terminate()


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)
