"""Opens a file or a pipe as bytes, unpacked."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from zoo_core.errors import ZooError
from zoo_core.files.table import STANDARD_STREAM, DataFile, suffixes

CHUNK_BYTES = 1 << 20
MOST_COPIED_BYTES = 1 << 29


def byte_stream(file: DataFile) -> AbstractContextManager[Any]:
    if file.path == STANDARD_STREAM:
        return nullcontext(sys.stdin.buffer)
    _, compression = suffixes(file.path)
    stream: BinaryIO = import_module(compression or "io").open(file.location, "rb")
    return stream


def seekable(file: DataFile) -> BinaryIO:
    """For a format with its index at the end. Anything but a plain file is copied to disk first."""
    with unreadable(file, "this kind of file"):
        if file.is_regular and not suffixes(file.path)[1]:
            return file.location.open("rb")
        copy = TemporaryFile()  # noqa: SIM115 (the reader keeps it open)
        with byte_stream(file) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                if copy.write(chunk) and copy.tell() > MOST_COPIED_BYTES:
                    raise ZooError(f"{file} is too large to unpack on the way. Save it plainly.")
        return copy


@contextmanager
def unreadable(file: DataFile, kind: str) -> Iterator[None]:
    """Report whatever a library makes of a cut or mislabelled file as one clear message."""
    try:
        yield
    except ZooError:
        raise
    except Exception as error:
        if cause := getattr(error, "strerror", None):
            raise ZooError(f"Cannot read {file}: {cause}.") from error
        cause = " ".join(str(error).split())[:200]
        raise ZooError(f"{file} is damaged, or is not {kind} ({cause}).") from error
