"""Keras's `pad_sequences`."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from zoo_core.examples import Array

Side = Literal["pre", "post"]


def pad_sequences(
    sequences: Iterable[Any],
    maxlen: int | None = None,
    dtype: DTypeLike = "int32",
    padding: Side = "pre",
    truncating: Side = "pre",
    value: Any = 0,
) -> Array:
    """Rows of equal length: `maxlen`, or by default that of the longest."""
    for name, side in (("padding", padding), ("truncating", truncating)):
        if side not in ("pre", "post"):
            raise ValueError(f"{name} must be 'pre' or 'post', not {side!r}.")
    rows = list(sequences)
    if not all(hasattr(row, "__len__") for row in rows):
        raise ValueError("sequences must be a list of lists, not a flat list.")
    width = max(map(len, rows), default=0) if maxlen is None else maxlen
    if np.dtype(dtype).kind in "US" and not np.dtype(dtype).itemsize:
        # Text of no stated size would be cut to the size of `value`.
        return pad_sequences(rows, width, object, padding, truncating, value).astype(dtype)
    item_shape = next((np.shape(row[0]) for row in rows if len(row)), ())
    matrix = np.full((len(rows), width, *item_shape), value, dtype)
    for target, row in zip(matrix, rows, strict=True):
        if count := min(len(row), width):
            kept = row[-count:] if truncating == "pre" else row[:count]
            target[slice(-count, None) if padding == "pre" else slice(count)] = kept
    return matrix
