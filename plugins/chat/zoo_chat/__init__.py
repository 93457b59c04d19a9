"""A sequence-to-sequence chatbot, and a bot that picks among stored answers."""

from pathlib import Path

from zoo_core import hookimpl

SHIPPED_MODEL = Path(__file__).with_name("model")


@hookimpl
def zoo_tasks() -> dict[str, str]:
    return {"chat": "zoo_chat.task:Chat"}


@hookimpl
def zoo_models() -> dict[str, Path]:
    return {"chat": SHIPPED_MODEL}
