"""The operations that make a convolutional network dynamic (Kalchbrenner et al. 2014).

States are (rows, length, channels), and each row's true length goes with them.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F


def inside(states: Tensor, lengths: Tensor) -> Tensor:
    """(rows, length, 1): whether each position is part of its row, and not padding."""
    return (torch.arange(states.shape[1], device=states.device) < lengths[:, None]).unsqueeze(-1)


def dynamic_k(tokens: Tensor, layer: int, layers: int, least: int) -> Tensor:
    """How many values layer `layer` of `layers` keeps: a share that falls with depth."""
    return ((tokens * (layers - layer) + layers - 1) // layers).clamp(min=least)


def k_max(states: Tensor, lengths: Tensor, k: Tensor, width: int) -> Tensor:
    """Each channel's `k` greatest values in their order, then zeros up to `width`.

    `k` has a value for each row, and none above `width`. Of equal values the earliest are kept.
    """
    states = F.pad(states, (0, 0, 0, torch.sym_max(width - states.shape[1], 0)))
    kept = torch.minimum(k, lengths)
    values = states.detach().masked_fill(~inside(states, lengths), -torch.inf).transpose(1, 2)
    # The places of the greatest values; those past a row's k go to the end, to be masked.
    surplus = torch.arange(width, device=states.device) >= kept[:, None, None]
    last = states.shape[1] - 1
    if torch.compiler.is_exporting():  # ONNX has no sort, but its TopK breaks ties by position
        places = values.topk(width).indices.masked_fill(surplus, last)
        places = places.topk(width, largest=False).values
    else:
        places = _sorted(_ranking(values, width).masked_fill_(surplus, last)).long()
    places = places.transpose(1, 2)
    return states.gather(1, places) * inside(places, kept)


def _ranking(values: Tensor, count: int) -> Tensor:
    """The first `count` indices of a stable descending sort, from a plain sort of integers.

    Each key has its value's bits in the high half and its position in the low half.
    """
    if values.element_size() == 2 and values.shape[-1] < 1 << 16:
        half, bits = 16, values.view(torch.int16).contiguous().int()
    else:
        half, bits = 32, values.float().view(torch.int32).contiguous().long()
    # Floats order as their bits do, except that negative ones go the other way.
    bits ^= (bits >> half).bitwise_and_((1 << half - 1) - 1)
    keys = bits.neg_().bitwise_left_shift_(half)
    keys |= torch.arange(values.shape[-1], dtype=keys.dtype, device=keys.device)
    return _sorted(keys)[..., :count] & ((1 << half) - 1)


def _sorted(keys: Tensor) -> Tensor:
    """NumPy's sort is vectorized, and some twenty times as fast as torch's on a CPU."""
    return torch.from_numpy(np.sort(keys.numpy())) if keys.is_cpu else keys.sort().values


def fold(states: Tensor, maps: int) -> Tensor:
    """Sum each pair of rows of every feature map. Channels go row by row, with `maps` in each."""
    rows = states.unflatten(-1, (-1, maps))
    rows = F.pad(rows, (0, 0, 0, rows.shape[-2] % 2))
    return (rows[..., 0::2, :] + rows[..., 1::2, :]).flatten(-2)
