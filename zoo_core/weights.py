"""Arrays on disk, as safetensors. Weights are saved in float16, and widened when read."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy

from zoo_core.examples import Array


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    # Through bytes, because `save_file` ignores the umask and hides a full disk's errno.
    path.write_bytes(
        safetensors.numpy.save({k: np.asarray(v, order="C") for k, v in arrays.items()})
    )


def read_arrays(path: Path) -> dict[str, Array]:
    return safetensors.numpy.load_file(path)


def write_weights(path: Path, weights: Mapping[str, Array]) -> None:
    write_arrays(path, {name: _narrowed(array) for name, array in weights.items()})


def read_weights(path: Path) -> dict[str, Array]:
    return {
        name: array.astype(np.float32) if array.dtype == np.float16 else array
        for name, array in read_arrays(path).items()
    }


def packed_keys(ordered: Array) -> dict[str, Array]:
    """Sorted 32-bit hashes in about two bytes each, as the high bits need only be counted."""
    return {"counts": smallest(np.bincount(ordered >> 16)), "low_bits": ordered.astype(np.uint16)}


def unpacked_keys(packed: Mapping[str, Array]) -> Array:
    counts, low_bits = packed["counts"], packed["low_bits"]
    if counts.sum() != len(low_bits):
        raise ValueError("a table's keys do not add up")
    return np.asarray(np.repeat(np.arange(len(counts), dtype=np.uint32) << 16, counts) | low_bits)


def smallest(counts: Array) -> Array:
    """In the narrowest type that holds them."""
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


def _narrowed(array: Array) -> Array:
    fits = array.dtype == np.float32 and np.abs(array).max(initial=0) <= np.finfo(np.float16).max
    return array.astype(np.float16) if fits else array
