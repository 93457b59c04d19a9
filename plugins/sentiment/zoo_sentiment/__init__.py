"""Sentiment, and any other classification of text, with dynamic convolutional networks."""

from pathlib import Path

from zoo_core import hookimpl

SHIPPED_MODEL = Path(__file__).with_name("model")


@hookimpl
def zoo_tasks() -> dict[str, str]:
    return {"sentiment": "zoo_sentiment.task:Sentiment"}


@hookimpl
def zoo_models() -> dict[str, Path]:
    return {"sentiment": SHIPPED_MODEL}
