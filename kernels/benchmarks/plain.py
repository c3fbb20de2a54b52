"""The resampling operators as sums of shifted slices, which `torch.compile` fuses.

The references use grouped convolutions, which compile to code that is many times slower.
"""

import itertools
import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Pair = tuple[int, int]


def _pair(value: Any) -> Pair:
    return (value, value) if isinstance(value, int) else tuple(value)


def _filter(x: Tensor, taps: Tensor, up: Pair, down: Pair, padding: list[int]) -> Tensor:
    """Correlate with a matrix of taps, one phase at a time. Pairs are (x, y)."""
    sizes, runs, phases, margins = [], [], [], []
    for axis in 0, 1:
        length, count = x.shape[-1 - axis], taps.shape[-1 - axis]
        u, d, (before, after) = up[axis], down[axis], padding[2 * axis : 2 * axis + 2]
        size = (length * u + before + after - count) // d + 1
        margin = abs(before) + abs(after) + count + u * d
        reads = [[(k, phase * d + k - before) for k in range(count)] for phase in range(u)]
        phases.append([[(k, margin + at // u) for k, at in read if at % u == 0] for read in reads])
        sizes.append(size)
        runs.append(math.ceil(size / u))
        margins += [margin, margin]
    padded = functional.pad(x, margins).float()

    def phase(rows: list[Pair], columns: list[Pair]) -> Tensor:
        total = padded.new_zeros(*x.shape[:2], runs[1], runs[0])
        for (i, top), (j, left) in itertools.product(rows, columns):
            shifted = padded[..., top :: down[1], left :: down[0]]
            total = total + taps[i, j] * shifted[..., : runs[1], : runs[0]]
        return total

    rows = [torch.stack([phase(r, c) for c in phases[0]], -1).flatten(-2) for r in phases[1]]
    return torch.stack(rows, -2).flatten(-3, -2)[..., : sizes[1], : sizes[0]].to(x.dtype)


def upfirdn2d(
    x: Tensor,
    f: Tensor,
    up: Any,
    down: Any,
    padding: Any,
    flip_filter: bool = False,
    gain: float = 1,
) -> Tensor:
    up, down = _pair(up), _pair(down)
    padding = [padding] * 4 if isinstance(padding, int) else list(padding)
    f = f if flip_filter else f.flip(list(range(f.ndim)))
    if f.ndim == 2:
        return _filter(x, gain * f, up, down, padding)
    x = _filter(x, f[None], (up[0], 1), (down[0], 1), [*padding[:2], 0, 0])
    return _filter(x, gain * f[:, None], (1, up[1]), (1, down[1]), [0, 0, *padding[2:]])


def filtered_lrelu(
    x: Tensor,
    fu: Tensor,
    fd: Tensor,
    b: Tensor,
    up: int,
    down: int,
    padding: list[int],
    gain: float,
    slope: float,
    clamp: float,
) -> Tensor:
    x = upfirdn2d(x + b[:, None, None], fu, up, 1, padding, gain=up**2)
    x = (gain * functional.leaky_relu(x, slope)).clamp(-clamp, clamp)
    return upfirdn2d(x, fd, 1, down, 0)
