"""Runs a model's tensor functions: with ONNX Runtime on a CPU, and with torch on a GPU."""

import os
import shutil
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Protocol

from zoo_core.errors import ZooError, require_extra, unknown
from zoo_core.examples import Array
from zoo_core.folder import APPROXIMATE_SUFFIX, GRAPH_SUFFIX, ModelConfig

if TYPE_CHECKING:
    from zoo_core.task import AnyTask

# ONNX Runtime reports home unless this is set before its import. It is set here because every
# module that imports the runtime, or the exporter that may, lies in this package.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

DEVICES = ("auto", "cpu", "cuda", "mps")
#: About what it costs to import torch and start CUDA.
GPU_START_SECONDS = 3.0


class Runner(Protocol):
    def __call__(self, function: str, /, **inputs: Array) -> list[Array]:
        """Call one of the model's tensor functions, and return its outputs in order."""


def open_runner(folder: Path, config: ModelConfig, task: "AnyTask", device: str) -> Runner:
    check_device_name(device)

    def on_torch(purpose: str) -> Runner:
        require_extra("train", purpose)
        from zoo_core.runtime.torch_runner import TorchRunner

        return TorchRunner.load(folder, config, task, device)

    graphs = [folder / name for name in config.files if name.endswith(GRAPH_SUFFIX)]
    if device not in ("auto", "cpu"):
        return on_torch(f"Running on {device}")
    if not graphs or not all(graph.exists() for graph in graphs):
        return on_torch("A model with no exported graph")

    from zoo_core.runtime.onnx_runner import OnnxRunner

    on_cpu = OnnxRunner(folder, graphs)
    # torch does not round as an 8-bit graph does, so a move would change what a seed gives.
    may_move = not any(graph.name.endswith(APPROXIMATE_SUFFIX) for graph in graphs)
    if device == "auto" and may_move and shutil.which("nvidia-smi") and find_spec("torch"):
        return GpuWhenBusy(on_cpu, lambda: _cuda_runner(folder, config, task))
    return on_cpu


def check_device_name(device: str) -> None:
    kind, _, index = device.partition(":")
    if device not in DEVICES and not (kind == "cuda" and index.isdecimal() and len(index) < 3):
        raise unknown("device", device, DEVICES)


class GpuWhenBusy:
    """Starts on the CPU, and moves to the GPU once the work has cost as much as the move would."""

    def __init__(self, on_cpu: Runner, start_gpu: Callable[[], Runner | None]) -> None:
        self._runner = on_cpu
        self._start_gpu: Callable[[], Runner | None] | None = start_gpu
        self._busy_seconds = 0.0

    def __call__(self, function: str, /, **inputs: Array) -> list[Array]:
        if self._busy_seconds > GPU_START_SECONDS and (start_gpu := self._start_gpu):
            self._start_gpu = None
            self._runner = start_gpu() or self._runner
        started = perf_counter()
        outputs = self._runner(function, **inputs)
        self._busy_seconds += perf_counter() - started
        return outputs


def _cuda_runner(folder: Path, config: ModelConfig, task: "AnyTask") -> Runner | None:
    from zoo_core.runtime.torch_runner import TorchRunner

    try:
        return TorchRunner.load(folder, config, task, "cuda")
    except ZooError:  # the GPU is absent, full or busy, and the CPU is doing fine
        return None
