"""An HTTP API and a playground page."""

from zoo_core import hookimpl


@hookimpl
def zoo_commands() -> dict[str, str]:
    return {"serve": "zoo_serve.command:serve"}
