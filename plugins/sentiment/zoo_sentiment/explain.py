"""Finds the phrases that drove an answer, by asking the model again without them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from zoo_core.examples import Array

PHRASE_WORDS = 6
MOST_PHRASES = 3
#: Only the phrases that say the most by themselves are tried, which keeps the cost linear.
SHORTLIST = 12
#: A phrase is shown if it weighs at least this share of the weightiest.
LEAST_SHARE = 0.2

_WORD = re.compile(r"<br ?/?>|(?:(?!<br ?/?>)\S)+")
_ENDS_CLAUSE = re.compile(r"[.,;:!?…][\"'”’)]*$")


@dataclass(frozen=True)
class Phrase:
    text: str
    start: int
    end: int
    #: How far the log odds of the label fall when the phrase is left out.
    weight: float


def telling_phrases(text: str, log_odds: Callable[[Sequence[str]], Array]) -> list[Phrase]:
    """The weightiest first. `log_odds` rates texts for the label that is being explained."""
    spans = list(_spans(text))
    alone = log_odds([text[start:end] for start, end in spans])
    spans = [spans[place] for place in np.argsort(-alone, kind="stable")[:SHORTLIST]]
    whole, *without = log_odds([text, *(f"{text[:start]} {text[end:]}" for start, end in spans)])
    weighed = sorted(zip(whole - np.array(without), spans, strict=True), reverse=True)
    phrases: list[Phrase] = []
    for weight, (start, end) in weighed:
        is_apart = all(end <= other.start or other.end <= start for other in phrases)
        if is_apart and weight > max(LEAST_SHARE * weighed[0][0], 0):
            phrases.append(Phrase(text[start:end], start, end, round(float(weight), 3)))
    return phrases[:MOST_PHRASES]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Each clause, or half-overlapping windows of a long one, so that none splits `not good`."""
    for clause in _clauses(text):
        spare = max(len(clause) - PHRASE_WORDS, 0)
        for first in [*range(0, spare, PHRASE_WORDS // 2), spare]:
            window = clause[first : first + PHRASE_WORDS]
            yield window[0].start(), window[-1].end()


def _clauses(text: str) -> Iterator[list[re.Match[str]]]:
    clause: list[re.Match[str]] = []
    for word in _WORD.finditer(text):
        is_break = word[0].startswith("<br")
        clause += [] if is_break else [word]
        if clause and (is_break or _ENDS_CLAUSE.search(word[0][-4:])):
            yield clause
            clause = []
    if clause:
        yield clause
