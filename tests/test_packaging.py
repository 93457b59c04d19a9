"""Each distribution builds on its own, and the wheels are all that running a model needs."""

import json
import sys
import sysconfig
import zipfile

import pytest
from support import ROOT, process

PROJECTS = [ROOT, *(path.parent for path in sorted(ROOT.glob("plugins/*/pyproject.toml")))]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    for project in PROJECTS:
        built = process(sys.executable, "-m", "build", "--no-isolation", "-o", folder, project)
        assert built.returncode == 0, built.stderr
    for wheel in folder.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder / "site")
    return folder / "site"


def zoo_from(site, *args):
    # -S skips the .pth files that point at the checkout.
    script = "import sys; sys.modules['torch'] = None; from zoo_core.cli import main; main()"
    env = {"PYTHONPATH": f"{site}:{sysconfig.get_path('purelib')}"}
    result = process(sys.executable, "-S", "-c", script, *args, env=env, cwd=site.parent)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_every_shipped_model_runs_from_its_wheel_without_torch(site):
    models = json.loads(zoo_from(site, "list", "--json"))
    assert "truecase" in [model["name"] for model in models]
    for model in models:
        assert model["path"].startswith(str(site))
        assert json.loads(zoo_from(site, "run", model["name"], "hi", "--json").splitlines()[0])


def test_the_cores_wheel_holds_no_plugin(site):
    with zipfile.ZipFile(next(site.parent.glob("zoo_core-*.whl"))) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"zoo_core"}
        assert "zoo_core/registry.toml" in wheel.namelist()
