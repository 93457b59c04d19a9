"""The kind of chat model that writes its replies in cased subwords."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np

from zoo_chat.conversation import Turns
from zoo_chat.habits import Habits
from zoo_chat.replying import Draft, in_batches, sound_drafts
from zoo_chat.task import Chat, Options, Reply
from zoo_chat.windows import CONTEXT, recent_start, windows
from zoo_chat.writer import Writer
from zoo_core import Examples, Ragged, Runner
from zoo_core.decoding import Hypothesis
from zoo_core.examples import Array
from zoo_core.likelihood import language_metrics
from zoo_core.text import CasedSubwords, tidy
from zoo_core.text.cased import CASES, END, END_PIECE

#: One reply in this many is also learned after an empty turn, which gives its chance in general.
_GENERAL_EVERY = 24
#: No more of a turn than this could fit the context.
_TURN_CHARACTERS = 16 * CONTEXT
#: A reply avoids repeating, from any of this many turns, a run of this many words.
_RECENT_TURNS, _PHRASE_WORDS = 12, 4


@dataclass(eq=False)
class Talker(Chat):
    limits = (
        "It makes small talk and knows no facts: whatever it says about the world, or about "
        "itself, is made up. It may be wrong or tactless, and must not be asked for advice."
    )

    tokenizer: CasedSubwords
    habits: Habits

    @classmethod
    def fit(cls, records: Sequence[Turns], settings: Any) -> Self:
        turns = [*chain.from_iterable(records)]
        tokenizer = CasedSubwords().extended(turns, settings.vocabulary)
        return cls(tokenizer, Habits.of(turns, tokenizer))

    def adapt(self, records: Sequence[Turns]) -> Self:
        return type(self)(
            self.tokenizer, self.habits.with_turns([*chain(*records)], self.tokenizer)
        )

    def sizes(self) -> dict[str, int]:
        return {"vocabulary": len(self.tokenizer.spellings) * CASES}

    def examples(self, records: Sequence[Turns], training: bool) -> Examples:
        if training:
            replies = [turn for turns in records for turn in turns[1:]]
            records = [*records, *(("", each) for each in replies[::_GENERAL_EVERY])]
        turns = self.tokenizer.encode([*chain.from_iterable(records)]).followed_by(END)
        ids, is_scored, first = [], [], 0
        for record in records:
            ends = turns.lengths[first : first + len(record)].cumsum()
            offset, first = turns.starts[first], first + len(record)
            for start, scored, end in windows(ends, 0 if training and record[0] else ends[0]):
                ids.append(turns.values[offset + start : offset + end])
                is_scored.append(np.arange(start, end) >= scored)
        lengths = np.array([*map(len, ids)])
        return Examples(
            ids=Ragged(np.concatenate(ids), lengths),
            is_scored=Ragged(np.concatenate(is_scored), lengths),
        )

    def save(self, folder: Path) -> None:
        self.tokenizer.save(folder)
        self.habits.save(folder)

    @classmethod
    def load(cls, folder: Path, settings: Any) -> Self:
        return cls(CasedSubwords.load(folder), Habits.load(folder))

    def evaluate(self, runner: Runner, records: Sequence[Turns]) -> dict[str, Any]:
        examples = self.examples(records, training=False)
        chances = examples.map_batches(lambda batch: runner("score", **batch)[0])
        replies = [turn for turns in records for turn in turns[1:]]
        tokens = len(self.tokenizer.encode(replies).values) + len(replies)
        return language_metrics(chances.sum(dtype=float), tokens, replies, is_lossless=True)

    def predict(self, runner: Runner, texts: Sequence[str], options: Options) -> list[Reply]:
        contexts = {
            place: self._context([*options.history, text])
            for place, text in enumerate(texts)
            if self._can_read(text[-_TURN_CHARACTERS:])
        }
        earlier = set().union(*map(_phrases, options.history[-_RECENT_TURNS:]))
        writer = Writer(runner)

        def unsaid(drafts: list[Draft], prompt: str) -> list[Draft]:
            said = earlier | _phrases(prompt)
            return [each for each in drafts if said.isdisjoint(_phrases(each.text))] or drafts

        def best_drafts(places: list[int]) -> list[Draft | None]:
            rows = np.array([contexts[place] for place in places], np.int64)
            start = writer.start(rows)
            groups = sound_drafts(writer.step, start, END_PIECE, self._text, rows, options)
            return writer.most_apt([*map(unsaid, groups, (texts[place] for place in places))])

        lengths = {place: len(context) for place, context in contexts.items()}
        return in_batches(best_drafts, lengths, len(texts), options)

    def _context(self, turns: Sequence[str]) -> Array:
        """The latest turns that fit, each after an end mark."""
        typed = [tidy(turn[-_TURN_CHARACTERS:]) for turn in turns[-CONTEXT:]]
        calm = [_as_sentence(turn) for turn in typed if turn]
        ids = self.tokenizer.encode(calm).followed_by(END)
        ends = ids.lengths.cumsum()
        recent = ids.values[recent_start(ends, ends[-1], CONTEXT) : -1]
        return np.append(END, self.habits.well_cased(recent))

    def _text(self, draft: Hypothesis) -> str:
        text = tidy(self.tokenizer.decode(draft.state["ids"].tolist()))
        return text[:1].upper() + text[1:]

    def _can_read(self, text: str) -> bool:
        """Whether the model has met most of these characters often enough to know them."""
        known = [each in self._alphabet for each in tidy(text).lower() if each != " "]
        return 2 * sum(known) > len(known)

    @cached_property
    def _alphabet(self) -> set[str]:
        return set(b" ".join(self.tokenizer.spellings).decode(errors="ignore"))


def _as_sentence(turn: str) -> str:
    turn = turn.lower() if turn.isupper() else turn
    return turn[0].upper() + turn[1:]


def _phrases(turn: str) -> set[tuple[str, ...]]:
    """A shorter turn is one phrase."""
    words = re.findall(r"[\w']+", turn[-_TURN_CHARACTERS:].casefold())
    starts = range(max(len(words) - _PHRASE_WORDS, 0) + 1)
    return {tuple(words[start : start + _PHRASE_WORDS]) for start in starts}
