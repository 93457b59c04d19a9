"""Byte-level subwords: any text in any script has ids, and none is unknown."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

from zoo_core.examples import Ragged
from zoo_core.text.bpe import Pair, commonest_pairs
from zoo_core.tokenizer import TOKENIZER_FILE, Tokenizer

#: What counts as a word. Merges never cross from one word to the next.
_WORDS = r"\w+|[^\w\s]+"
_LONGEST_WORD = 60

# GPT-2's printable stand-in for each byte, which is how `tokenizers` spells byte-level tokens.
_PRINTABLE = {*range(33, 127), *range(161, 173), *range(174, 256)}
_STAND_INS = map(chr, range(256, 512))
_SYMBOLS = [chr(byte) if byte in _PRINTABLE else next(_STAND_INS) for byte in range(256)]
_BYTES = {ord(symbol): byte for byte, symbol in enumerate(_SYMBOLS)}


class Subwords(Tokenizer):
    """Id 0 is padding, the next 256 are bytes, and each merge adds one. White space is dropped."""

    def __init__(self, merges: Sequence[Pair] = ()) -> None:
        import tokenizers

        self.merges = list(merges)
        self._symbols = list(dict.fromkeys(["<pad>", *_SYMBOLS, *map("".join, self.merges)]))
        vocabulary = {symbol: index for index, symbol in enumerate(self._symbols)}
        spec = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, self.merges, byte_level=True))
        spec.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
        self._compiled = spec.compile()

    def extended(self, texts: Iterable[str], size: int, rarest: int = 2) -> Self:
        """This tokenizer with merges learned from `texts`, up to `size` tokens. Old ids stay."""
        import regex

        runs: Counter[str] = Counter()
        for text in texts:
            runs.update(text.split())
        words: Counter[str] = Counter()
        for run, count in runs.items():
            for word in regex.findall(_WORDS, run):
                words[word[:_LONGEST_WORD]] += count
        spelt = (tuple(self._symbols[i] for i in ids.tolist()) for ids in self.encode(list(words)))
        pairs = commonest_pairs(dict(zip(spelt, words.values(), strict=True)), rarest)
        return type(self)([*self.merges, *islice(pairs, max(size - len(self._symbols), 0))])

    @cached_property
    def tokens(self) -> list[str]:
        """A token that holds part of a character shows that part as escapes."""
        spelt = (symbol.translate(_BYTES).encode("latin-1") for symbol in self._symbols)
        return [each.decode(errors="backslashreplace") for each in spelt]

    def parts(self) -> dict[int, tuple[int, int]]:
        """The ids of the two tokens that each merged token was made of, in the order of making."""
        ids = {symbol: index for index, symbol in enumerate(self._symbols)}
        return {ids[first + second]: (ids[first], ids[second]) for first, second in self.merges}

    def encode(self, texts: Sequence[str]) -> Ragged:
        # Half of a surrogate pair has no UTF-8 form.
        texts = [t if t.isascii() else t.encode(errors="replace").decode() for t in texts]
        return Ragged.from_rows([each.ids for each in self._compiled.encode_batch(texts)])

    def decode(self, ids: Iterable[int]) -> str:
        return self._compiled.decode([int(each) for each in ids if each])

    def save(self, folder: Path) -> None:
        merges = json.dumps({"merges": list(map(" ".join, self.merges))}, ensure_ascii=False)
        (folder / TOKENIZER_FILE).write_text(merges, "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        merges = json.loads((folder / TOKENIZER_FILE).read_bytes())["merges"]
        return cls([(first, second) for first, second in map(str.split, merges)])
