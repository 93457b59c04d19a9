"""Finds the distinct words of many texts, so that Python need look at each only once."""

import re
from collections.abc import Sequence

import numpy as np

from zoo_core.examples import Array, Ragged, run_starts, spans

_SPACE, _LETTER, _MARK = range(3)
#: Neighbours that share a bit stay together, and a byte beyond ASCII may be of either kind.
_KINDS = bytes(
    _SPACE if each.isspace() else _LETTER if re.match(r"\w", each) else _MARK
    for each in map(chr, range(128))
).ljust(256, bytes([_LETTER | _MARK]))
_KEY_BYTES = 8
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(_KEY_BYTES + 1)], np.uint64)


def distinct_words(texts: Sequence[str]) -> tuple[list[str], Ragged]:
    """Some words, and each text as places among them.

    Texts are cut at ASCII spaces, and wherever an ASCII letter meets an ASCII mark.
    """
    encoded = [text.encode(errors="surrogatepass") for text in texts]
    joined = b" ".join([b"", *encoded, b" " * _KEY_BYTES])
    kinds = np.frombuffer(joined.translate(_KINDS), np.uint8)
    edges = np.flatnonzero(((kinds[:-1] & kinds[1:]) == 0) & ((kinds[:-1] | kinds[1:]) != 0)) + 1
    opens_word = np.flatnonzero(kinds.take(edges))
    starts, lengths = edges.take(opens_word), np.diff(edges).take(opens_word)

    codes = np.frombuffer(joined, np.uint8)
    keys = _keys(codes, starts, lengths)
    order = np.argsort(keys)
    firsts = run_starts(keys.take(order))
    places = np.empty_like(order)
    places[order] = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(order)))

    chosen = order.take(firsts)
    spaced = codes.take(spans(starts.take(chosen), lengths.take(chosen) + 1))
    spaced[np.cumsum(lengths.take(chosen) + 1) - 1] = ord(" ")
    words = spaced.tobytes().decode(errors="surrogatepass").split(" ")[:-1]
    text_ends = np.cumsum([len(each) + 1 for each in encoded])
    return words, Ragged(places, np.diff(np.searchsorted(starts, text_ends), prepend=0))


def _keys(codes: Array, starts: Array, lengths: Array) -> Array:
    """A short word's bytes as one number. A longer word gets a number that nothing else has."""
    never_zero = codes + 1  # UTF-8 has no byte 255
    windows: Array = np.ndarray(len(codes) - _KEY_BYTES, "<u8", never_zero, strides=(1,))
    keys = windows[starts] & _LOW_BYTES.take(lengths, mode="clip")
    long = np.flatnonzero(lengths > _KEY_BYTES)
    keys[long] = long << 8
    return np.asarray(keys)
