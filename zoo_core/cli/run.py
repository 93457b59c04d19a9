"""`zoo run`."""

import sys
from contextlib import suppress
from typing import Any

import click

from zoo_core import registry, settings
from zoo_core.cli.options import (
    data_file,
    device_option,
    json_flag,
    model_argument,
    reading_options,
    task_flag,
)
from zoo_core.errors import ZooError
from zoo_core.folder import ModelConfig
from zoo_core.terminal import say


class RunCommand(click.Command):
    """Gains the flags of MODEL's task once it has seen MODEL."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get("task flags", [])]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        peek = click.Context(self, resilient_parsing=True, ignore_unknown_options=True)
        given, _, _ = self.make_parser(peek).parse_args(list(args))
        if isinstance(model := given.get("model"), str):
            # A shell that is completing a line wants no message about it.
            with suppress(*(ZooError, click.UsageError) * ctx.resilient_parsing):
                ctx.meta["task flags"] = _task_flags(ctx, model)
        return super().parse_args(ctx, args)


def _task_flags(ctx: click.Context, model: str) -> list[click.Option]:
    if model.startswith("-"):
        raise click.UsageError(f"Name the model first, and put {model} after it.", ctx)
    task = registry.task_class(ModelConfig.read(registry.locate(model)).task)
    return [*map(task_flag, settings.declared(task.Options).values())]


@click.command(cls=RunCommand)
@model_argument
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option(
    "-i",
    "--input",
    "source",
    type=click.Path(),
    metavar="FILE",
    help="Read this file; - is standard input.",
)
@click.option(
    "-o",
    "--output",
    default="-",
    type=click.Path(readable=False),
    metavar="FILE",
    help="Write this file.",
)
@json_flag
@click.option("--raw", is_flag=True, help="In a CSV, do not guard cells that look like formulas.")
@device_option
@reading_options
def run(
    model: str,
    texts: tuple[str, ...],
    source: str | None,
    output: str,
    as_json: bool,
    raw: bool,
    device: str,
    column: tuple[str, ...],
    format: str | None,
    encoding: str,
    sheet: str | None,
    **flags: Any,
) -> None:
    """Run MODEL on each TEXT, on a file, or on standard input.

    `zoo run MODEL --help` adds the options of that model's task.
    """
    from zoo_core import pipeline
    from zoo_core.bulk import Destination, answer_file

    if texts and source:
        raise click.UsageError("Give either TEXT or -i FILE, not both.")
    if output == "/dev/stdout":  # opened by name, it would empty a log that the shell appends to
        output = "-"
    loaded = pipeline.load(model, device)
    options = loaded.options({name: v for name, v in flags.items() if v not in (None, ())})
    if not texts and not source and (text := loaded.task.default_text(options)) is not None:
        texts = (text,)
    if not texts and not source and sys.stdin.isatty():
        if hasattr(options, "history") and output == "-":
            from zoo_core.cli.conversation import converse

            converse(loaded, options, as_json)
            return
        say("Type a text on each line. Ctrl-D ends.")
    reading = {"format": format, "encoding": encoding, "sheet": sheet}
    file = data_file(source or "-", type(loaded.task), column, **reading)
    # The network's threads need the interpreter's lock between calls, while rows are being parsed.
    sys.setswitchinterval(0.0002)
    answer_file(loaded, options, texts or file, Destination(output, as_json, raw))
