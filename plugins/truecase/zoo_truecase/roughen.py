"""Makes tidy training text look like real input, which is seldom whole, punctuated prose."""

import re
from collections.abc import Sequence
from random import Random

_SENTENCE_BREAK = re.compile(r"(?<=\w{4}[.?!])\s+")  # four letters, to pass over "Dr."
_LOOSE_MARKS = re.compile(r"[^\w\s](?:(?!\w)|(?<!\w.))")
_OPENING_QUOTE = re.compile(r'(?<![^\s(])"|“')
_OWN_TOKEN = re.compile(r"n't\b|'(?:s|re|ve|ll|d|m)\b|[(),;:?!](?!\d)|\.(?=\W*$)|(?<=s)'(?!\w)")
_BULLETS = ("- ", "* ", "• ", "1. ", "2) ", "> ", "# ")


def as_treebank(line: str) -> str:
    """As research corpora and translation systems have it: `He did n't say `` no '' .`"""
    line = re.sub('["”]', " '' ", _OPENING_QUOTE.sub(" `` ", line.replace("’", "'")))
    return _OWN_TOKEN.sub(r" \g<0> ", line)


def without_punctuation(line: str) -> str:
    """As a speech recognizer writes: only the marks inside words, such as `it's`, remain."""
    return _LOOSE_MARKS.sub(" ", line)


def roughened(lines: Sequence[str], share: float, random: Random) -> list[str]:
    """Rough copies of a share of the lines."""
    copies = []
    for at in random.sample(range(len(lines)), int(len(lines) * share)):
        line, kind = lines[at], random.random()
        if kind < 0.03:
            copies.append(random.choice(_BULLETS) + line)
        elif kind < 0.42:
            copies += map(as_treebank, _SENTENCE_BREAK.split(line))
        elif kind < 0.64:
            words = line.split()
            copies.append(" ".join(words[: random.randint(1, len(words))]).rstrip(".?!"))
        else:
            copies += map(without_punctuation, _SENTENCE_BREAK.split(line))
    return copies
