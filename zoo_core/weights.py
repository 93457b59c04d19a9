"""Weights on disk: safetensors in float16, widened to float32 when read."""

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


def _narrowed(array: Array) -> Array:
    fits = array.dtype == np.float32 and np.abs(array).max(initial=0) <= np.finfo(np.float16).max
    return array.astype(np.float16) if fits else array
