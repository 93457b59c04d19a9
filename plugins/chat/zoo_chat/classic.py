"""The kind of chat model that reads one prompt in words, and writes its reply in words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from zoo_chat.conversation import Turns
from zoo_chat.replying import Draft, in_batches, sound_drafts
from zoo_chat.talker import Talker
from zoo_chat.task import Chat, Options, Reply
from zoo_core import Examples, Ragged, Runner
from zoo_core.decoding import Hypothesis, State, ban_repeats
from zoo_core.examples import Array
from zoo_core.likelihood import language_metrics
from zoo_core.text import WordTokenizer

PROMPTS_FILE = "prompts.json"
UNKNOWN, GO, END = 1, 2, 3
#: The longest prompt and reply in each bucket. A batch holds pairs from one bucket.
BUCKETS = np.array([(5, 10), (10, 15), (20, 25), (40, 50)])

_TOKEN = re.compile(r"""[.,!?"':;()]|[^\s.,!?"':;()]+""")
_NEEDLESS_SPACE = re.compile(r" (?=[.,!?:;)'])|(?<=[('])\s")


@dataclass(eq=False)
class ClassicTalker(Chat):
    headline = "perplexity"
    limits = Talker.limits

    prompts: WordTokenizer
    tokenizer: WordTokenizer

    @classmethod
    def fit(cls, records: Sequence[Turns], settings: Any) -> Self:
        prompts, replies = (
            WordTokenizer.commonest(side, settings.vocabulary, ["<go>", "<end>"], lower=False)
            for side in _sides(records)
        )
        return cls(prompts, replies)

    def sizes(self) -> dict[str, int]:
        return {**super().sizes(), "prompt_vocabulary": len(self.prompts.tokens)}

    def examples(self, records: Sequence[Turns], training: bool) -> Examples:
        prompt_words, reply_words = _sides(records)
        prompts = self._prompt_ids(prompt_words)
        kept = [words[: BUCKETS[-1, 1] - 1 if training else None] for words in reply_words]
        replies = self.tokenizer.encode(kept).followed_by(END)
        lengths = np.column_stack([prompts.lengths, replies.lengths])
        bucket = (lengths[:, None] > BUCKETS[:-1]).any(2).sum(1)
        sizes = np.maximum(BUCKETS[bucket, 1], replies.lengths)
        return Examples(sizes, prompts=prompts, replies=replies)

    def save(self, folder: Path) -> None:
        self.tokenizer.save(folder)
        self.prompts.save(folder / PROMPTS_FILE)

    @classmethod
    def load(cls, folder: Path, settings: Any) -> Self:
        return cls(WordTokenizer.load(folder / PROMPTS_FILE), WordTokenizer.load(folder))

    def evaluate(self, runner: Runner, records: Sequence[Turns]) -> dict[str, Any]:
        examples = self.examples(records, training=False)
        chances = examples.map_batches(lambda batch: runner("score", **batch)[0])
        replies = examples.fields["replies"]
        assert isinstance(replies, Ragged)
        metrics = language_metrics(chances.sum(dtype=float), len(replies.values), [], False)
        unknown = (replies.values == UNKNOWN).sum() / (replies.values != END).sum()
        return metrics | {"unknown_rate": float(unknown)}

    def predict(self, runner: Runner, texts: Sequence[str], options: Options) -> list[Reply]:
        options = replace(options, decoding=options.decoding or "greedy")
        prompts = self._prompt_ids([_TOKEN.findall(text) for text in texts])

        def step(written: Array, state: State) -> tuple[Array, State]:
            ids = written[:, -1] if written.size else np.full(len(written), GO)
            chances, cells = runner("step", ids=ids, **state)
            chances[:, : END + (not written.size)] = -np.inf
            ban_repeats(chances, written, 3)
            return chances, state | {"cells": cells}

        def best_drafts(places: list[int]) -> list[Draft | None]:
            ids = np.array([prompts[place] for place in places], np.int64)
            start = dict(zip(["memory", "cells"], runner("encode", prompts=ids), strict=True))
            groups = sound_drafts(step, start, END, self._text, ids, options)
            return [max(drafts, key=lambda each: each.fit, default=None) for drafts in groups]

        lengths = {place: len(ids) for place, ids in enumerate(prompts) if ids.max() > END}
        return in_batches(best_drafts, lengths, len(texts), options)

    def _prompt_ids(self, prompts: list[list[str]]) -> Ragged:
        latest = [words[1 - BUCKETS[-1, 0] :] for words in prompts]
        return self.prompts.encode(latest).followed_by(END)

    def _text(self, draft: Hypothesis) -> str:
        spaced = _NEEDLESS_SPACE.sub("", self.tokenizer.decode(draft.tokens))
        return re.sub(r'" (.*?) "', r'"\1"', spaced)


def _sides(records: Sequence[Turns]) -> tuple[list[list[str]], list[list[str]]]:
    """The words of each prompt, and of the reply to it."""
    pairs = [*chain.from_iterable(map(pairwise, records))]
    return [_TOKEN.findall(pair[0]) for pair in pairs], [_TOKEN.findall(pair[1]) for pair in pairs]
