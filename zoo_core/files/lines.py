"""Turns a file or a pipe into lines, as soon as they arrive."""

import codecs
import io
import lzma
import zlib
from collections.abc import Iterator

import webencodings

from zoo_core.errors import ZooError
from zoo_core.files.blocks import BLOCK_ROWS
from zoo_core.files.streams import CHUNK_BYTES, byte_stream
from zoo_core.files.table import DataFile

MOST_RECORD_CHARACTERS = 32_000_000
TOO_LONG = f"a record may hold at most {MOST_RECORD_CHARACTERS:,} characters. Split it up."
_BINARY = "is binary, not text. If it is UTF-16, add --encoding utf-16-le."


def read_lines(file: DataFile) -> Iterator[list[str]]:
    """Blocks of whole lines with their ends. Only LF, CRLF and CR end a line."""
    number = 1
    unfinished: list[str] = []
    waiting = 0
    try:
        for text in _decoded(file):
            if "\0" in text:
                raise ZooError(f"{file} {_BINARY}")
            # A final CR may be the first half of a CRLF.
            cut = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
            if cut:
                lines = _split("".join([*unfinished, text[:cut]]))
                if len(lines[0]) > MOST_RECORD_CHARACTERS:
                    raise file.error(number, TOO_LONG)
                number += len(lines)
                unfinished, waiting = [], 0
                yield from (lines[at : at + BLOCK_ROWS] for at in range(0, len(lines), BLOCK_ROWS))
            unfinished.append(text[cut:])
            waiting += len(text) - cut
            if waiting > MOST_RECORD_CHARACTERS:
                raise file.error(number, TOO_LONG)
    except UnicodeDecodeError as error:
        if error.encoding == "utf-8" and b"\0" in error.object:
            raise ZooError(f"{file} {_BINARY}") from error
        raise file.error(
            number + error.object.count(b"\n", 0, error.start),
            f"byte {error.object[error.start]:#x} is not valid {error.encoding}. Name the file's "
            "encoding with --encoding; Excel on Windows often saves windows-1252.",
        ) from error
    except UnicodeError as error:
        raise ZooError(f"{file} is not {file.encoding} ({error}).") from error
    if lines := _split("".join(unfinished)):
        yield lines


def numbered(blocks: Iterator[list[str]]) -> Iterator[tuple[range, list[str]]]:
    """Each block of lines, after their numbers."""
    first = 1
    for lines in blocks:
        yield range(first, first + len(lines)), lines
        first += len(lines)


def read_whole(file: DataFile, cure: str = "Split it up.") -> str:
    parts, characters = [], 0
    for text in map("".join, read_lines(file)):
        parts.append(text)
        if (characters := characters + len(text)) > MOST_RECORD_CHARACTERS:
            raise ZooError(f"{file} may hold at most {MOST_RECORD_CHARACTERS:,} characters. {cure}")
    return "".join(parts)


def extent(lines: list[str]) -> int:
    """What lines count toward a record's limit. Endless short ones must meet it early too."""
    return sum(map(len, lines)) + 16 * len(lines)


def is_plain_utf8(file: DataFile) -> bool:
    """Whether a file is UTF-8 with no byte-order mark, as one from Excel never is."""
    if not file.is_regular:
        return True
    with byte_stream(file) as stream:
        has_mark = stream.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE))
    return not has_mark and codecs.lookup(file.encoding).name == "utf-8"


def _split(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _decoded(file: DataFile) -> Iterator[str]:
    try:
        encoding = webencodings.Encoding(file.encoding, codecs.lookup(file.encoding))
    except LookupError:
        raise ZooError(f"{file.encoding!r} is no encoding. Try utf-8 or windows-1252.") from None
    decoder = webencodings.IncrementalDecoder(encoding, errors="strict")
    try:
        with byte_stream(file) as stream:
            # `read1` never waits for more from a pipe, but gives an archive up in small pieces.
            read = stream.read if file.is_regular else stream.read1
            while chunk := read(CHUNK_BYTES):
                # The decoder would hold a first line shorter than a byte-order mark until the next.
                is_short_line = not decoder.encoding and len(chunk) < 3 and chunk.endswith(b"\n")
                yield decoder.decode(chunk, final=is_short_line)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise ZooError(f"Cannot read {file}: {cause}.") from error
    yield decoder.decode(b"", final=True)
