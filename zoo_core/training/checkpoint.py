"""All that a run needs to go on, in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import safetensors
import safetensors.torch
from torch import Tensor

from zoo_core.atomic import replacing
from zoo_core.errors import ZooError
from zoo_core.folder import FORMAT_VERSION, check_version

_PARTS = ("weights", "moments", "best")


@dataclass
class Position:
    """How far a run has come."""

    step: int = 0
    #: The share of the schedule that is done, from 0 to 1.
    progress: float = 0.0
    seconds: float = 0.0
    #: The sums of the training `Loss` since the last check.
    running: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    #: A record of each check, and the index of the best one.
    history: list[dict[str, float]] = field(default_factory=list)
    best: int | None = None


@dataclass(frozen=True)
class Checkpoint:
    #: The settings and a digest of the data, which a resumed run must share.
    identity: dict[str, Any]
    position: Position
    weights: dict[str, Tensor]
    moments: dict[str, Tensor]
    best: dict[str, Tensor]

    def write(self, path: Path) -> None:
        tensors = {f"{p}/{name}": each for p in _PARTS for name, each in getattr(self, p).items()}
        run = {
            "format_version": FORMAT_VERSION,
            "identity": self.identity,
            "position": asdict(self.position),
        }
        with replacing(path) as draft:
            draft.write_bytes(safetensors.torch.save(tensors, {"run": json.dumps(run)}))

    @classmethod
    def read(cls, path: Path, identity: dict[str, Any]) -> Self:
        parts: dict[str, dict[str, Tensor]] = {part: {} for part in _PARTS}
        try:
            with safetensors.safe_open(path, "pt") as file:
                run = json.loads(file.metadata()["run"])
                check_version(path, run["format_version"])
                for key in file.keys():  # noqa: SIM118 (it is no dict)
                    part, name = key.split("/", 1)
                    parts[part][name] = file.get_tensor(key).clone()
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ZooError(f"{path} is damaged ({error}). Delete it to start again.") from error
        changed = [key for key, value in run["identity"].items() if identity.get(key) != value]
        if changed:
            raise ZooError(
                f"{path} is from a run with other {', '.join(changed)}. Repeat that run's command "
                "with --resume, or use --overwrite instead to start again."
            )
        return cls(identity, Position(**run["position"]), **parts)
