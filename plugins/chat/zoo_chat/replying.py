"""Drafts replies a batch at a time, for both kinds of model that write them."""

import math
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from zoo_chat.task import Options, Reply
from zoo_core import decoding
from zoo_core.decoding import Hypothesis, Sampler, State, Step
from zoo_core.decoding.search import take
from zoo_core.examples import Array
from zoo_core.threads import in_parallel

_ATTEMPTS = 3
_BATCH_DRAFTS = 96


class Draft(NamedTuple):
    text: str
    written: Hypothesis

    @property
    def fit(self) -> float:
        """The mean log chance of its tokens."""
        return self.written.score / (len(self.written.tokens) + 1)


def in_batches(
    best_drafts: Callable[[list[int]], list[Draft | None]],
    lengths: Mapping[int, int],
    count: int,
    options: Options,
) -> list[Reply]:
    """A reply to each of `count` prompts, of which the readable ones have a place in `lengths`.

    A batch holds prompts of one length: padding would change the last bits of a sum, and with them
    now and then a sample.
    """
    by_length = defaultdict(list)
    for place, length in lengths.items():
        by_length[length].append(place)
    size = max(_BATCH_DRAFTS // options.drafts, 1)
    batches = [
        each[at : at + size] for each in by_length.values() for at in range(0, len(each), size)
    ]
    found = [Reply(options.fallback, is_fallback=True)] * count

    def answer(places: list[int]) -> None:
        # A draft holds the network's state, so none may outlive its batch.
        for place, draft in zip(places, best_drafts(places), strict=True):
            if draft:
                found[place] = Reply(draft.text, math.exp(draft.fit))

    in_parallel(answer, batches)
    return found


def sound_drafts(
    step: Step,
    start: State,
    end: int,
    spell: Callable[[Hypothesis], str],
    contexts: Array,
    options: Options,
) -> list[list[Draft]]:
    """For each row, drafts with no flaw: those that ended, or failing that, those cut off."""
    seeds = np.array([_seeds(context, options) for context in contexts])
    width, longest = options.drafts, options.max_tokens + 1
    found: list[list[Draft]] = [[] for _ in contexts]
    for attempt in range(_ATTEMPTS):
        rows = np.flatnonzero([not each for each in found])
        if attempt or options.decoding in (None, "sample"):
            shape = options.temperature, options.top_k, options.top_p
            sampler = Sampler(seeds[rows, attempt].ravel(), *shape)
            samples = decoding.write(step, take(start, rows.repeat(width)), sampler, end, longest)
            groups = [samples[at : at + width] for at in range(0, len(samples), width)]
        elif options.decoding == "beam":
            groups = decoding.beam_search(step, start, width, end, longest)
        else:
            groups = [[each] for each in decoding.greedy(step, start, end, longest)]
        for row, group in zip(rows, groups, strict=True):
            sound = [Draft(text, each) for each in group if _is_sound(text := spell(each))]
            found[row] = [each for each in sound if each.written.is_complete] or sound
        if all(found):
            break
    return found


def _seeds(context: Array, options: Options) -> Array:
    """(attempts, drafts) From the context, so that a reply is the same in any batch or process."""
    random = np.random.default_rng([options.seed, zlib.crc32(context.tobytes())])
    return random.integers(2**63, size=(_ATTEMPTS, options.drafts))


def _is_sound(reply: str) -> bool:
    is_legible = reply.isprintable() and "\ufffd" not in reply and any(map(str.isalnum, reply))
    # People do use a pair of words again in their next sentence.
    stutters = any(map(decoding.stutters, re.split(r"(?<=[.?!]) ", reply)))
    return is_legible and not decoding.awaited_marks(reply) and not stutters
