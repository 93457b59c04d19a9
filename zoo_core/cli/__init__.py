"""The `zoo` command. Each subcommand imports what it needs when it runs, so that help is quick."""

import logging
import os
import signal
import sys

import click

from zoo_core import __version__
from zoo_core.cli.browse import info, list_models
from zoo_core.cli.evaluate import evaluate
from zoo_core.cli.run import run
from zoo_core.cli.train import train
from zoo_core.errors import ZooError
from zoo_core.terminal import MessageHandler, printable


class Zoo(click.Group):
    """Turns a user's mistake into one message, and a signal into the exit status shells expect."""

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


@click.group(
    "zoo",
    cls=Zoo,
    commands=[list_models, info, run, train, evaluate],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
def zoo() -> None:
    """Small, fast, offline text models."""


def main() -> None:
    logging.basicConfig(format="%(message)s", handlers=[MessageHandler()])
    zoo(prog_name="zoo")
