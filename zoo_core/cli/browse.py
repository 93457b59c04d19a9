"""`zoo list` and `zoo info`."""

import json
from dataclasses import asdict

import click

from zoo_core import registry
from zoo_core.cli.options import json_flag, model_argument
from zoo_core.folder import ModelConfig, size_on_disk
from zoo_core.terminal import print_table, printable


@click.command("list")
@json_flag
def list_models(as_json: bool) -> None:
    """List the installed and the installable models."""
    models = registry.models()
    if as_json:
        click.echo(json.dumps([asdict(model) for model in models], default=str))
        return
    rows = [
        [
            model.name,
            model.task,
            f"{model.size_bytes / 1e6:.1f} MB" if model.size_bytes else "",
            model.score or "",
            "yes" if model.installed else "no",
        ]
        for model in models
    ]
    print_table(["model", "task", "size", "score", "installed"], rows)
    for model in models:
        if model.install:
            click.echo(f"To install {model.name}: {model.install}", err=True)


@click.command()
@model_argument
@json_flag
def info(model: str, as_json: bool) -> None:
    """Show a model's card: its data, scores, limits and settings."""
    folder = registry.locate(model)
    config = ModelConfig.read(folder)
    if as_json:
        place = {"name": model, "path": str(folder), "size_bytes": size_on_disk(folder)}
        click.echo(json.dumps(place | asdict(config)))
    else:
        click.echo(printable(config.markdown()), nl=False)
