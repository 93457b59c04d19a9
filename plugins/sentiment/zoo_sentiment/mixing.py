"""Mixes the branches' logits into calibrated chances.

Each branch has one weight for short texts and one for long ones, since n-grams need a long text to
be trusted. A text in between gets a blend.
"""

import numpy as np

from zoo_core.examples import Array

SHORT_TOKENS, LONG_TOKENS = 24, 240
#: How firmly the weights are held to an even mix; it matters only with little validation data.
_PRIOR_STRENGTH = 20.0
_NEWTON_STEPS = 30


def even_mix(branches: int) -> Array:
    return np.full((2, branches), branches**-0.5)


def mixed(logits: Array, tokens: Array, mix: Array) -> Array:
    """(rows, branches, labels) logits as (rows, labels)."""
    return np.asarray((_terms(logits, tokens) * mix.reshape(-1, 1)).sum(1))


def fit_mix(logits: Array, tokens: Array, targets: Array) -> Array:
    """The weights under which the targets are likeliest: temperature scaling, for each branch."""
    terms = _terms(logits, tokens)  # (rows, weights, labels)
    prior = even_mix(logits.shape[1])
    weights = prior.ravel()
    for _ in range(_NEWTON_STEPS):
        chances = softmax(mixed(logits, tokens, weights))
        centred = terms - np.einsum("rwl,rl->rw", terms, chances)[..., None]
        slope = -np.einsum("rwl,rl->w", centred, targets)
        slope += _PRIOR_STRENGTH * (weights - prior.ravel())
        curve = np.einsum("rwl,rvl,rl->wv", centred, centred, chances)
        step = np.linalg.solve(curve + _PRIOR_STRENGTH * np.eye(len(weights)), slope)
        weights = weights - step / max(1, 5 * np.abs(step).max())  # a full step can overshoot
    return weights.clip(min=0.01).reshape(prior.shape)


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def _terms(logits: Array, tokens: Array) -> Array:
    long = np.interp(np.log1p(tokens), np.log1p([SHORT_TOKENS, LONG_TOKENS]), [0, 1])[:, None, None]
    return np.concatenate([logits * (1 - long), logits * long], 1)
