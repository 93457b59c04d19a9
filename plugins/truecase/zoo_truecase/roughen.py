"""Makes tidy training text look like real input, which is often cut short or unpunctuated."""

import re
from collections.abc import Sequence
from random import Random

_SENTENCE_BREAK = re.compile(r"(?<=\w{4}[.?!])\s+")  # four letters, to pass over "Dr."
_LOOSE_MARKS = re.compile(r"[^\w\s](?:(?!\w)|(?<!\w.))")


def without_punctuation(line: str) -> str:
    """As a speech recognizer writes: only the marks inside words, such as `it's`, remain."""
    return _LOOSE_MARKS.sub(" ", line)


def roughened(lines: Sequence[str], share: float, random: Random) -> list[str]:
    """Rough copies of a share of the lines."""
    copies = []
    for at in random.sample(range(len(lines)), int(len(lines) * share)):
        line, kind = lines[at], random.random()
        if kind < 0.25:
            words = line.split()
            copies.append(" ".join(words[: random.randint(1, len(words))]).rstrip(".?!"))
        elif kind < 0.65:
            # Most bare lines are one utterance, so a new sentence within one needs good evidence.
            copies += map(without_punctuation, _SENTENCE_BREAK.split(line))
        else:
            copies.append(without_punctuation(line))
    return copies
