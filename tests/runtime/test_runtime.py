import shutil
import sys

import numpy as np
import pytest
import torch
from support import ROOT, environment, modules_imported_by, process

import zoo_core
from zoo_core import ZooError, errors, runtime
from zoo_core.folder import WEIGHTS_FILE, ModelConfig
from zoo_core.runtime.export import export_graphs
from zoo_core.runtime.onnx_runner import OnnxRunner
from zoo_core.runtime.torch_runner import TorchRunner
from zoo_core.weights import write_weights

TEXTS = ["aaxa", "", "bbbbbbbbbbbbbyz" * 9]


def scores(model):
    return [answer.score for answer in model(TEXTS)]


def test_the_graph_and_torch_agree(toy_model, tmp_path):
    copy = shutil.copytree(toy_model, tmp_path / "copy")
    (copy / "forward.onnx").unlink()
    fast, plain = zoo_core.load(toy_model, "cpu"), zoo_core.load(copy, "cpu")
    assert isinstance(fast.runner, OnnxRunner) and isinstance(plain.runner, TorchRunner)
    assert scores(fast) == pytest.approx(scores(plain), abs=2e-4)


class Rounded(zoo_core.Model):
    approximate = ("forward",)

    def __init__(self):
        super().__init__()
        self.first, self.second = torch.nn.Linear(64, 96), torch.nn.Linear(96, 32, bias=False)

    def forward(self, rows):
        return self.second(self.first(rows).unsqueeze(1))

    def loss(self, batch):
        raise NotImplementedError

    def signatures(self):
        return {"forward": {"rows": zoo_core.Input(torch.float32, ("rows", 64))}}


def test_in_8_bits_each_row_is_near_torch_and_blind_to_its_neighbours(tmp_path):
    torch.manual_seed(0)
    model, rows = Rounded().half().float(), torch.randn(4, 64) * torch.tensor([[0, 1e-3, 1, 1e4]]).T
    write_weights(tmp_path / WEIGHTS_FILE, {k: v.numpy() for k, v in model.state_dict().items()})
    export_graphs(model, tmp_path)
    graph = tmp_path / "forward.8bit.onnx"
    runner = OnnxRunner(tmp_path, [graph])
    (together,) = runner("forward", rows=rows.numpy())
    for row, got, exact in zip(rows, together, model(rows).detach().numpy(), strict=True):
        assert 1e-4 < np.linalg.norm(got - exact) / np.linalg.norm(exact) < 0.03
        assert (runner("forward", rows=row[None].numpy())[0] == got).all()
    assert graph.read_bytes().count(b"MatMulIntegerToFloat") == 2


def test_a_graph_holds_no_weights_and_no_paths(toy_model):
    graph = (toy_model / "forward.onnx").read_bytes()
    assert len(graph) < 5000
    assert str(ROOT).encode() not in graph and b".py" not in graph


def test_a_failed_export_leaves_a_model_that_runs_on_torch(toy_data, tmp_path, caplog):
    model = zoo_core.train("toy", toy_data, tmp_path / "m", arch="unexportable", quiet=True)
    assert "will run on torch" in caplog.text
    assert isinstance(model.runner, TorchRunner)
    assert len(model(TEXTS)) == 3


@pytest.mark.parametrize("location", ["secret.bin", "../secret.bin", "{tmp}/secret.bin"])
def test_a_graph_reads_no_file(toy_model, tmp_path, monkeypatch, location):
    import onnx

    folder = shutil.copytree(toy_model, tmp_path / "copy")
    for place in (tmp_path, folder):
        (place / "secret.bin").write_bytes(bytes(8))
    monkeypatch.chdir(folder)
    proto = onnx.load(folder / "forward.onnx", load_external_data=False)
    secret = proto.graph.initializer.add(name="secret", dims=[2], data_type=1, data_location=1)
    secret.external_data.add(key="location", value=location.format(tmp=tmp_path))
    proto.graph.node.add(op_type="Identity", input=["secret"], output=["leak"])
    proto.graph.output.append(onnx.helper.make_tensor_value_info("leak", 1, [2]))
    (folder / "forward.onnx").write_bytes(proto.SerializeToString())
    ModelConfig.read(folder).sealed(folder).write(folder)  # as whoever made the folder would
    with pytest.raises(ZooError, match=r"damaged.*ONNXRuntimeError"):
        zoo_core.load(folder)("red")


@pytest.mark.parametrize("module", ["onnx_runner", "export"])
def test_telemetry_is_off_before_the_runtime_is_imported(module):
    script = f"""
import os, sys
def watch(event, args):
    if event == "import" and args[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
import zoo_core.runtime.{module}
"""
    result = process(sys.executable, "-c", script, env=environment(ORT_DISABLE_TELEMETRY="0"))
    assert set(result.stdout.split()) == {"1"}


def test_running_on_a_cpu_imports_no_torch(toy_model):
    assert "torch" not in modules_imported_by("run", toy_model, "aaaa")


def test_auto_moves_to_the_gpu_only_once_it_is_busy(monkeypatch):
    runner = runtime.GpuWhenBusy(lambda name: ["cpu"], lambda: lambda name: ["gpu"])
    assert runner("forward") == runner("forward") == ["cpu"]
    monkeypatch.setattr(runtime, "GPU_START_SECONDS", 0)
    assert runner("forward") == ["gpu"]


def test_auto_stays_on_the_cpu_when_the_gpu_is_not_usable(monkeypatch):
    monkeypatch.setattr(runtime, "GPU_START_SECONDS", -1)
    assert runtime.GpuWhenBusy(lambda name: ["cpu"], lambda: None)("forward") == ["cpu"]


def test_auto_never_moves_a_model_that_samples_in_8_bits(toy_model, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda program: program)
    assert isinstance(zoo_core.load(toy_model).runner, runtime.GpuWhenBusy)
    assert isinstance(zoo_core.load("chat").runner, OnnxRunner)


@pytest.mark.parametrize(("device", "message"), [("cuda:99", "no device"), ("gpu", "'cpu'")])
def test_an_absent_device_is_a_clear_error(toy_model, toy_data, tmp_path, device, message):
    with pytest.raises(ZooError, match=message):
        zoo_core.load(toy_model, device)
    with pytest.raises(ZooError, match=message):
        zoo_core.train("toy", toy_data, tmp_path / "m", device=device)


def test_a_missing_extra_gets_its_install_command(monkeypatch, toy_data, tmp_path):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    with pytest.raises(ZooError, match=r"pip install 'zoo-core\[train\]'"):
        zoo_core.train("toy", toy_data, tmp_path / "m")


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_model_trained_on_one_device_runs_on_the_other(device, toy_model, toy_data, tmp_path):
    if not getattr(torch, device).is_available():
        pytest.skip(f"no {device} device")
    zoo_core.train("toy", toy_data, tmp_path / "m", arch="exported", device=device, quiet=True)
    for folder in (toy_model, tmp_path / "m"):
        on_gpu, on_cpu = zoo_core.load(folder, device), zoo_core.load(folder, "cpu")
        assert np.allclose(scores(on_gpu), scores(on_cpu), atol=5e-3)
        assert zoo_core.evaluate(on_gpu, toy_data) == {"accuracy": 1.0}


@pytest.mark.parametrize("name", ["titles", "chat"])
def test_no_lstm_weight_is_reordered_by_a_size_found_at_run_time(name):
    import onnx

    graph = onnx.load(zoo_core.load(name).folder / "score.onnx", load_external_data=False).graph
    varying = {each.name for each in graph.input}
    for node in graph.node:
        if not varying.isdisjoint(node.input):
            varying.update(node.output)
    weights = [each for node in graph.node if node.op_type == "LSTM" for each in node.input[1:4]]
    assert weights and varying.isdisjoint(weights)
