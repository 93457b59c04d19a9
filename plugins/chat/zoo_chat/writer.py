"""Drives the default network a piece at a time, to write drafts and to choose among them."""

from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from zoo_chat.replying import Draft
from zoo_core import Ragged, Runner
from zoo_core.decoding import State, ban_repeats
from zoo_core.decoding.search import take
from zoo_core.examples import Array
from zoo_core.text.cased import END, END_PIECE

_ENCODED = ("state", "keys", "values", "sources", "bias")
#: How much the chance of a reply's opening in general counts against it, and that opening's pieces.
_DULLNESS_PENALTY, _OPENING_PIECES = 0.6, 6


@dataclass(frozen=True)
class Writer:
    runner: Runner

    def start(self, contexts: Array) -> State:
        """Under `ids` it gathers what is written, with its case, after an end mark."""
        encoded = dict(zip(_ENCODED, self.runner("encode", context=contexts), strict=True))
        return encoded | {"context": contexts, "ids": np.empty((len(contexts), 0), np.int64)}

    def step(self, written: Array, state: State) -> tuple[Array, State]:
        chances, state = self.read(written, state)
        chances[:, 0] = -np.inf  # padding
        if not written.size:
            chances[:, END_PIECE] = -np.inf
        ban_repeats(chances, written, 3)
        return chances, state

    def read(self, written: Array, state: State) -> tuple[Array, State]:
        """The network's own chances of the next piece."""
        pieces = written[:, -1] if written.size else np.full(len(written), END_PIECE)
        inputs = {name: each for name, each in state.items() if name != "ids"}
        chances, ids, after = self.runner("step", pieces=pieces, **inputs)
        return chances, state | {"state": after, "ids": np.column_stack([state["ids"], ids])}

    def most_apt(self, groups: list[list[Draft]]) -> list[Draft | None]:
        """In each group, the draft that owes most to its conversation (Li et al. 2016)."""
        rivals = [*chain.from_iterable(drafts for drafts in groups if len(drafts) > 1)]
        penalties = iter(_DULLNESS_PENALTY * self._fit_in_general(rivals) if rivals else ())

        def best(drafts: list[Draft]) -> Draft | None:
            if len(drafts) < 2:
                return next(iter(drafts), None)
            merits = np.subtract([each.fit for each in drafts], [*islice(penalties, len(drafts))])
            return drafts[merits.argmax()]

        return [*map(best, groups)]

    def _fit_in_general(self, drafts: list[Draft]) -> Array:
        """The mean log chance of each draft's opening after an empty turn."""
        rows = np.arange(len(drafts))
        whole = Ragged.from_rows([each.written.tokens for each in drafts]).followed_by(END_PIECE)
        openings = whole.padded(rows)[:, :_OPENING_PIECES]
        state, totals = take(self.start(np.array([[END]])), 0 * rows), np.zeros(len(rows))
        for place, pieces in enumerate(openings.T):
            chances, state = self.read(openings[:, :place], state)
            totals += np.where(pieces, chances[rows, pieces], 0)
        return np.asarray(totals / np.count_nonzero(openings, 1))
