"""The metrics of a language model."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from zoo_core.examples import Array, Batch, Examples, length_batches
from zoo_core.runtime.threads import in_parallel

_BATCH_TOKENS = 1024


def for_each_example(examples: Examples, measure: Callable[[Batch], Array]) -> Array:
    """What `measure` gives for each example, in order, working in batches of like length."""
    groups = length_batches(examples.lengths, _BATCH_TOKENS)
    results = in_parallel(lambda rows: measure(examples.batch(rows)), groups)
    return np.concatenate(results)[np.argsort(np.concatenate(groups))]


def size_in_bytes(text: str) -> int:
    """The end mark counts as one."""
    return len(text.encode(errors="replace")) + 1


def language_metrics(
    log_chance: float, tokens: int, texts: Sequence[str], is_lossless: bool
) -> dict[str, float]:
    """Bits per byte compares across tokenizers, but only those that give the text back exactly."""
    metrics = {"perplexity": math.exp(-log_chance / tokens)}
    if not is_lossless:
        return metrics
    return {"bits_per_byte": -log_chance / math.log(2) / sum(map(size_in_bytes, texts)), **metrics}
