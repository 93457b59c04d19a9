"""The interactive prompt of `zoo run`, for a task that reads earlier turns."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from zoo_core.errors import ZooError
from zoo_core.files.output import json_lines
from zoo_core.pipeline import Pipeline
from zoo_core.terminal import printable, say


def converse(model: Pipeline, options: Any, as_json: bool) -> None:
    with suppress(ImportError):  # Windows has none, and its console edits lines itself
        import readline  # noqa: F401

    say("Say something. /reset starts a new conversation, and Ctrl-D ends.")
    history = tuple(options.history)
    while (prompt := _read()) is not None:
        if prompt == "/reset":
            history = ()
            say("Starting afresh.")
        elif prompt:
            try:
                (answer,) = model.predict([prompt], replace(options, history=history))
            except ZooError as error:
                say(str(error))
                continue
            reply = model.task.to_text(answer)
            history += (prompt, reply)
            shown = json_lines([model.task.to_json(answer)]).rstrip() if as_json else reply
            print(printable(shown), flush=True)


def _read() -> str | None:
    """The next line, or None at the end. As in a shell, Ctrl-C drops the line being typed."""
    try:
        return input("> ").strip()
    except KeyboardInterrupt:
        say("")
        return ""
    except EOFError:
        say("")
        return None
