"""Tokenizers and padding. Nothing here needs torch."""

from zoo_core.text.cased import CasedSubwords
from zoo_core.text.padding import pad_sequences
from zoo_core.text.spacing import tidy
from zoo_core.text.subwords import Subwords
from zoo_core.text.words import WordTokenizer

__all__ = ["CasedSubwords", "Subwords", "WordTokenizer", "pad_sequences", "tidy"]
