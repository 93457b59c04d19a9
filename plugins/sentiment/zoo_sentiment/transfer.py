"""Carries what one model has learned over to a new one with other tokens, n-grams or labels."""

from collections.abc import Mapping

import numpy as np

from zoo_core.examples import Array
from zoo_core.text import Subwords

_EMBEDDING, _VOTES, _SALIENCE = "embedding.weight", "linear.votes.weight", "linear.salience"


def without_labels(weights: Mapping[str, Array]) -> dict[str, Array]:
    return {k: v for k, v in weights.items() if not k.startswith(("classify.", "linear."))}


def only_embedding(weights: Mapping[str, Array]) -> dict[str, Array]:
    return {_EMBEDDING: weights[_EMBEDDING]}


def for_more_tokens(weights: Mapping[str, Array], tokenizer: Subwords) -> dict[str, Array]:
    """A new token starts out as the mean of its two parts."""
    known = len(weights[_EMBEDDING])
    table = np.pad(weights[_EMBEDDING], ((0, len(tokenizer.tokens) - known), (0, 0)))
    for token, (first, second) in tokenizer.parts.items():
        if token >= known:
            table[token] = (table[first] + table[second]) / 2
    return {**weights, _EMBEDDING: table}


def for_more_grams(
    weights: Mapping[str, Array], old_keys: Array, new_keys: Array, salience: Array
) -> dict[str, Array]:
    """An old n-gram keeps its votes and its salience, at its new id."""
    moved = {_SALIENCE: np.pad(salience, (1, 0))}
    if _VOTES in weights:
        ids = np.searchsorted(new_keys, old_keys) + 1
        moved[_VOTES] = np.zeros((len(new_keys) + 1, weights[_VOTES].shape[1]), np.float32)
        for name in moved:
            moved[name][ids] = weights[name][1 : len(ids) + 1]
    return {**weights, **moved}
