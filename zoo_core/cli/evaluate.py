"""`zoo eval`."""

import json
from typing import Any

import click

from zoo_core.cli.options import (
    data_file,
    device_option,
    json_flag,
    model_argument,
    reading_options,
)
from zoo_core.terminal import print_table


@click.command("eval")
@model_argument
@click.argument("data", type=click.Path())
@json_flag
@device_option
@reading_options
def evaluate(model: str, data: str, as_json: bool, device: str, **reading: Any) -> None:
    """Score MODEL on the records in DATA."""
    from zoo_core import pipeline

    loaded = pipeline.load(model, device)
    metrics = pipeline.evaluate(loaded, data_file(data, type(loaded.task), **reading))
    if as_json:
        click.echo(json.dumps(metrics))
        return
    tables = {name: value for name, value in metrics.items() if isinstance(value, dict)}
    figures = [[name, _shown(value)] for name, value in metrics.items() if name not in tables]
    print_table(["metric", "value"], figures)
    for name, table in tables.items():
        click.echo()
        header = [name, *next(iter(table.values()))]
        print_table(header, [[key, *map(_shown, row.values())] for key, row in table.items()])


def _shown(value: object) -> str:
    return f"{value:.4f}" if isinstance(value, float) else str(value)
