"""`zoo serve`."""

import socket
from ipaddress import ip_address
from pathlib import Path

import click

import zoo_core
from zoo_core import ZooError, registry
from zoo_core.cli.options import device_option, model_names
from zoo_core.terminal import say
from zoo_serve.limits import CONNECTIONS, SHUTDOWN_SECONDS


@click.command()
@click.argument("models", nargs=-1, metavar="[MODEL]...", shell_complete=model_names)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
@click.option("--token", envvar="ZOO_TOKEN", help="Require this bearer token. Or set ZOO_TOKEN.")
@device_option
def serve(models: tuple[str, ...], host: str, port: int, token: str | None, device: str) -> None:
    """Serve each MODEL, or every installed one, over HTTP, with a page to try them on."""
    import uvicorn

    from zoo_serve.app import build_app

    with _bound(host, port) as listener:
        address, port = listener.getsockname()[:2]
        if not (token or ip_address(address).is_loopback):
            raise ZooError(f"Other machines can reach {host}. Set a token in ZOO_TOKEN or --token.")
        loaded = {name: zoo_core.load(each, device) for name, each in _named(models).items()}
        config = uvicorn.Config(
            build_app(loaded, token or None),
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            limit_concurrency=CONNECTIONS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        listener.listen(config.backlog)
        shown = f"[{address}]" if ":" in address else address
        say(f"Serving {', '.join(loaded)} at http://{shown}:{port}/")
        uvicorn.Server(config).run([listener])


def _named(models: tuple[str, ...]) -> dict[str, str]:
    """A folder or a repository is served under the last part of its name."""
    named: dict[str, str] = {}
    for model in models or [each.name for each in registry.models() if each.installed]:
        is_remote = model.startswith("hf://")
        name = Path(model.partition("@")[0]).name if is_remote else Path(model).absolute().name
        if named.setdefault(name, model) != model:
            raise ZooError(f"{named[name]} and {model} would both be {name!r}. Rename a folder.")
    if not named:
        raise ZooError("No model is installed. `zoo list` shows those that can be.")
    return named


def _bound(host: str, port: int) -> socket.socket:
    """Bound but not yet listening, so that nothing can connect before the address is checked."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise ZooError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Change --host or --port."
        ) from error
    return listener
