"""The manual's Python examples run as they are written."""

import re
import shutil
import sys

import pytest
from support import ROOT, ZOO, environment, lay_out_package, process

from zoo_core import registry


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


PLUGIN_PAGES = [f"plugins/{name}/README.md" for name in ("sentiment", "titles", "chat")]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/text.md", *PLUGIN_PAGES])
def test_the_examples_run(page, tmp_path):
    for name in ("big.txt", "notes.txt", "test.txt"):
        shutil.copy(registry.task_class("truecase").sample, tmp_path / name)
    result = process(sys.executable, "-c", "\n".join(examples(page)), cwd=tmp_path)
    assert result.returncode == 0, result.stderr


def test_the_example_plugin_works(tmp_path):
    manifest, network, command = examples("docs/plugins.md")
    lay_out_package(tmp_path, "zoo-mine", manifest)
    (tmp_path / "zoo_mine").mkdir()
    (tmp_path / "zoo_mine.py").rename(tmp_path / "zoo_mine/__init__.py")
    (tmp_path / "zoo_mine/network.py").write_text(network)
    (tmp_path / "zoo_mine/command.py").write_text(command)
    checked = process(*ZOO, "check", "truecase", "--arch", "tiny", env=environment(tmp_path))
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert "truecase" in process(*ZOO, "sizes", env=environment(tmp_path)).stdout
