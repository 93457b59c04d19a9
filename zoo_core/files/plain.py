"""Formats of plain text: lines, paragraphs, fastText's labelled lines, and a folder per label."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, starmap
from pathlib import Path

from zoo_core.errors import ZooError
from zoo_core.files.blocks import Block, Row, ending_in, in_blocks
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.lines import (
    MOST_RECORD_CHARACTERS,
    TOO_LONG,
    extent,
    numbered,
    read_lines,
    read_whole,
)
from zoo_core.files.table import DataFile, Table

log = logging.getLogger(__name__)

_LABEL = re.compile(r"(?<!\S)__label__(\S+?),?(?:\s+,(?!\S)|(?!\S))")
_LABELLED = ("text", "label")


def read_text(file: DataFile, finder: ColumnFinder) -> Table:
    blocks = _lines(file)
    # Where the task wants labels, only fastText's lines can have any.
    if finder.recognized(_LABELLED) > 1:
        head = next(blocks, Block())
        blocks = chain([head], blocks)
        if any("__label__" in text for (text,) in head.rows[:20]):
            return _labelled(file, blocks)
    return Table(blocks, [finder.columns[0].name])


def read_paragraphs(file: DataFile, finder: ColumnFinder) -> Table:
    """A record runs up to a blank line, and keeps the line breaks within it."""

    def blocks() -> Iterator[Block]:
        waiting: list[str] = []
        start, characters = 1, 0
        for numbers, lines in numbered(read_lines(file)):
            starts, records = [], []
            for number, line in zip(numbers, lines, strict=True):
                if line.strip():
                    waiting.append(line)
                    characters += extent([line])
                else:
                    starts += [start, number] if waiting else [number]
                    records += ["".join(waiting), line] if waiting else [line]
                    waiting, start, characters = [], number + 1, 0
            if characters > MOST_RECORD_CHARACTERS:
                raise file.error(start, TOO_LONG)
            yield _texts(starts, records)
        if waiting:
            yield _texts([start], ["".join(waiting)])

    return Table(blocks(), [finder.columns[0].name])


def read_fasttext(file: DataFile, finder: ColumnFinder) -> Table:
    return _labelled(file, _lines(file))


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
                yield Row(name, [name, text, label])

    every = chain.from_iterable(rows(folder, folder.name) for folder in labels)
    return Table(in_blocks(every), ["file", *_LABELLED])


def _visible(folder: Path) -> list[Path]:
    """Without what a file manager leaves behind."""
    litter = ("thumbs.db", "desktop.ini", "__macosx")
    return sorted(p for p in folder.iterdir() if p.name[0] != "." and p.name.lower() not in litter)


def _lines(file: DataFile) -> Iterator[Block]:
    return starmap(_texts, numbered(read_lines(file)))


def _texts(numbers: Sequence[int], records: list[str]) -> Block:
    """Each record without its last line break, which its result gets back."""
    texts = [record.rstrip("\r\n") for record in records]
    frames = map(ending_in, map(str.removeprefix, records, texts))
    return Block(numbers, [*zip(texts)], [*frames])


def _labelled(file: DataFile, blocks: Iterator[Block]) -> Table:
    def split(number: int | str, cells: Sequence[str]) -> tuple[str, str]:
        (line,) = cells
        labels = _LABEL.findall(line)
        if line.strip() and len(labels) != 1:
            raise file.error(number, f"a line needs one __label__, and this has {len(labels)}.")
        return _LABEL.sub("", line).strip(), "".join(labels)

    return Table((b._replace(rows=[*map(split, b.lines, b.rows)]) for b in blocks), _LABELLED)
