"""What a network may be told about the rest of a title: words that it has, and how many are left.

Some training titles come with such hints. The network then makes room for `--include`'s words and
ends where `--max-words` says, where a filter would throw nearly every title away.
"""

import numpy as np

from zoo_core.examples import Array, Batch

#: 0 is no hint, and the rest are one more than the words left.
COUNTDOWN = 20
_HINTED_SHARE = 0.1
_WANTED_SHARE = 0.2


def countdown(words_left: Array) -> Array:
    return np.asarray(np.clip(words_left + 1, 1, COUNTDOWN - 1))


def drawn(starts_word: Array, is_wordlike: Array, random: np.random.Generator) -> Batch:
    """Hints for some rows of a batch. Both arguments are (rows, length), about each token."""
    rows, length = starts_word.shape
    has_words, has_count = random.random((2, rows, 1)) < _HINTED_SHARE
    word = starts_word.cumsum(1)
    is_picked = random.random((rows, length + 1)) < _WANTED_SHARE
    return {
        "is_wanted": has_words & is_wordlike & np.take_along_axis(is_picked, word, 1),
        "countdown": has_count * countdown(word[:, -1:] - word + starts_word),
    }
