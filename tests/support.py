"""Helpers that tests of several folders share."""

import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from zoo_core.cli import zoo as zoo_command
from zoo_core.weights import read_weights

ROOT = Path(__file__).parent.parent
ZOO = [sys.executable, "-m", "zoo_core"]


def zoo(*args, input=None):
    """Run the command in this process."""
    return CliRunner().invoke(zoo_command, list(map(str, args)), input, catch_exceptions=False)


def environment(*sites, **variables):
    path = os.pathsep.join(map(str, [*sites, ROOT / "tests/site"]))
    return {**os.environ, "PYTHONPATH": path, **variables}


def process(*command, env=None, **options):
    """Run a command in a new process that sees the toy plugin."""
    return subprocess.run(
        list(map(str, command)),
        env=env or environment(),
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )


def modules_imported_by(*args):
    result = process(sys.executable, "-X", "importtime", *ZOO[1:], *args)
    assert result.returncode == 0, result.stderr
    return {line.split("|")[-1].strip() for line in result.stderr.splitlines()}


def error_of(result):
    assert result.exit_code != 0
    assert result.stdout == ""
    return result.stderr


def weights_of(folder):
    return {
        name: each.tolist() for name, each in read_weights(folder / "model.safetensors").items()
    }
