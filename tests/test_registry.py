import json
from types import SimpleNamespace

import pytest
from support import ROOT, ZOO, environment, lay_out_package, modules_imported_by, process

import zoo_core
from zoo_core import ZooError, catalogue, plugins, registry


@pytest.fixture
def no_plugins(monkeypatch):
    monkeypatch.setattr(plugins, "entry_points", lambda group: [])
    plugins.installed.cache_clear()
    yield
    plugins.installed.cache_clear()


def test_lookup_describes_an_installed_model():
    model = zoo_core.registry.lookup("truecase")
    assert (model.task, model.package, model.installed) == ("truecase", "zoo-truecase", True)
    assert model in registry.models()
    assert {"truecase", "toy"} <= {task.name for task in registry.tasks()}


def test_every_plugin_in_the_catalogue_is_as_it_says():
    for plugin in catalogue.known_plugins().values():
        assert f'name = "{plugin.package}"' in (ROOT / plugin.path / "pyproject.toml").read_text()
        for name, entry in plugin.models.items():
            model = registry.lookup(name)
            assert (model.task, model.package) == (entry["task"], plugin.package)
            assert model.size_bytes <= 12_000_000


@pytest.mark.parametrize("find", [zoo_core.load, registry.lookup, registry.task_class])
def test_a_misspelt_name_gets_the_nearest(find):
    with pytest.raises(ZooError, match="Did you mean 'truecase'"):
        find("TrueCaser")


@pytest.mark.parametrize("find", [zoo_core.load, registry.task_class])
def test_a_missing_plugin_gets_its_install_command(no_plugins, find):
    assert not registry.lookup("truecase").installed
    with pytest.raises(ZooError, match=r"not installed.*zoo install truecase"):
        find("truecase")


@pytest.mark.parametrize(
    ("origin", "requirement"),
    [
        ({"url": "file:///z", "dir_info": {}}, "file:///z/plugins/truecase"),
        (
            {"url": "https://example.org/z", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "git+https://example.org/z@abc#subdirectory=plugins/truecase",
        ),
        (
            {"url": "file:///w/zoo_core-0.1.0-py3-none-any.whl", "archive_info": {}},
            "file:///w/zoo_truecase-0.1.0-py3-none-any.whl",
        ),
    ],
)
def test_a_plugin_installs_from_where_the_core_came(monkeypatch, origin, requirement):
    core = SimpleNamespace(read_text=lambda name: json.dumps(origin))
    monkeypatch.setattr(catalogue, "distribution", lambda name: core)
    assert catalogue.known_plugins()["truecase"].requirement() == f"zoo-truecase @ {requirement}"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_a_module", "not_a_module"),
        ("raise SystemExit('gave up')", "gave up"),
        ("@hookimpl\ndef zoo_models(): raise RuntimeError('bad hook')", "bad hook"),
    ],
)
def test_a_broken_plugin_is_named_and_the_others_work(tmp_path, source, cause):
    lay_out_package(tmp_path, "zoo-broken", source)
    result = process(*ZOO, "run", "truecase", "in oslo", env=environment(tmp_path))
    assert (result.returncode, result.stdout) == (0, "In Oslo\n")
    assert result.stderr.count("zoo-broken") == 1
    assert cause in result.stderr


def test_a_task_that_fails_to_import_names_its_package(tmp_path):
    lay_out_package(
        tmp_path, "zoo-late", "@hookimpl\ndef zoo_tasks(): return {'late': 'not_there:Task'}"
    )
    result = process(*ZOO, "train", "late", "x", "-o", "y", env=environment(tmp_path))
    assert result.returncode == 1
    assert "zoo-late" in result.stderr and "not_there" in result.stderr
    assert "Traceback" not in result.stderr


def test_two_claims_to_one_name_are_both_named(tmp_path):
    lay_out_package(tmp_path, "zoo-rival", "@hookimpl\ndef zoo_models(): return {'truecase': '.'}")
    result = process(*ZOO, "run", "truecase", "x", env=environment(tmp_path))
    assert result.returncode == 1
    assert "zoo-rival and zoo-truecase" in result.stderr


def test_a_name_wins_over_a_folder_unless_it_is_written_as_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "truecase").mkdir()
    assert registry.locate("truecase") == registry.lookup("truecase").path
    assert registry.locate("./truecase").resolve() == tmp_path / "truecase"


@pytest.mark.parametrize("args", [["list"], ["--help"], ["run", "--help"], ["info", "truecase"]])
def test_browsing_imports_no_model_code(args):
    assert not modules_imported_by(*args) & {"numpy", "torch", "onnxruntime", "zoo_truecase.task"}


def test_a_plugin_for_another_core_is_named_with_both_versions(tmp_path):
    lay_out_package(tmp_path, "zoo-old", "raise SystemExit", requires="zoo-core<0.1,>=0.0.3")
    result = process(*ZOO, "list", env=environment(tmp_path))
    assert result.returncode == 0
    needs = f"zoo-old 1.0 needs zoo-core <0.1,>=0.0.3, and this is {zoo_core.__version__}"
    assert needs in result.stderr


def test_another_package_adds_an_architecture_and_commands(tmp_path, toy_data):
    source = """
    import click

    @click.command()
    def hello():
        "Greet."
        print("hello")

    @hookimpl
    def zoo_commands():
        return {"hello": "zoo_more:hello", "broken": "not_there:x", "list": "zoo_more:hello"}

    @hookimpl
    def zoo_architectures():
        return {"toy/narrow": {"model": "zoo_toy.network:Plain", "settings": {"width": 3}}}
    """
    lay_out_package(tmp_path, "zoo-more", source)

    def run(*args):
        return process(*ZOO, *args, env=environment(tmp_path))

    assert run("hello").stdout == "hello\n"
    assert "Greet." in run("--help").stdout and "truecase" in run("list").stdout
    assert "zoo-more failed to load" in run("broken", "--flag").stderr
    assert run("train", "toy", toy_data, "-o", tmp_path / "m", "--arch", "narrow").returncode == 0
    assert json.loads((tmp_path / "m/config.json").read_text())["settings"]["width"] == 3
    assert run("run", tmp_path / "m", "aaaa").stdout == "a\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("run tru", "truecase"), ("train sent", "sentiment"), ("run titles --inc", "--include"),
     ("install dev", "devkit"), ("run nothing --js", "--json"), ("serve ch", "chat")],
)  # fmt: skip
def test_shell_completion(typed, offered):
    words = {"COMP_WORDS": f"zoo {typed}", "COMP_CWORD": str(len(typed.split()))}
    result = process(*ZOO, env=environment(_ZOO_COMPLETE="bash_complete", **words))
    assert (result.stdout, result.stderr) == (f"plain,{offered}\n", "")
