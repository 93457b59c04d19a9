"""The torch runtime: for GPUs, and for models with no exported graph."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

import torch
from torch.nn.modules.module import register_module_parameter_registration_hook

from zoo_core import registry, settings
from zoo_core.errors import ZooError
from zoo_core.examples import Array
from zoo_core.folder import WEIGHTS_FILE, ModelConfig
from zoo_core.model import Model
from zoo_core.task import AnyTask
from zoo_core.weights import read_weights

MOST_PARAMETERS = 250_000_000


class TorchRunner:
    def __init__(self, model: Model, device: torch.device) -> None:
        self.model = model.to(device).eval()
        self.device = device

    @classmethod
    def load(cls, folder: Path, config: ModelConfig, task: AnyTask, device: str) -> Self:
        chosen = choose_device(device)
        weights = {k: torch.from_numpy(v) for k, v in read_weights(folder / WEIGHTS_FILE).items()}
        model = build_model(config, task)
        model.load_state_dict(weights)
        try:
            return cls(model, chosen)
        except RuntimeError as error:
            raise ZooError(f"Cannot use {chosen} ({error}). Try --device cpu.") from error

    def __call__(self, function: str, /, **inputs: Array) -> list[Array]:
        with torch.inference_mode():
            tensors = {
                name: torch.tensor(each, device=self.device) for name, each in inputs.items()
            }
            outputs = getattr(self.model, function)(**tensors)
            several = outputs if isinstance(outputs, tuple) else [outputs]
            return [output.cpu().numpy() for output in several]


def build_model(config: ModelConfig, task: AnyTask) -> Model:
    model_class = registry.architecture(config.task, config.architecture).model_class()
    arguments = settings.build(model_class.Config, config.settings), task.sizes()
    # Each size has a limit of its own, but it is their product that fills the memory.
    hook = register_module_parameter_registration_hook(_within(MOST_PARAMETERS))
    try:
        return model_class(arguments[0], **arguments[1])
    finally:
        hook.remove()


def _within(budget: int) -> Callable[[object, str, torch.Tensor | None], None]:
    """Sees each weight after it is reserved and before it is filled, which is what takes memory."""
    sizes: list[int] = []

    def count(module: object, name: str, weight: torch.Tensor | None) -> None:
        sizes.append(0 if weight is None else weight.numel())
        if sum(sizes) > budget:
            raise ZooError(f"These settings make over {budget:,} parameters. Choose smaller sizes.")

    return count


def choose_device(name: str) -> torch.device:
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    present = [kind for kind, count in counts.items() if count]
    device = torch.device(present[0] if name == "auto" else name)
    if (device.index or 0) >= counts[device.type]:
        raise ZooError(
            f"torch {torch.__version__} finds no device {name!r} on this machine. "
            f"Use --device {' or '.join(present)}."
        )
    return device
