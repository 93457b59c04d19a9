"""SRT and WebVTT files. A record is a stretch of speech, which may run across many cues."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from zoo_core import DataFile, ZooError
from zoo_core.files.blocks import Row, in_blocks
from zoo_core.files.columns import ColumnFinder
from zoo_core.files.lines import is_plain_utf8, read_whole
from zoo_core.files.table import Table

#: After a longer silence, speech starts afresh unless it broke off with a comma or dots.
_PAUSE_SECONDS = 5
_ENOUGH_CHARACTERS = 4000

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_TIME = r"(\d{1,9}:)?(\d{1,2}):(\d{1,2})(?:[.,]\d+)?"
_TIMING = re.compile(rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}")
#: HTML-like tags, WebVTT's time stamps, overrides such as `{\an8}`, and entities.
_TAG = re.compile(r"</?[\w:.][^<>\r\n]{0,500}>|\{(?:\\|\w:)[^{}\r\n]{0,500}\}|&#?\w{1,20};|\\[Nh]")
_NEW_SPEAKER = re.compile(
    r"(?:<[ibu]>|\{\\[^{}]{0,500}\}|[ \t])*+(?:[-–—♪]|>>|&gt;&gt;|(?=\[|<v[ .]))"
)


@dataclass
class _Speech:
    """A stretch of the file, from `start`, with the spans of it that are spoken."""

    source: str
    start: int
    line: int
    #: The spoken text, and where each of its pieces lies in it and in the file.
    text: str = ""
    pieces: list[tuple[int, int, int]] = field(default_factory=list)

    def add_line(self, start: int, end: int) -> None:
        self.text += " " * bool(self.text)
        for tag in [*_TAG.finditer(self.source, start, end), None]:
            piece = self.source[start : tag.start() if tag else end]
            self.pieces.append((len(self.text), start, len(piece)))
            self.text += piece + " " * bool(tag and tag[0][0] in "&\\")
            start = tag.end() if tag else end

    def row(self, end: int, mark: str) -> Row:
        def frame(result: str) -> str:
            if len(result) != len(self.text):  # another task's answer, which has no place here
                return result + "\n"
            parts, done = [mark * (self.start == 0)], self.start
            for in_text, in_file, length in self.pieces:
                parts += [self.source[done:in_file], result[in_text : in_text + length]]
                done = in_file + length
            return "".join([*parts, self.source[done:end]])

        return Row(self.line, [self.text], frame)


def read_subtitles(file: DataFile, finder: ColumnFinder) -> Table:
    source = read_whole(file)
    mark = "" if is_plain_utf8(file) else "\ufeff"

    def rows() -> Iterator[Row]:
        speech = _Speech(source, 0, 1)
        for number, line, silence in _spoken_lines(source):
            said = speech.text.rstrip()
            is_over = silence > _PAUSE_SECONDS and not said.endswith((",", "...", "…"))
            is_over |= len(said) > _ENOUGH_CHARACTERS and said.endswith((".", "?", "!"))
            speaker = _NEW_SPEAKER.match(source, *line.span(1))
            if said and (is_over or speaker):
                yield speech.row(line.start(), mark)
                speech = _Speech(source, line.start(), number)
            speech.add_line(speaker.end() if speaker else line.start(), line.end(1))
        yield speech.row(len(source), mark)

    if "-->" not in source and source.strip() and not source.startswith("WEBVTT"):
        raise ZooError(f"{file} has no cue with its times. If it is plain text, add --format text.")
    return Table(in_blocks(rows()), [finder.columns[0].name])


def _spoken_lines(source: str) -> Iterator[tuple[int, re.Match[str], int]]:
    """Each line between a timing and a blank line, with the seconds of silence before it."""
    in_cue, silence, last_end = False, 0, 0
    for number, line in enumerate(_LINE.finditer(source), 1):
        if timing := _TIMING.match(line[1]):
            start, end = _seconds(*timing.groups()[:3]), _seconds(*timing.groups()[3:])
            in_cue, silence, last_end = True, start - last_end, end
        elif not line[1]:
            in_cue = False
        elif in_cue and line[1].strip() and not _TIMING.match(source, line.end()):
            yield number, line, silence
            silence = 0


def _seconds(hours: str | None, minutes: str, seconds: str) -> int:
    return int((hours or "0:")[:-1]) * 3600 + int(minutes) * 60 + int(seconds)
