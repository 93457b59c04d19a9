"""The default architecture, and the four classic ones as presets of one network."""

from zoo_core import Architecture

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
    "tokens": "treebank", "vocabulary": 30_000, "embedding": 48, "widths": (7, 5), "maps": (6, 14),
    "least_k": (4, 4), "row_wise": True, "activation": "tanh", "word_dropout": 0.2,
    "optimizer": "adagrad", "learning_rate": 0.1, "weight_decay": 0, "batch_size": 128,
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
