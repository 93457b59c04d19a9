"""Byte-level subwords: any text in any script has ids, and none is unknown.

This is not built on `tokenizers`, whose 1.0 can neither train nor be installed beside
`transformers`. Most words repeat, so a cache makes plain Python fast enough.
"""

import json
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice, pairwise, repeat
from pathlib import Path
from typing import Self

from zoo_core.examples import Ragged
from zoo_core.text.bpe import Pair, commonest_pairs
from zoo_core.text.distinct import distinct_words
from zoo_core.tokenizer import TOKENIZER_FILE, Tokenizer

# Merges never cross from one word to the next. `\w` lacks the vowel signs of many scripts.
MARKS = r"\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u109f"
_WORD = re.compile(rf"[\w{MARKS}]{{1,32}}|[^\w{MARKS}\s]{{1,16}}")
_FIRST_MERGE = 257
_CACHED_TEXTS, _LONGEST_CACHED = 400_000, 64
#: From about here on, sorting the words costs less than looking up each.
_MANY_CHARACTERS = 50_000


class Subwords(Tokenizer):
    """Id 0 is padding, the next 256 are bytes, and each merge adds one. White space is dropped."""

    _separator: str | None = None

    def __init__(self, merges: Sequence[Pair] = ()) -> None:
        #: Each merged token, with the two that it is made of.
        self.parts = dict(enumerate(merges, _FIRST_MERGE))
        self._merges = {pair: token for token, pair in self.parts.items()}
        self._packed = _Cache(self._pack)

    def extended(self, texts: Iterable[str], size: int, rarest: int = 2) -> Self:
        """This tokenizer with merges learned from `texts`, up to `size` tokens. Old ids stay."""
        runs: Counter[str] = Counter()
        for text in texts:
            runs.update(text.split(self._separator))
        words: Counter[str] = Counter()
        for run, count in runs.items():
            for word in self._words(run):
                words[word] += count
        known = _FIRST_MERGE + len(self.parts)
        pairs = commonest_pairs([*map(self._spell, words)], [*words.values()], known, rarest)
        return type(self)([*self.parts.values(), *islice(pairs, max(size - known, 0))])

    @cached_property
    def spellings(self) -> list[bytes]:
        spellings = [b"", *(bytes([byte]) for byte in range(256))]
        for first, second in self.parts.values():
            # No word is longer. Uncut, forty edited merges could double up to a terabyte.
            spellings.append((spellings[first] + spellings[second])[:256])
        return spellings

    @cached_property
    def tokens(self) -> list[str]:
        """A token that holds part of a character shows that part as escapes."""
        return ["<pad>", *(each.decode(errors="backslashreplace") for each in self.spellings[1:])]

    def encode(self, texts: Sequence[str]) -> Ragged:
        look_up = self._packed.__getitem__
        if self._separator is None and sum(map(len, texts)) > _MANY_CHARACTERS:
            words, places = distinct_words(texts)
            return Ragged.from_packed([*map(look_up, words)]).joined(places)
        rows = [b"".join(map(look_up, text.split(self._separator))) for text in texts]
        return Ragged.from_packed(rows)

    def decode(self, ids: Iterable[int]) -> str:
        return b"".join(self.spellings[each] for each in ids).decode(errors="replace")

    def save(self, folder: Path) -> None:
        saved = json.dumps({"merges": list(self.parts.values())}, separators=(",", ":"))
        (folder / TOKENIZER_FILE).write_text(saved)

    @classmethod
    def load(cls, folder: Path) -> Self:
        merges = json.loads((folder / TOKENIZER_FILE).read_bytes())["merges"]
        return cls([(first, second) for first, second in merges])

    def _words(self, run: str) -> list[str]:
        return _WORD.findall(run)

    def _pack(self, run: str) -> bytes:
        """The ids of some text with no spaces, as bytes, which join much faster than lists do."""
        words = self._words(run)
        if words != [run]:
            return b"".join(map(self._packed.__getitem__, words))
        return array("i", self._spell(run)).tobytes()

    def _spell(self, word: str) -> list[int]:
        """Apply the earliest merge until none applies. Padding at each end merges with nothing."""
        ids = [0, *(byte + 1 for byte in word.encode(errors="replace")), 0]
        merge_of, none = self._merges.get, _FIRST_MERGE + len(self.parts)
        merges = [*map(merge_of, pairwise(ids), repeat(none))]
        while (token := min(merges)) != none:
            at = merges.index(token)
            ids[at] = token
            del ids[at + 1], merges[at]
            merges[at - 1] = merge_of((ids[at - 1], token), none)
            merges[at] = merge_of((token, ids[at + 1]), none)
        return ids[1:-1]


class _Cache(dict[str, bytes]):
    """Bounded in memory, with hits that are plain dictionary look-ups."""

    def __init__(self, compute: Callable[[str], bytes]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> bytes:
        if len(self) >= _CACHED_TEXTS:
            self.clear()
        value = self._compute(key)
        if len(key) <= _LONGEST_CACHED:
            self[key] = value
        return value
