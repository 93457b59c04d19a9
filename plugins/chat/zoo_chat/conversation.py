"""A training record: a conversation's turns, from any of the layouts that people keep them in."""

import json
from collections.abc import Mapping
from typing import Any

from zoo_core import Column
from zoo_core.files import TEXT

Turns = tuple[str, ...]

COLUMNS = (
    Column("question", ("prompt", "query", "q", "user", "text", *TEXT.aliases), unless="turns"),
    Column(
        "answer",
        ("reply", "response", "a", "assistant", "bot", "output", "completion", "label", "intent"),
        unless="turns",
    ),
    Column(
        "turns", ("messages", "conversation", "conversations", "dialog", "dialogue"),
        required=False, structured=True,
    ),
)  # fmt: skip
_NOT_SPOKEN = ("system", "developer", "tool", "function")


def turns_of(cells: Mapping[str, Any]) -> Turns:
    """The turns as they were written, but for the space around each."""
    if "turns" not in cells:
        for name in ("question", "answer"):
            if not cells[name].strip():
                raise ValueError(f"the {name} is empty.")
        return cells["question"].strip(), cells["answer"].strip()
    turns = tuple(spoken_turns(_listed(cells["turns"])))
    if len(turns) < 2:
        raise ValueError("a conversation needs at least two turns.")
    return turns


def spoken_turns(messages: list[Any]) -> list[str]:
    """Messages in a row from one speaker are one turn. Instructions and tools are no speakers."""
    turns: list[str] = []
    last_role = None
    for message in messages:
        role, text = _role_and_text(message)
        if role in _NOT_SPOKEN or not text.strip():
            continue
        if role and role == last_role:
            text = f"{turns.pop()} {text.strip()}"
        turns.append(text.strip())
        last_role = role
    return turns


def _listed(cell: Any) -> list[Any]:
    if isinstance(cell, str) and cell.lstrip().startswith("["):  # JSON in a spreadsheet's cell
        cell = json.loads(cell)
    if not isinstance(cell, list):
        raise ValueError("turns must be a list of texts, or of objects with a role and content.")
    return cell


def _role_and_text(message: Any) -> tuple[str | None, str]:
    if isinstance(message, str):
        return None, message
    if isinstance(message, dict):
        role = str(message.get("role") or message.get("from") or "").lower()
        content = next((message[k] for k in ("content", "text", "value") if k in message), 0)
        if isinstance(content, list):
            content = " ".join(_role_and_text(part)[1] for part in content)
        if content is None or isinstance(content, str):
            return role, content or ""
    raise ValueError("each turn must be text, or an object with a role and text content.")
