"""The processes that train together under `torchrun`. A lone process is a cluster of one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import torch
import torch.distributed as distributed
from torch import Tensor

from zoo_core.errors import ZooError
from zoo_core.runtime.torch_runner import choose_device

T = TypeVar("T")


@dataclass(frozen=True)
class Cluster:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_writer(self) -> bool:
        return self.rank == 0

    def sum(self, tensor: Tensor) -> Tensor:
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor

    def greatest(self, *values: float) -> list[float]:
        """Agree on readings that differ between processes, such as the clock. Never uses a GPU."""
        if self.size == 1:
            return list(values)
        tensor = torch.tensor(values, dtype=torch.float64)
        distributed.all_reduce(tensor, distributed.ReduceOp.MAX)
        return tensor.tolist()

    def on_writer(self, work: Callable[[], T]) -> T:
        """Do `work` in the writer while the others wait. All get its result, or its error."""
        if self.size == 1:
            return work()
        outcome: list[Any] = [None, None]
        if self.is_writer:
            try:
                outcome[0] = work()
            except (ZooError, OSError) as error:
                outcome[1] = error
        distributed.broadcast_object_list(outcome, device=torch.device("cpu"))
        if outcome[1]:
            raise outcome[1]
        return cast(T, outcome[0])

    def parallel(self, module: torch.nn.Module) -> torch.nn.Module:
        return module if self.size == 1 else torch.nn.parallel.DistributedDataParallel(module)


@contextmanager
def joined(device_name: str) -> Iterator[Cluster]:
    is_alone = int(os.environ.get("WORLD_SIZE", "1")) == 1
    device = choose_device(device_name)
    if not is_alone:  # each process takes its own GPU, and MPS has no collectives
        local = f"cuda:{os.environ['LOCAL_RANK']}" if device.type == "cuda" else "cpu"
        device = choose_device(local)
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)
    if is_alone:
        yield Cluster(device)
        return
    distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        yield Cluster(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
