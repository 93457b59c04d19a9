import pytest
from support import error_of, zoo

from zoo_core import registry
from zoo_devkit import conformance
from zoo_devkit.conformance import assert_conforms, problems
from zoo_toy import network
from zoo_toy.task import Toy

SHIPPED = [
    (task, arch)
    for task in ("truecase", "sentiment", "titles", "chat")
    for arch in registry.architectures(task)
]


@pytest.mark.parametrize(("task", "arch"), SHIPPED)
def test_every_shipped_architecture_conforms(task, arch):
    assert_conforms(task, arch)


@pytest.fixture
def broken_rules(toy_data, tmp_path):
    data = tmp_path / "few.csv"
    data.write_text("\n".join(toy_data.read_text().splitlines()[:17]))
    return lambda arch="plain": [rule for rule, why in problems("toy", arch, data).items() if why]


def test_a_sound_task_breaks_no_rule(broken_rules):
    assert broken_rules() == []


def test_a_heavy_entry_module_is_caught(broken_rules, monkeypatch):
    monkeypatch.setattr(conformance, "HEAVY_MODULES", ("pluggy",))
    assert broken_rules() == ["imports lightly"]


def test_a_network_that_cannot_learn_is_caught(broken_rules, monkeypatch):
    logits = network.Plain.logits
    monkeypatch.setattr(network.Plain, "logits", lambda self, ids: logits(self, ids) * 0)
    assert broken_rules() == ["learns"]


def test_state_that_is_not_saved_is_caught(broken_rules, monkeypatch):
    def fit(cls, records, settings):
        task = cls()
        task.to_json = lambda answer: {"label": answer.label.upper()}
        return task

    monkeypatch.setattr(Toy, "fit", classmethod(fit))
    assert broken_rules() == ["survives saving"]


def test_padding_that_leaks_is_caught(broken_rules, monkeypatch):
    def forward(self, ids):
        return (self.logits(ids) / ids.shape[1]).softmax(-1)

    monkeypatch.setattr(network.Plain, "forward", forward)
    assert broken_rules() == ["ignores its batch"]


def test_a_failed_export_is_caught(broken_rules):
    assert broken_rules("unexportable") == ["exports faithfully"]


def test_a_graph_that_differs_on_real_text_is_caught(broken_rules, monkeypatch):
    def forward(self, ids):
        scale = 0 if network.torch.compiler.is_exporting() else 1
        return (self.logits(ids) * (ids.amax(1, keepdim=True) > 1) * scale).softmax(-1)

    monkeypatch.setattr(network.Plain, "forward", forward)
    assert broken_rules("exported") == ["exports faithfully"]


@pytest.mark.parametrize(
    "fault",
    [lambda text: text[0], lambda text: text.encode("ascii"), lambda t: [0][len(t) // 9999]],
)
def test_a_crash_on_empty_foreign_or_long_text_is_caught(broken_rules, monkeypatch, fault):
    predict = Toy.predict

    def fragile(self, runner, texts, options):
        for text in texts:
            fault(text)
        return predict(self, runner, texts, options)

    monkeypatch.setattr(Toy, "predict", fragile)
    assert broken_rules() == ["takes any text"]


def test_the_command_reports_each_rule(toy_data):
    assert "--data" in error_of(zoo("check", "toy"))
    result = zoo("check", "toy", "--arch", "unexportable", "--data", toy_data)
    assert result.exit_code == 1
    assert "ok      unexportable: learns" in result.stdout
    assert "FAILED  unexportable: exports faithfully" in result.stdout
