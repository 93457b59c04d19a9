"""Shows text to a person, without letting any of it act on the terminal."""

import logging
import sys
from collections.abc import Iterable, Sequence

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
