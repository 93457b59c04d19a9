"""Flags that several commands share, and flags built from a task's declared options."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.shell_completion import CompletionItem

from zoo_core import registry

if TYPE_CHECKING:
    from zoo_core.files import DataFile
    from zoo_core.settings import Setting
    from zoo_core.task import AnyTask

Command = TypeVar("Command", bound=Callable[..., Any])


def completing(names: Callable[[], Iterable[str]]) -> Callable[..., list[CompletionItem]]:
    """Shell completion from some names, or from paths where none of them fits."""

    def complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
        fitting = [CompletionItem(name) for name in names() if name.startswith(typed)]
        return fitting or [CompletionItem(typed, "file")]

    return complete


model_names = completing(lambda: [each.name for each in registry.models() if each.installed])
model_argument = click.argument("model", shell_complete=model_names)
task_argument = click.argument(
    "task", shell_complete=completing(lambda: [t.name for t in registry.tasks() if t.installed])
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
device_option = click.option(
    "--device", default="auto", metavar="D", help="auto (the default), cpu, cuda or mps."
)


def reading_options(command: Command) -> Command:
    """The flags that `data_file` takes."""
    for option in (
        click.option("--encoding", default="utf-8", help="The input's encoding, if not UTF-8."),
        click.option("--sheet", metavar="NAME", help="The workbook's sheet, if several would do."),
        click.option("--format", metavar="NAME", help="The input's format, if not its suffix's."),
        click.option(
            "--column",
            multiple=True,
            metavar="NAME",
            help="The column that holds the text. Name any other as in label=NAME.",
        ),
    ):
        command = option(command)
    return command


def data_file(
    path: str, task: "type[AnyTask]", column: Iterable[str], **details: Any
) -> "DataFile":
    from zoo_core.files import DataFile

    names = [each.name for each in task.columns]
    chosen = {}
    for choice in column:
        role, equals, name = choice.partition("=")
        chosen.update({role: name} if equals and role in names else {names[0]: choice})
    return DataFile(path, columns=chosen, **details)


def task_flag(option: "Setting") -> click.Option:
    """Values stay strings, and None when absent: the setting itself parses and checks them."""
    name = option.name.replace("_", "-")
    flag = f"-{name}" if len(name) == 1 else f"--{name}"
    if option.kind is bool:
        flags = f"{flag}/--no-{name}" if option.default else flag
        return click.Option([flags, option.name], is_flag=True, default=None, help=option.help)
    text = "FILE" if option.is_path else "TEXT"
    shown = "" if option.default in (None, ()) else f"  [default: {option.default}]"
    return click.Option(
        [flag, option.name],
        multiple=option.many,
        metavar="|".join(option.choices) or {int: "N", float: "X"}.get(option.kind, text),
        help=option.help + shown,
    )
