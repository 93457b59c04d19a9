"""`zoo new`, `zoo check` and `zoo pack`."""

import shlex
from pathlib import Path

import click

from zoo_core import ZooError, registry
from zoo_core.cli.options import model_argument, task_argument
from zoo_core.terminal import printable, say


@click.command()
@click.argument("name")
@click.option("-o", "--out", type=click.Path(path_type=Path), help="By default, ./zoo-NAME.")
def new(name: str, out: Path | None) -> None:
    """Write a complete plugin package, with a task called NAME."""
    from zoo_devkit.scaffold import write_plugin

    folder = write_plugin(name, out)
    click.echo(folder)
    say(f"Install it with `pip install -e {shlex.quote(str(folder))}`; its README has the rest.")


@click.command()
@task_argument
@click.option("--arch", multiple=True, metavar="NAME", help="Only this one. Repeatable.")
@click.option("--data", type=click.Path(path_type=Path), help="In place of the task's sample.")
def check(task: str, arch: tuple[str, ...], data: Path | None) -> None:
    """Train each of TASK's architectures briefly, and test that it keeps the zoo's rules."""
    from zoo_devkit.conformance import problems

    failures = 0
    for name in arch or registry.architectures(task):
        for rule, problem in problems(task, name, data).items():
            failures += bool(problem)
            line = f"FAILED  {name}: {rule}: {problem}" if problem else f"ok      {name}: {rule}"
            click.echo(printable(line))
    if failures:
        raise ZooError(f"{task} failed {failures} of its checks.")


@click.command()
@model_argument
@click.option("-o", "--out", default="dist", type=click.Path(path_type=Path), help="A folder.")
@click.option("--name", help="The name to load it by. By default, its folder's.")
@click.option("--version", default="1.0", show_default=True)
def pack(model: str, out: Path, name: str | None, version: str) -> None:
    """Turn a trained MODEL into a wheel. Once that is installed, the model loads by name."""
    from zoo_devkit.wheels import write_wheel

    folder = registry.locate(model)
    click.echo(write_wheel(folder, out.expanduser(), name or folder.resolve().name, version))
