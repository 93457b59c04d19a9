"""Samples drafts of titles for one brief, a batch at a time."""

import numpy as np

from zoo_core import Runner
from zoo_core.decoding import Sampler, State, ban_repeats, write
from zoo_core.decoding.search import take
from zoo_core.examples import Array
from zoo_titles import hints
from zoo_titles.brief import Brief
from zoo_titles.inclusion import Inclusion
from zoo_titles.options import Options
from zoo_titles.script import Script

#: The network reads no more than the end of a long prefix.
_PREFIX_TOKENS = 48
#: Marks that belong to the piece after them. A prefix that ends in one narrows the first choice.
_JOINERS = (" ", "-", "'")


class Drafter:
    def __init__(self, runner: Runner, script: Script, brief: Brief, word_counts: Array) -> None:
        self._runner, self._script, self._brief = runner, script, brief
        self._inclusion = Inclusion(brief.wanted, script)
        self._end = script.end // script.cases

        self._stem, self._openers = brief.prefix, script.is_writable
        if not brief.prefix or brief.prefix.endswith(_JOINERS):
            joiner = (brief.prefix[-1:] or " ").encode()
            joined = np.array([each.startswith(joiner) for each in script.spellings])
            if joined.any():
                self._stem, self._openers = brief.prefix[:-1], joined
        self._stem_words = len(self._stem.split())
        # It is the second word that shows the network whether a title is in sentence case.
        sets_lower_case = self._stem_words == 1 and self._stem.islower()
        ends_a_small_word = ~script.starts_word & script.is_wordlike & brief.prefix[-1:].islower()
        self._stays_small = ends_a_small_word | sets_lower_case

        # A plan is a title's length in words, or 0 to leave that to the network.
        self._plans = np.arange(brief.fewest, brief.most + 1) if brief.is_bounded else np.array([0])
        odds = word_counts.take(self._plans, mode="clip") + 0.5**self._plans
        self._plan_chances = odds / odds.sum()
        self._after_stem = self._read_stem()

    def drafts(self, count: int, random: np.random.Generator, options: Options) -> list[str | None]:
        """None stands for a draft that never came to an end."""
        plans = random.choice(len(self._plans), count, p=self._plan_chances)
        seeds = random.integers(2**63, size=count)
        sampler = Sampler(seeds, options.temperature, options.top_k, options.top_p)
        longest = 3 * (self._brief.most - self._stem_words) + self._inclusion.lengths.sum() + 8
        written = write(self._step, take(self._after_stem, plans), sampler, self._end, longest)
        texts = (self._script.continuation(each.state["ids"][1:].tolist()) for each in written)
        return [
            (self._stem + text).lstrip() if each.is_complete else None
            for each, text in zip(written, texts, strict=True)
        ]

    def _read_stem(self) -> State:
        """For each plan, the state with all of the stem read but its last id."""
        script, stem, rows = self._script, self._stem, len(self._plans)
        # Capitals throughout say nothing of the right case, so the network supplies its own.
        is_shouted = stem.isupper() and (len(stem) > 5 or " " in stem)
        read = script.encode([stem.lower() if is_shouted else stem])[0][-_PREFIX_TOKENS:]
        ids = [script.start, *read.tolist()] if stem else [script.start]
        state = {
            "network": self._runner("start", ids=np.zeros(rows, np.int64))[0],
            "plan": self._plans,
            "words": np.full(rows, self._stem_words - self._words(ids[1:])),
            "matched": np.zeros((rows, len(self._brief.wanted)), np.int64),
        }
        for place, each in enumerate(ids):
            is_open = place > 0 and (is_shouted or (place == 1 and stem[0].islower()))
            state |= {"next": np.full(rows, each), "is_open": np.full(rows, is_open)}
            if place < len(ids) - 1:
                state = self._read(state | {"ids": np.empty((rows, 0), np.int64)})[1]
        return state | {"ids": np.empty((rows, 0), np.int64)}

    def _step(self, written: Array, state: State) -> tuple[Array, State]:
        if written.size:
            matched, typed = self._inclusion.advance(state["matched"], written[:, -1])
            ids = np.where(typed, typed, written[:, -1] * self._script.cases)
            is_open = typed == 0
            if written.shape[1] == 1:
                is_open &= ~self._stays_small[written[:, 0]]
            state = state | {"matched": matched, "next": ids, "is_open": is_open}
        logits, state = self._read(state)
        logits[:, self._script.unwritable] = -np.inf
        if not written.size:
            logits[:, ~self._openers] = -np.inf
        ban_repeats(logits, written, 3)
        self._inclusion.steer(logits, state["matched"], written.shape[1])
        logits[state["words"] < self._brief.fewest, self._end] = -np.inf
        logits[state["words"] > self._brief.most, self._end] = 1e4  # it is lost, so end it now
        return logits, state

    def _read(self, state: State) -> tuple[Array, State]:
        words = state["words"] + self._script.starts_word[state["next"] // self._script.cases]
        logits, ids, network = self._runner(
            "step",
            ids=state["next"],
            is_open=state["is_open"],
            wanted=self._inclusion.hint(state["matched"]),
            countdown=hints.countdown(state["plan"] - words) * (state["plan"] > 0),
            state=state["network"],
        )
        so_far = np.column_stack([state["ids"], ids])
        return logits, state | {"words": words, "network": network, "ids": so_far}

    def _words(self, ids: list[int]) -> int:
        return sum(int(self._script.starts_word[each // self._script.cases]) for each in ids)
