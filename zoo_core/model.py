"""The Model interface. Importing this module imports torch."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor

from zoo_core.folder import APPROXIMATE_SUFFIX, GRAPH_SUFFIX
from zoo_core.settings import NoSettings


class Loss(NamedTuple):
    """Sums over a batch, not means, so that batches and processes of any size add up exactly."""

    total: Tensor
    predictions: Tensor
    correct: Tensor


class Input(NamedTuple):
    """One argument of a tensor function. An axis with a name may have any size."""

    dtype: torch.dtype
    shape: tuple[int | str, ...]


class Model(torch.nn.Module, ABC):
    """A network. It knows tensors only, and is built as `Model(config, **task.sizes())`."""

    Config: ClassVar[type[Any]] = NoSettings
    #: The exported functions whose linear layers run in 8 bits: a fit for one that reads every
    #: weight for a handful of rows, and whose scores need not be exact, as in a decoding step.
    approximate: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        """The loss on a batch of the task's examples."""

    def signatures(self) -> Mapping[str, Mapping[str, Input]]:
        """The methods to export, each with its arguments. With none, the model runs on torch."""
        return {}

    def graph_file(self, function: str) -> str:
        return function + (APPROXIMATE_SUFFIX if function in self.approximate else GRAPH_SUFFIX)
