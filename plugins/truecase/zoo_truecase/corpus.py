"""The training text: which lines to keep, and how to count them."""

from collections.abc import Iterator, Sequence

import numpy as np

from zoo_core import ZooError
from zoo_truecase.lexicon import Tally
from zoo_truecase.words import Words

#: Lines are counted and held out in blocks, which should be longer than a document.
BLOCK_CHARACTERS = 300_000
FEWEST_BLOCKS = 50
_QUOTE_TOKENS = ("``", "''")


def filtered(
    lines: list[str],
    least_titles: int,
    most_tokens: int | None,
    drop_quotes: bool,
    detokenize: bool,
) -> list[str]:
    """The classic recipes' choice among tokenized sentences."""
    if not (least_titles or most_tokens or drop_quotes or detokenize):
        return lines
    from nltk.tokenize.treebank import TreebankWordDetokenizer

    join = TreebankWordDetokenizer().detokenize if detokenize else " ".join
    return [
        join([token for token in tokens if not (drop_quotes and token in _QUOTE_TOKENS)])
        for tokens in map(str.split, lines)
        if sum(map(str.istitle, tokens)) >= least_titles
        and len(tokens) <= (most_tokens or len(tokens))
    ]


def count(lines: Sequence[str]) -> Tally:
    tally = Tally.of(map(Words, blocks(lines)))
    lower, *with_capitals = tally.occurrences().sum(0)
    if not (lower and any(with_capitals)):
        lack = "no capitals" if not any(with_capitals) else "no lower-case words"
        raise ZooError(
            f"The training text has {lack}, so it cannot teach case. Use well-cased text."
        )
    return tally


def blocks(lines: Sequence[str]) -> Iterator[Sequence[str]]:
    ends = np.cumsum([len(line) for line in lines])
    size = min(max(ends[-1] // FEWEST_BLOCKS, 1), BLOCK_CHARACTERS)
    cuts = (np.flatnonzero(np.diff(ends // size)) + 1).tolist()
    return (lines[start:end] for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True))
