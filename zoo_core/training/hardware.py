"""Gets the most out of the device at hand."""

import ctypes
import os
import platform
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from zoo_core.errors import ZooError
from zoo_core.examples import Batch

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def uses_bfloat16(precision: str, device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32, so only real instructions count."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        flags = torch.cpu.get_capabilities()
        native = device.type == "cpu" and bool(flags.get("avx512_bf16") or flags.get("amx_bf16"))
    if precision == "bfloat16" and not native:
        raise ZooError(f"This {device.type} has no bfloat16 instructions. Set precision=auto.")
    return native and precision != "float32"


def keep_freed_memory() -> None:
    """Stop glibc from returning each step's tensors to the kernel and faulting them in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 27)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 29)


@contextmanager
def repeatable(device: torch.device) -> Iterator[None]:
    """Use kernels that add in a fixed order, and leave the caller's random state as it was."""
    was_on = torch.are_deterministic_algorithms_enabled()
    if device.type == "cuda" and not was_on:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            yield
    finally:
        if device.type == "cuda" and not was_on:
            torch.use_deterministic_algorithms(False)


def on_device(batches: Iterable[Batch], device: torch.device) -> Iterator[dict[str, Tensor]]:
    """Batches as tensors. On CUDA each is copied on its own stream while the last one computes."""
    tensors = ({name: torch.from_numpy(each) for name, each in b.items()} for b in batches)
    if device.type != "cuda":
        yield from ({name: each.to(device) for name, each in b.items()} for b in tensors)
        return
    copying, computing = torch.cuda.Stream(device), torch.cuda.current_stream(device)
    for batch in tensors:
        with torch.cuda.stream(copying):
            moved = {
                k: each.pin_memory().to(device, non_blocking=True) for k, each in batch.items()
            }
        computing.wait_stream(copying)
        for each in moved.values():
            each.record_stream(computing)
        yield moved
