"""The default architecture, the four classic ones, and the settings that suit the data."""

from collections.abc import Sequence
from typing import Any

from zoo_core import Architecture
from zoo_sentiment.labels import Labelled, is_about_mood

LONG_TEXT_CHARACTERS = 400

_CLASSIC = {
    "tokens": "words", "pretrained": False, "grams": 0, "balance": 0, "smoothing": 0,
    "monitor": "accuracy", "patience": None, "batch_tokens": 1 << 16,
}  # fmt: skip
_IMDB = _CLASSIC | {
    "vocabulary": 5000, "last_tokens": 300, "optimizer": "adamw", "learning_rate": 3e-3,
    "batch_size": 200, "epochs": 10, "checks": 10, "valid_share": 0.2,
}  # fmt: skip
# Two layers overfit from the third epoch on, so a short schedule beats the best of ten epochs.
_TWO_LAYERS = {"widths": (20, 30), "maps": (50, 50), "least_k": (20, 10), "epochs": 3}
_PAPER = _CLASSIC | {
    "tokens": "treebank", "vocabulary": 60_000, "embedding": 48, "widths": (7, 5), "maps": (6, 14),
    "least_k": (4, 4), "row_wise": True, "activation": "tanh", "word_dropout": 0.3,
    "optimizer": "adagrad", "learning_rate": 0.1, "weight_decay": 1e-4, "batch_size": 128,
    "epochs": 4, "checks": 12,
}  # fmt: skip

_REFERENCE = "zoo_sentiment.reference:DynamicCNN"

ARCHITECTURES = {
    "dcnn": Architecture("zoo_sentiment.network:WideAndDeep"),
    "dcnn-basic": Architecture(_REFERENCE, _IMDB),
    "dcnn-two-conv": Architecture(_REFERENCE, _IMDB | _TWO_LAYERS),
    "dcnn-two-map": Architecture(_REFERENCE, _IMDB | _TWO_LAYERS | {"stacks": 2}),
    "dcnn-paper": Architecture(_REFERENCE, _PAPER),
}


def suggested_settings(records: Sequence[Labelled], arch: str, fine_tuning: bool) -> dict[str, Any]:
    smallness = 10_000 / (len(records) + 1)
    suggested = {
        "optimizer": "muon",
        "learning_rate": 6e-3,
        "epochs": min(max(round(7 * smallness**0.25), 3), 8 if fine_tuning else 20),
        "batch_size": min(max(len(records) // 150, 8), 256),
        "batch_tokens": 8192,
        "checks": 8,
        "patience": None,
    }
    if sum(len(each.text) for each in records) > LONG_TEXT_CHARACTERS * len(records):
        # Long texts have enough words to do without letters, and soon overfit their n-grams.
        gain = min(max(3 * smallness**0.5, 2), 10)
        suggested |= {"letter_grams": 0, "gram_focus": 1, "gram_gain": gain}
        suggested |= {"epochs": 4, "learning_rate": 3e-3}
    elif arch == "dcnn" and not fine_tuning and not is_about_mood(r.label for r in records):
        # A question or a request shows its kind by how it starts and by the names in it.
        suggested |= {"shape_marks": True, "gram_focus": 0.5}
        if sum(each.text.isascii() for each in records) > 0.95 * len(records):
            suggested |= {"letter_grams": 0}  # the shipped subwords already fit such text
    if fine_tuning:
        suggested |= {"learning_rate": 1e-3}
    return suggested
