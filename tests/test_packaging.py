"""Each distribution builds on its own, and installs into a clean environment with no torch."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from support import ROOT, error_of, process, zoo

PROJECTS = [ROOT, *(path.parent for path in sorted(ROOT.glob("plugins/*/pyproject.toml")))]
MODELS = ["chat", "sentiment", "titles", "truecase"]
TOOLS = Path(sys.executable).parent

pytestmark = pytest.mark.xdist_group("packaging")


class Environment:
    def __init__(self, folder, *venv_flags):
        self.folder = folder
        self.variables = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        self.variables |= {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
        self.variables |= {"UV_NATIVE_TLS": "1", "PIP_NO_COMPILE": "0"}
        assert process(sys.executable, "-m", "venv", *venv_flags, folder / "env").returncode == 0

    def attempt(self, program, *args):
        return process(
            self.folder / "env/bin" / program, *args, env=self.variables, cwd=self.folder
        )

    def run(self, program, *args):
        result = self.attempt(program, *args)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def installed(self):
        return [m["name"] for m in json.loads(self.run("zoo", "list", "--json")) if m["installed"]]

    def runs_everything_without_torch(self):
        assert self.installed() == MODELS
        for name in MODELS:
            assert json.loads(self.run("zoo", "run", name, "hi", "--json").splitlines()[0])
        assert self.attempt("python", "-c", "import torch").returncode


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    for project in PROJECTS:
        built = process(sys.executable, "-m", "build", "--no-isolation", "-o", folder, project)
        assert built.returncode == 0, built.stderr
    return folder


def test_each_wheel_holds_one_typed_package(wheels):
    built = list(wheels.glob("*.whl"))
    assert len(built) == len(PROJECTS)
    for wheel in built:
        package, names = wheel.name.split("-")[0], zipfile.ZipFile(wheel).namelist()
        assert {name.split("/")[0].split("-")[0] for name in names} == {package}
        assert f"{package}/py.typed" in names


def test_from_a_folder_of_wheels_with_pip(wheels, toy_model, tmp_path):
    env = Environment(tmp_path)
    env.run("pip", "install", *wheels.glob("zoo_core*.whl"))
    assert env.installed() == []
    assert "zoo install devkit" in env.attempt("zoo", "new", "mine").stderr
    for name in MODELS[:-1]:
        env.run("zoo", "install", name)
        assert env.installed() == [name] and env.run("zoo", "run", name, "hi")
        env.run("pip", "uninstall", "--yes", f"zoo-{name}")
    env.run("zoo", "install", "truecase", "devkit")
    env.run("zoo", "new", "mine")
    packed = env.run("zoo", "pack", "truecase", "--name", "my-caser", "-o", "dist").strip()
    env.run("zoo", "install", packed)
    assert env.run("zoo", "run", "my-caser", "in oslo") == "In Oslo\n"
    env.run("pip", "uninstall", "--yes", "zoo-model-my-caser")
    env.run("pip", "install", *(w for m in MODELS for w in wheels.glob(f"zoo_{m}*.whl")))
    env.runs_everything_without_torch()
    assert "zoo-core[tables]" in env.attempt("zoo", "run", "chat", "hi", "-o", "a.xlsx").stderr


def test_from_a_git_url_with_uv_and_no_pip(tmp_path):
    repository = tmp_path / "zoo"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for args in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
        assert process(*git, "-c", "core.compression=0", *args).returncode == 0
    env = Environment(tmp_path, "--without-pip")
    env.run(
        TOOLS / "uv", "pip", "install", "--python", "env", f"zoo-core @ git+{repository.as_uri()}"
    )
    # The plugins must come from the core's commit, and not from the latest.
    for args in (["rm", "-r", "plugins"], ["commit", "-m", "Nothing"]):
        assert process(*git, *args).returncode == 0
    env.run("zoo", "install", *MODELS)
    env.runs_everything_without_torch()


def test_a_bare_name_is_never_handed_to_an_installer():
    assert "no plugin named 'requests'" in error_of(zoo("install", "requests"))
    shown = zoo("install", "--dry-run", "zoo-titles").stderr
    assert f"pip install 'zoo-titles @ {ROOT.as_uri()}/plugins/titles'" in shown


def test_a_teams_own_registry(tmp_path, monkeypatch):
    entry = '[plugins.ours]\npackage = "zoo-ours"\n{}\nmodels.triage = {{ task = "sentiment" }}'
    monkeypatch.setenv("ZOO_REGISTRY", str(file := tmp_path / "team.toml"))
    file.write_text(entry.format('path = "ours"'))
    assert "triage" in zoo("list").stdout
    assert "zoo install ours" in error_of(zoo("run", "triage", "x"))
    assert f"zoo-ours @ {tmp_path.as_uri()}/ours" in zoo("install", "ours", "--dry-run").stderr
    file.write_text(entry.format(""))
    assert "lacks the key 'path'" in error_of(zoo("list"))
