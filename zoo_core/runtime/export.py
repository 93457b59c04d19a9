"""Exports a model's tensor functions as ONNX graphs that hold no weights."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from zoo_core.folder import WEIGHTS_FILE
from zoo_core.model import Input, Model
from zoo_core.runtime.onnx_runner import OnnxRunner
from zoo_core.runtime.quantize import in_eight_bits
from zoo_core.runtime.torch_runner import TorchRunner
from zoo_core.weights import read_weights

log = logging.getLogger(__name__)

_PREFIX = "model."


def export_graphs(model: Model, folder: Path) -> None:
    """Write a graph for each function beside the saved weights: all of them, or none."""
    signatures = model.signatures()
    paths = {name: folder / model.graph_file(name) for name in signatures}
    try:
        for name, signature in signatures.items():
            proto = _trace(model.eval(), name, signature)
            paths[name].write_bytes(proto.SerializeToString())
            _verify(model, name, paths[name], signature)
            if name in model.approximate:
                rounded = in_eight_bits(proto, read_weights(folder / WEIGHTS_FILE))
                paths[name].write_bytes(rounded.SerializeToString())
    except OSError:
        raise
    except Exception as error:
        for path in paths.values():
            path.unlink(missing_ok=True)
        cause = str(error).strip().partition("\n")[0]
        log.warning("The model could not be exported, so it will run on torch: %s", cause)


class _Function(torch.nn.Module):
    """Presents one method as `forward`, which is all that the exporter calls."""

    def __init__(self, model: Model, name: str) -> None:
        super().__init__()
        self.model = model
        self.name = name

    def forward(self, inputs: dict[str, torch.Tensor]) -> Any:
        return getattr(self.model, self.name)(**inputs)


def _trace(model: Model, name: str, signature: Mapping[str, Input]) -> onnx.ModelProto:
    dynamic_axes = {
        argument: {i: torch.export.Dim.DYNAMIC for i, n in enumerate(shape) if isinstance(n, str)}
        for argument, (_, shape) in signature.items()
    }
    # torch remembers how it ran the last LSTM, and would then fix the next one's length.
    for recurrent in (torch.ops.aten.lstm.input, torch.ops.aten.gru.input):
        getattr(recurrent, "_dispatch_cache", {}).clear()
    with _quietly():
        program = torch.onnx.export(
            _Function(model, name).eval(),
            kwargs={"inputs": _sample_inputs(signature, smallest=37)},
            input_names=list(signature),
            dynamic_shapes={"inputs": dynamic_axes},
            optimize=False,  # Optimizing would rename and merge the weights.
            verbose=False,
        )
    assert program is not None
    proto: onnx.ModelProto = program.model_proto
    _detach_weights(proto.graph, model.state_dict())
    _state_widths(proto.graph)
    # The metadata holds source paths, and a declared shape may be fixed where the real one is not.
    graph = proto.graph
    del graph.value_info[:]
    parts: list[Any] = [proto, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")
    return proto


def _detach_weights(graph: onnx.GraphProto, weights: Mapping[str, torch.Tensor]) -> None:
    """Leave each weight as a placeholder under its name in the state dict."""
    renamed = {_PREFIX + name: name for name in weights}
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    kept = [tensor for tensor in graph.initializer if tensor.name not in renamed]
    del graph.initializer[:]
    graph.initializer.extend(kept)
    # The runtime refuses to be handed a weight that no node reads, so an idle node reads each.
    for name in sorted(weights.keys() - {name for node in graph.node for name in node.input}):
        graph.node.append(onnx.helper.make_node("Shape", [name], [f"{name}.unused"]))
    for name, weight in weights.items():
        placeholder = graph.initializer.add(
            name=name,
            dims=weight.shape,
            data_type=onnx.helper.np_dtype_to_tensor_dtype(weight.numpy().dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        placeholder.external_data.add(key="location", value=WEIGHTS_FILE)


def _state_widths(graph: onnx.GraphProto) -> None:
    """Replace each look-up of a fixed last axis with its value.

    The exporter reorders an LSTM's gates by a size that it reads off the state. Unless that is a
    constant, the runtime copies and repacks every weight on every call.
    """
    axes = {each.name: each.type.tensor_type.shape.dim for each in graph.value_info}
    for node in graph.node:
        if node.op_type == "Shape" and (shape := axes.get(node.input[0])) and shape[-1].dim_value:
            span = {each.name: each.i for each in node.attribute}
            if span == {"start": len(shape) - 1, "end": len(shape)}:
                width = [shape[-1].dim_value]
                node.CopyFrom(onnx.helper.make_node("Constant", [], node.output, value_ints=width))


def _verify(model: Model, name: str, graph: Path, signature: Mapping[str, Input]) -> None:
    """Compare both runtimes at a size other than the traced one."""
    inputs = {key: each.numpy() for key, each in _sample_inputs(signature, smallest=5).items()}
    exported = OnnxRunner(graph.parent, [graph])(name, **inputs)
    original = TorchRunner(model, torch.device("cpu"))(name, **inputs)
    for got, expected in zip(exported, original, strict=True):
        if got.shape != expected.shape or not np.allclose(got, expected, rtol=1e-3, atol=1e-3):
            raise ValueError(f"the graph of {name} disagrees with torch")


def _sample_inputs(signature: Mapping[str, Input], smallest: int) -> dict[str, torch.Tensor]:
    """Ones, with a different size for each named axis so that none is taken for another."""
    axes = dict.fromkeys(n for each in signature.values() for n in each.shape if isinstance(n, str))
    sizes = {axis: smallest + 2 * position for position, axis in enumerate(axes)}
    return {
        name: torch.ones([sizes[n] if isinstance(n, str) else n for n in shape], dtype=dtype)
        for name, (dtype, shape) in signature.items()
    }


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter's warnings are about its own internals; `_verify` judges the result."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
