"""Steers a batch of drafts into holding the words that `--include` names."""

from collections.abc import Sequence

import numpy as np

from zoo_core import ZooError
from zoo_core.examples import Array
from zoo_titles.script import Script

#: What a missing word's logit gains with each token, for a network that takes no hint.
_URGENCY = 0.3


class Inclusion:
    """`matched` is (rows, phrases): how many of each phrase's pieces a draft has written."""

    def __init__(self, phrases: Sequence[str], script: Script) -> None:
        rows = script.encode(phrases)
        for phrase, ids in zip(phrases, rows, strict=True):
            if script.continuation(ids).strip().casefold() != phrase.casefold():
                raise ZooError(f"This model cannot write {phrase!r}: it is not in its vocabulary.")
        self.lengths = rows.lengths
        self._ids = np.pad(rows.padded(np.arange(len(rows))), ((0, 0), (0, 1)))
        self._pieces = self._ids // script.cases
        self._keeps_case = np.array([each != each.lower() for each in phrases], bool)
        self._phrases = np.arange(len(phrases))
        self._end = script.end // script.cases

    def advance(self, matched: Array, pieces: Array) -> tuple[Array, Array]:
        """`matched` after one more piece; and its id where the user chose its case, or else 0."""
        is_pending = matched < self.lengths
        goes_on = is_pending & (self._pieces[self._phrases, matched] == pieces[:, None])
        typed = self._ids[self._phrases, matched] * (goes_on & self._keeps_case)
        return np.where(is_pending, (matched + 1) * goes_on, matched), typed.max(1, initial=0)

    def hint(self, matched: Array) -> Array:
        """The ids that each row has yet to write, among zeros."""
        to_come = self._ids * (np.arange(self._ids.shape[1]) >= matched[..., None])
        return np.pad(to_come.reshape(len(matched), self._ids.size), ((0, 0), (0, 1)))

    def steer(self, logits: Array, matched: Array, written: int) -> None:
        """No draft ends with a phrase missing, and one that starts a phrase finishes it."""
        for phrase, first in enumerate(self._pieces[:, 0]):
            rows = np.flatnonzero(matched[:, phrase] == 0)
            either = np.logaddexp(logits[rows, first], logits[rows, self._end])
            logits[rows, first] = either + _URGENCY * written
        logits[(matched < self.lengths).any(1), self._end] = -np.inf
        for row, phrase in np.argwhere((matched > 0) & (matched < self.lengths)):
            logits[row] = -np.inf
            logits[row, self._pieces[phrase, matched[row, phrase]]] = 0
