"""The field's metrics (Susanto, Chieu and Lu 2016), over white-space tokens."""

from collections.abc import Iterable


def score(gold_lines: Iterable[str], guessed_lines: Iterable[str]) -> dict[str, float]:
    """A token is positive if it differs from its lower-case form, and right if it equals gold."""
    tokens = wrong = wanted = offered = found = 0
    for gold_line, guessed_line in zip(gold_lines, guessed_lines, strict=True):
        for gold, guess in zip(gold_line.split(), guessed_line.split(), strict=True):
            is_positive = guess != guess.lower()
            tokens += 1
            wrong += guess != gold
            wanted += gold != gold.lower()
            offered += is_positive
            found += is_positive and guess == gold
    return {
        "f1": 2 * found / max(wanted + offered, 1),
        "precision": found / max(offered, 1),
        "recall": found / max(wanted, 1),
        "word_error_rate": wrong / max(tokens, 1),
    }
