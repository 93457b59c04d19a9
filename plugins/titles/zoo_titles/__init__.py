"""New titles from a recurrent language model."""

from pathlib import Path

from zoo_core import hookimpl

SHIPPED_MODEL = Path(__file__).with_name("model")


@hookimpl
def zoo_tasks() -> dict[str, str]:
    return {"titles": "zoo_titles.task:Titles"}


@hookimpl
def zoo_models() -> dict[str, Path]:
    return {"titles": SHIPPED_MODEL}
