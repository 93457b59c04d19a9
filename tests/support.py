"""Helpers that tests of several folders share."""

import json
import os
import subprocess
import sys
import textwrap
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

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


def unrounded_runner(model):
    """For identities that a graph in 8 bits keeps only roughly, and differently on each CPU."""
    from zoo_core.runtime.torch_runner import TorchRunner

    return TorchRunner.load(model.folder, model.config, model.task, "cpu")


def weights_of(folder):
    return {
        name: each.tolist() for name, each in read_weights(folder / "model.safetensors").items()
    }


@contextmanager
def serving(*args, **variables):
    """A `zoo serve` process on a free port of loopback, and its address."""
    command = [*ZOO, "serve", *map(str, args), "--port", "0"]
    env = environment(**variables)
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline()
            assert line.startswith("Serving"), line
            yield server, line.split()[-1].rstrip("/")
        finally:
            server.kill()


def request(url, body=None, headers=None):
    """The status and the JSON of a reply. A body that is not bytes is sent as JSON."""
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc, timeout=60)) as connection:
        data = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request("GET" if body is None else "POST", parts.path, data, headers or {})
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def lay_out_package(site, package, source, requires=None):
    """Install a one-module plugin as pip would."""
    module = package.replace("-", "_")
    info = site / f"{module}-1.0.dist-info"
    info.mkdir()
    needs = f"Requires-Dist: {requires}\n" if requires else ""
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n{needs}")
    (info / "entry_points.txt").write_text(f"[zoo]\n{module} = {module}\n")
    (site / f"{module}.py").write_text("from zoo_core import hookimpl\n" + textwrap.dedent(source))
