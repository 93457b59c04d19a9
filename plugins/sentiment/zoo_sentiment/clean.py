"""Brings the many ways of typing the same thing to one, before tokenizing."""

import html
import re
import unicodedata
from collections.abc import Iterator

#: A longer text is read in pieces of this many characters, which bounds the memory it takes.
PIECE_CHARACTERS = 16_000

_TAG = re.compile(r"</?(?:br|p|div|span|[biua]|em|strong|ul|ol|li)(?:\s[^<>]{0,300})?/?>")
_LINK = re.compile(r"https?://\S+")
_HANDLE = re.compile(r"@(?<!\w@)\w+")
_TREEBANK_TOKEN = re.compile(r"n't\b|'(?:s|re|ve|ll|d|m)\b|(?:(?!n't\b)\w)+|\S")
_CAPITALS = re.compile(r"(?<![^ (\"])([A-Z]{2,})\b|(?<= )[A-Z]")
_RESPELLINGS = {" n't": "n't", "-lrb-": "(", "-rrb-": ")", "``": '"', "''": '"', "`": "'"}
_PLAIN_MARKS = {"’": "'", "‘": "'", "ʼ": "'", "´": "'", "“": '"', "”": '"', "\ufe0f": ""}


def clean(text: str) -> str:
    # Each `in` is far cheaper than the search it guards, and most texts pass all of them.
    if "&" in text:
        text = html.unescape(text)
    if not text.isascii():
        for mark, plain in _PLAIN_MARKS.items():
            text = text.replace(mark, plain)
        text = unicodedata.normalize("NFKC", text)
    text = text.casefold()
    if "<" in text:
        text = _TAG.sub(" ", text)
    if "://" in text:
        text = _LINK.sub("http", text)
    if "@" in text:
        text = _HANDLE.sub("@user", text)
    for spelling, usual in _RESPELLINGS.items():
        text = text.replace(spelling, usual)
    return text


def with_shape_marks(text: str) -> str:
    """Signs for what folding case and bagging lose: `What is TMJ` is not `what is love`."""
    marked = _CAPITALS.sub(lambda found: ("~ " if found[1] else "| ") + found[0], text)
    return f"^ {marked} $" if text.strip() else ""


def with_marks_apart(text: str) -> str:
    """`isn't it?` as `is n't it ?`, the way that treebanks and GloVe have it."""
    return " ".join(_TREEBANK_TOKEN.findall(text))


def pieces(text: str) -> Iterator[str]:
    """The text in pieces of about equal length, cut at spaces where there are any."""
    start = 0
    for left in range(-(-len(text) // PIECE_CHARACTERS), 1, -1):
        end = start + (len(text) - start) // left
        end = max(text.rfind(" ", end - 100, end), 0) or end
        yield text[start:end]
        start = end
    yield text[start:]
