"""Drafts a reply, for both kinds of model that write one."""

import math
import re
import zlib
from collections.abc import Callable

import numpy as np

from zoo_chat.task import Options, Reply
from zoo_core import decoding
from zoo_core.decoding import Hypothesis, Sampler, State, Step
from zoo_core.decoding.search import take
from zoo_core.examples import Array

Speller = Callable[[Hypothesis], str]
_ATTEMPTS = 3


def sound_drafts(
    step: Step, start: State, end: int, spell: Speller, context: Array, options: Options
) -> list[Hypothesis]:
    """Drafts with no flaw: those that came to an end, or failing that, those that were cut off."""
    # The context seeds the samples, so a reply depends neither on its batch nor on its process.
    random = np.random.default_rng([options.seed, zlib.crc32(context.tobytes())])
    sampler = Sampler(random, options.temperature, options.top_k, options.top_p)
    longest = options.max_tokens + 1
    for attempt in range(_ATTEMPTS):
        if attempt or options.decoding in (None, "sample"):
            copies = take(start, np.zeros(options.drafts, np.int64))
            drafts = decoding.write(step, copies, sampler, end, longest)
        elif options.decoding == "beam":
            (drafts,) = decoding.beam_search(step, start, options.drafts, end, longest)
        else:
            drafts = decoding.greedy(step, start, end, longest)
        if sound := [each for each in drafts if _is_sound(spell(each))]:
            return [each for each in sound if each.is_complete] or sound
    return []


def as_reply(draft: Hypothesis | None, spell: Speller, options: Options) -> Reply:
    """Its score is the geometric mean of its tokens' chances."""
    if draft is None:
        return Reply(options.fallback, is_fallback=True)
    return Reply(spell(draft), math.exp(draft.score / (len(draft.tokens) + 1)))


def _is_sound(reply: str) -> bool:
    is_legible = reply.isprintable() and "\ufffd" not in reply and any(map(str.isalnum, reply))
    # People do use a pair of words again in their next sentence.
    stutters = any(map(decoding.stutters, re.split(r"(?<=[.?!]) ", reply)))
    return is_legible and not decoding.awaited_marks(reply) and not stutters
