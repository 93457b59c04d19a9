"""Shows text to a person, without letting any of it act on the terminal."""

import logging
import math
import sys
from collections.abc import Iterable, Sequence
from time import monotonic

_CONTROL_CODES = {
    code: repr(chr(code))[1:-1] for code in [*range(32), *range(127, 160)] if code not in (9, 10)
}


def printable(text: str) -> str:
    return text.translate(_CONTROL_CODES)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))


class Counter:
    """Says how far a long run has come: in place on a terminal, and now and then in a log."""

    def __init__(self, quiet: bool) -> None:
        self._in_place = sys.stderr.isatty()
        self._pause = math.inf if quiet else 1 if self._in_place else 10
        self._started = self._shown = monotonic()
        self._count = 0

    def add(self, records: int) -> None:
        self._count += records
        if (now := monotonic()) - self._shown >= self._pause:
            self._shown, rate = now, self._count / (now - self._started)
            line = f"{self._count:,} records, {rate:,.0f} a second"
            print(line, end="  \r" if self._in_place else "\n", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._in_place and self._shown > self._started:
            say(f"{self._count:,} records in {monotonic() - self._started:.0f} seconds".ljust(40))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # a wrapped row cannot be grepped
    columns = [Column(printable(name), overflow="fold") for name in header]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    console.print(table)
