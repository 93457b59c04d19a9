import re
import shutil
import sys
import zipfile

import pytest
from support import ZOO, environment, error_of, process, zoo


def test_a_new_plugin_installs_trains_and_runs_as_its_readme_says(tmp_path):
    project, site = tmp_path / "zoo-my-lang", tmp_path / "site"
    assert zoo("new", "my-lang", "-o", project).exit_code == 0
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    assert process(*install, "--no-index", "--target", site, project).returncode == 0
    options = {"env": environment(project, site), "cwd": project}
    readme = (project / "README.md").read_text()
    (train,) = re.findall(r"^zoo (train .*)", readme, re.MULTILINE)
    assert process(*ZOO, *train.split(), **options).returncode == 0
    assert process(*ZOO, "run", "my-lang", "wo ist der bahnhof", **options).stdout == "german\n"
    tests = process(sys.executable, "-m", "pytest", **options)
    assert "2 passed" in tests.stdout, tests.stdout


@pytest.mark.parametrize(
    ("name", "message"), [("1st", "start with a letter"), ("../x", "start"), ("chat", "taken")]
)
def test_a_bad_name_is_refused(tmp_path, name, message):
    assert message in error_of(zoo("new", name, "-o", tmp_path / "new"))


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "not empty" in error_of(zoo("new", "mine", "-o", tmp_path))


def test_a_wheel_holds_the_model_and_nothing_that_lies_beside_it(toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "Triage.v2")
    (folder / "customers.csv").write_text("private")
    wheel = zoo("pack", folder, "-o", tmp_path / "dist").stdout.strip()
    with zipfile.ZipFile(wheel) as archive:
        assert not any("customers" in name for name in archive.namelist())
        archive.extractall(tmp_path / "site")
    result = process(*ZOO, "run", "Triage.v2", "bbbb", env=environment(tmp_path / "site"))
    assert result.stdout == "b\n"
    assert "--name" in error_of(zoo("pack", folder, "--name", "truecase"))
    assert "no version" in error_of(zoo("pack", folder, "--version", "one"))
