"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from zoo_core.files.blocks import Block, Row, in_blocks
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.lines import numbered, read_lines, read_whole
from zoo_core.files.output import Output, json_lines, opened, to_json, write_text
from zoo_core.files.table import DataFile, Table

DEEPEST = 100

_GAP = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


def read_json_lines(file: DataFile, finder: ColumnFinder) -> Table:
    def row(number: int, line: str) -> Row | None:
        if not (text := line.strip()):
            return None
        if text in ("[", "{"):
            raise file.error(number, "this JSON runs over several lines. Add --format json.")
        value, end = _parsed(file, text, 0, number)
        if end < len(text):
            raise file.error(number, "this is not JSON (there is more after its first value).")
        return _row(number, value, finder)

    return Table(Block.of(filter(None, map(row, *block))) for block in numbered(read_lines(file)))


def read_json(file: DataFile, finder: ColumnFinder) -> Table:
    """An array of records, alone or as the only one in an object; or records one after another."""
    text = read_whole(file, "Save it as JSON Lines, in a .jsonl file.")
    values = list(_values(file, text))
    if len(values) == 1 and isinstance(only := values[0], dict):
        arrays = [each for each in only.values() if isinstance(each, list)]
        if len(arrays) == 1 and not finder.recognized(only):
            values = arrays
    records = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    return Table(in_blocks(_row(f"record {n}", each, finder) for n, each in enumerate(records, 1)))


def write_json_lines(output: Output) -> None:
    write_text(output.path, map(json_lines, output.as_objects()))


def write_json(output: Output) -> None:
    with opened(output.path) as stream:
        stream.write("[")
        for place, block in enumerate(filter(None, output.as_objects())):
            stream.write((",\n" if place else "\n") + ",\n".join(map(to_json, block)))
        stream.write("\n]\n")


def _row(place: int | str, value: Any, finder: ColumnFinder) -> Row:
    if isinstance(value, dict):
        return Row(place, value)
    lists = [each for each in finder.columns if each.structured and isinstance(value, list)]
    return Row(place, {(lists or finder.columns)[0].name: value})


def _values(file: DataFile, text: str) -> Iterator[Any]:
    end = 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        value, end = _parsed(file, text, gap.end(), 1)
        yield value


def _parsed(file: DataFile, text: str, start: int, first_line: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
        if text.count("[", start, end) + text.count("{", start, end) > DEEPEST:
            _check_depth(value)
        return value, end
    except ValueError as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise file.error(line, f"this is not JSON ({getattr(error, 'msg', error)}).") from None
    except RecursionError:
        line = first_line + text.count("\n", 0, start)
        raise file.error(line, f"this JSON is nested too deeply: past {DEEPEST} levels.") from None


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(DEEPEST):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [v for values in inner for v in values if isinstance(v, list | dict)]):
            return
    raise RecursionError
