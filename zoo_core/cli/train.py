"""`zoo train`."""

from typing import Any

import click

from zoo_core import registry
from zoo_core.cli.options import data_file, device_option, reading_options, task_argument
from zoo_core.terminal import print_table


@click.command()
@task_argument
@click.argument("data", nargs=-1, type=click.Path())
@click.option("-o", "--out", metavar="DIR", help="Where to save the model.")
@click.option("--arch", metavar="NAME", help="An architecture other than the task's default.")
@click.option("--from", "base", metavar="MODEL", help="Fine-tune this model.")
@click.option("--valid", metavar="FILE", help="Validate on this, not on a slice of DATA.")
@click.option("--vectors", metavar="FILE", help="Start from these word vectors, in GloVe's format.")
@click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE", help="Change any setting.")
@click.option("--settings", "show", is_flag=True, help="List the settings for --set, and stop.")
@click.option("--epochs", metavar="N", help="Passes over the data.")
@click.option("--minutes", metavar="M", help="Fit the whole schedule into this much time.")
@click.option("--seed", metavar="N", help="The same seed gives the same weights.")
@device_option
@click.option("--resume", is_flag=True, help="Go on from the last checkpoint.")
@click.option("--overwrite", is_flag=True, help="Replace the model or checkpoint at DIR.")
@reading_options
def train(
    task: str,
    data: tuple[str, ...],
    out: str | None,
    arch: str | None,
    base: str | None,
    valid: str | None,
    vectors: str | None,
    pairs: tuple[str, ...],
    show: bool,
    device: str,
    resume: bool,
    overwrite: bool,
    column: tuple[str, ...],
    format: str | None,
    encoding: str,
    sheet: str | None,
    **shortcuts: str | None,
) -> None:
    """Train a model for TASK on one or more DATA files."""
    from zoo_core import training

    task_class = registry.task_class(task)
    if show:
        print_table(["setting", "default", "meaning"], training.list_settings(task, arch))
        return
    if not data or not out:
        raise click.UsageError(f"Name the data and the folder: zoo train {task} FILE -o DIR")
    settings: dict[str, Any] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.UsageError(f"--set takes KEY=VALUE, not {pair!r}.")
        settings[key.strip().replace("-", "_")] = value.strip()
    settings |= {name: value for name, value in shortcuts.items() if value is not None}
    reading = {"format": format, "encoding": encoding, "sheet": sheet}
    training.train(
        task,
        [data_file(path, task_class, column, **reading) for path in data],
        out,
        arch=arch,
        base=base,
        valid=data_file(valid, task_class, column, **reading) if valid else None,
        vectors=vectors,
        settings=settings,
        device=device,
        resume=resume,
        overwrite=overwrite,
    )
