"""Formats of plain text: lines, paragraphs, fastText's labelled lines, and a folder per label."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from zoo_core.errors import ZooError
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.lines import MOST_RECORD_CHARACTERS, TOO_LONG, by_line, read_whole
from zoo_core.files.table import DataFile, Row, Table, in_blocks

log = logging.getLogger(__name__)

_LABEL = re.compile(r"(?<!\S)__label__(\S+?),?(?:\s+,(?!\S)|(?!\S))")
_LABELLED = {"text": "text", "label": "label"}
#: Counted for each line of a paragraph, so that endless short lines meet the limit early too.
_ROW_OVERHEAD = 16


def read_text(file: DataFile, finder: ColumnFinder) -> Table:
    column = finder.columns[0].name
    blocks = _lines(file, column)
    # Where the task wants labels, only fastText's lines can have any.
    if finder.recognized(_LABELLED) > 1:
        head = next(blocks, [])
        blocks = chain([head], blocks)
        if any("__label__" in row.cells[column] for row in head[:20]):
            return _labelled(file, blocks)
    return Table(blocks, {column: column})


def read_paragraphs(file: DataFile, finder: ColumnFinder) -> Table:
    """A record runs up to a blank line, and keeps the line breaks within it."""
    column = finder.columns[0].name

    def joined(rows: list[Row]) -> Row:
        text = "".join(row.cells[column] + row.end for row in rows).removesuffix(rows[-1].end)
        return Row(rows[0].line, {column: text}, rows[-1].end)

    def blocks() -> Iterator[list[Row]]:
        waiting: list[Row] = []
        characters = 0
        for block in _lines(file, column):
            done = []
            for row in block:
                if row.cells[column].strip():
                    waiting.append(row)
                    characters += len(row.cells[column]) + _ROW_OVERHEAD
                else:
                    done += [joined(waiting), row] if waiting else [row]
                    waiting, characters = [], 0
            if characters > MOST_RECORD_CHARACTERS:
                raise file.error(waiting[0].line, TOO_LONG)
            yield done
        yield [joined(waiting)] if waiting else []

    return Table(blocks(), {column: column})


def read_fasttext(file: DataFile, finder: ColumnFinder) -> Table:
    return _labelled(file, _lines(file, "text"))


def read_folder(file: DataFile, finder: ColumnFinder) -> Table:
    """Each folder within is a label, and each file in that is a record."""
    entries = _visible(file.location)
    if not (labels := [each for each in entries if each.is_dir()]):
        raise ZooError(f"{file} is a folder, but has no folder for each label. Name a file.")
    if loose := [each.name for each in entries if not each.is_dir()]:
        log.warning("Passing over files that are in no label's folder: %s.", ", ".join(loose[:10]))

    def rows(folder: Path, label: str) -> Iterator[Row]:
        for path in _visible(folder):
            if path.is_dir() and not path.is_symlink():
                yield from rows(path, label)
            else:
                name = path.relative_to(labels[0].parent).as_posix()
                text = read_whole(replace(file, path=path)).strip().replace("\r\n", "\n")
                yield Row(name, {"file": name, "text": text, "label": label})

    every = chain.from_iterable(rows(folder, folder.name) for folder in labels)
    return Table(in_blocks(every), {"file": "file", **_LABELLED})


def _visible(folder: Path) -> list[Path]:
    """Without what a file manager leaves behind."""
    litter = ("thumbs.db", "desktop.ini", "__macosx")
    return sorted(p for p in folder.iterdir() if p.name[0] != "." and p.name.lower() not in litter)


def _lines(file: DataFile, column: str) -> Iterator[list[Row]]:
    def row(number: int, line: str) -> Row:
        text = line.rstrip("\r\n")
        return Row(number, {column: text}, line[len(text) :] or "\n")

    return by_line(file, row)


def _labelled(file: DataFile, blocks: Iterator[list[Row]]) -> Table:
    def split(row: Row) -> Row:
        (line,) = row.cells.values()
        labels = _LABEL.findall(line)
        if line.strip() and len(labels) != 1:
            raise file.error(row.line, f"a line needs one __label__, and this has {len(labels)}.")
        return row._replace(cells={"text": _LABEL.sub("", line).strip(), "label": "".join(labels)})

    return Table(([*map(split, block)] for block in blocks), _LABELLED)
