"""Programs that start a peer and have it answer once, as source to time or to `exec`."""

# `truecase` splits sentences with data that NLTK must download. Skipping that only speeds it up.
TRUECASE = """
import functools, sys, nltk, truecase
split = functools.partial(nltk.word_tokenize, preserve_line=True)
sys.modules["truecase.TrueCaser"].word_tokenize = split
truecase.get_true_case("we met sarah at nasa in march")
"""

PIPELINE = """
from transformers import pipeline
its_default = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
classify = pipeline("sentiment-analysis", its_default, truncation=True)
classify("so good")
"""
