"""Torch layers that more than one network needs, in the forms that train and export fastest."""

from zoo_core.layers.basic import Embedding, SequenceConv, classification_loss
from zoo_core.layers.recurrent import FeedForward, Recurrent, RowDropout
from zoo_core.layers.softmax import picked_log_softmax
from zoo_core.layers.vocabulary import CasedVocabulary

__all__ = [
    "CasedVocabulary",
    "Embedding",
    "FeedForward",
    "Recurrent",
    "RowDropout",
    "SequenceConv",
    "classification_loss",
    "picked_log_softmax",
]
