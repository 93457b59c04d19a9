"""The `zoo` command. Each subcommand imports what it needs when it runs, so that help is quick."""

import atexit
import gc
import logging
import os
import signal
import sys

import click

from zoo_core import __version__, plugins, registry
from zoo_core.catalogue import known_plugins
from zoo_core.cli.browse import info, list_models
from zoo_core.cli.evaluate import evaluate
from zoo_core.cli.install import install
from zoo_core.cli.run import run
from zoo_core.cli.train import train
from zoo_core.errors import ZooError
from zoo_core.terminal import MessageHandler, printable


class Zoo(click.Group):
    """Adds the plugins' commands, and turns a user's mistake into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *plugins.installed().claims("zoo_commands")})

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in self.commands:
            return self.commands[name]
        if claims := plugins.installed().claims("zoo_commands").get(name):
            try:
                command: click.Command = plugins.imported("command", name, claims)
                return command
            except ZooError as error:
                return _refusing(name, error)
        for plugin in known_plugins().values():
            if name in plugin.commands:
                return _refusing(name, registry.not_installed("command", name, plugin))
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ZooError as error:
            raise click.ClickException(printable(str(error))) from error
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            # The reader has all it wants. Keep Python from flushing to it again on the way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            raise click.ClickException(printable(f"{error.strerror or error}{place}")) from error


def _refusing(name: str, error: ZooError) -> click.Command:
    """Stands in for a command that cannot be had, so that help still lists the others."""

    def refuse() -> None:
        raise error

    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, anything, refuse, help=printable(str(error)))


@click.group(
    "zoo",
    cls=Zoo,
    commands=[list_models, info, run, train, evaluate, install],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
def zoo() -> None:
    """Small, fast, offline text models."""


def main() -> None:
    # Imports and rows make many objects and next to no cycles, so searching them is a waste.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logging.basicConfig(format="%(message)s", handlers=[MessageHandler()])
    zoo(prog_name="zoo")
