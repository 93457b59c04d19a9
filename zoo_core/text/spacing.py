"""Evens out how a line was typed."""

import unicodedata


def tidy(text: str) -> str:
    """On one line, with single spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFC", text).split())
