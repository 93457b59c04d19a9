"""The metrics of a language model."""

import math
from collections.abc import Sequence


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
    bits = -float(log_chance) / math.log(2)
    return {"bits_per_byte": bits / sum(map(size_in_bytes, texts)), **metrics}
