"""The default architecture, and the eight classic ones as presets of one network."""

from typing import Any

from zoo_core import Architecture

_CLASSIC = {
    "least_titles": 3, "most_tokens": 35, "drop_quotes": True, "pairs": 1, "batch_size": 32,
    "batch_tokens": 1 << 15, "learning_rate": 6e-3, "epochs": 10, "checks": 10,
}  # fmt: skip
_WORDS = _CLASSIC | {
    "reads": "words", "vocabulary": 100_000, "embedding": 100, "freeze_vectors": True,
}  # fmt: skip
_LETTERS = _CLASSIC | {"reads": "letters", "embedding": 20, "detokenize": True}
_WINDOW = _LETTERS | {"layer": "gru", "units": 10, "window": 30, "learning_rate": 2e-2}


def _classic(settings: dict[str, Any], **more: Any) -> Architecture:
    return Architecture("zoo_truecase.reference:SequenceTagger", settings | more)


ARCHITECTURES = {
    "tagger": Architecture("zoo_truecase.network:Tagger"),
    "word-dense": _classic(_WORDS, layer="none", learning_rate=2e-2),
    "word-bilstm": _classic(_WORDS, layer="lstm"),
    "word-bigru": _classic(_WORDS, layer="gru"),
    "word-cnn": _classic(_WORDS, layer="cnn"),
    "char-bilstm": _classic(_LETTERS, layer="lstm"),
    "char-cnn": _classic(_LETTERS, layer="cnn"),
    "window-bigru": _classic(_WINDOW),
    "backward-gru": _classic(_WINDOW, backward_only=True, epochs=4),
}
