"""The network as a run begins: random, or with weights from another model or from vectors."""

import torch

from zoo_core.errors import ZooError
from zoo_core.examples import Array
from zoo_core.folder import WEIGHTS_FILE, ModelConfig
from zoo_core.model import Model
from zoo_core.pipeline import Pipeline
from zoo_core.runtime.torch_runner import build_model
from zoo_core.task import AnyTask
from zoo_core.weights import read_weights


def starting_model(
    config: ModelConfig, task: AnyTask, base: Pipeline | None, vectors: Array | None, freeze: bool
) -> Model:
    model = build_model(config, task)
    shapes = _shapes(model)
    if base and shapes != _shapes(build_model(base.config, task)):
        raise ZooError("Fine-tuning cannot change the network's sizes. Leave those settings out.")
    inherited = read_weights(base.folder / WEIGHTS_FILE) if base else {}
    weights = task.first_weights(base.task if base else None, inherited)
    fitting = {k: torch.from_numpy(v) for k, v in weights.items() if v.shape == shapes.get(k)}
    model.load_state_dict(fitting, strict=False)
    if vectors is not None:
        _set_vectors(model, torch.from_numpy(vectors), freeze)
    return model


def _shapes(model: Model) -> dict[str, torch.Size]:
    return {name: each.shape for name, each in model.state_dict().items()}


def _set_vectors(model: Model, vectors: torch.Tensor, freeze: bool) -> None:
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding) and module.weight.shape == vectors.shape:
            known = vectors.any(1) | freeze  # a random vector that cannot learn is worse than zeros
            module.weight.requires_grad = not freeze
            module.weight.data[known] = vectors[known]
            return
    raise ZooError("This architecture has no word embedding for --vectors to fill.")
