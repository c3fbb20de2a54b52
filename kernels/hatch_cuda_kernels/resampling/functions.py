"""The public functions, with the names and arguments that StyleGAN's code uses."""

import math
from typing import Any, Literal

import torch
from torch import Tensor

from hatch_cuda_kernels.resampling import _ops, reference
from hatch_cuda_kernels.resampling.arguments import (
    IntOrInts,
    centred_padding,
    factors,
    filter_size,
    padding_by_axis,
    padding_by_side,
)

Impl = Literal["cuda", "ref"]


def _takes_reference(impl: Impl, *filters: Tensor | None) -> bool:
    """Tell whether the call goes to the reference, which alone differentiates filters."""
    if impl not in ("cuda", "ref"):
        raise ValueError(f"impl must be 'cuda' or 'ref', not {impl!r}")
    learned = any(f is not None and f.requires_grad for f in filters)
    return impl == "ref" or (learned and torch.is_grad_enabled())


def setup_filter(
    f: Any,
    device: torch.device | str = "cpu",
    normalize: bool = True,
    flip_filter: bool = False,
    gain: float = 1,
    separable: bool | None = None,
) -> Tensor:
    """Return an fp32 filter made from a scalar, a vector, a matrix or None (the identity).

    A vector stays one if `separable`, which by default it is from 8 taps on; otherwise it becomes
    its outer product with itself. `normalize` scales the taps to sum to 1, before `gain`.
    """
    taps: Tensor = torch.atleast_1d(torch.as_tensor(1 if f is None else f, dtype=torch.float32))
    filter_size(taps)
    if separable is None:
        separable = taps.ndim == 1 and taps.numel() >= 8
    if separable and taps.ndim == 2:
        raise ValueError("a separable filter must be given as a vector, but f is a matrix")
    if taps.ndim == 1 and not separable:
        taps = torch.outer(taps, taps)
    if normalize:
        taps = taps / taps.sum()
    if flip_filter:
        taps = taps.flip(list(range(taps.ndim)))
    return (taps * (math.sqrt(gain) if separable else gain)).to(device)


def upfirdn2d(
    x: Tensor,
    f: Tensor | None,
    up: IntOrInts = 1,
    down: IntOrInts = 1,
    padding: IntOrInts = 0,
    flip_filter: bool = False,
    gain: float = 1,
    impl: Impl = "cuda",
) -> Tensor:
    """Upsample each plane of x [N, C, H, W] with zeros, pad it, convolve it, and downsample it.

    `f` is a matrix, a vector that is applied along both axes, or None. `up` and `down` are an int
    or (x, y). `padding` is an int, (x, y) or (x0, x1, y0, y1), counted after upsampling; negative
    values crop. The result is channels-last if x is.
    """
    function = reference.upfirdn2d if _takes_reference(impl, f) else _ops.upfirdn2d
    ups, downs = factors(up, "up"), factors(down, "down")
    return function(x, f, ups, downs, padding_by_axis(padding), bool(flip_filter), float(gain))


def filter2d(
    x: Tensor,
    f: Tensor | None,
    padding: IntOrInts = 0,
    flip_filter: bool = False,
    gain: float = 1,
    impl: Impl = "cuda",
) -> Tensor:
    """Filter x and keep its size, apart from `padding`."""
    return upfirdn2d(
        x, f, 1, 1, centred_padding(padding, f, [(0, -1)] * 2), flip_filter, gain, impl
    )


def upsample2d(
    x: Tensor,
    f: Tensor | None,
    up: IntOrInts = 2,
    padding: IntOrInts = 0,
    flip_filter: bool = False,
    gain: float = 1,
    impl: Impl = "cuda",
) -> Tensor:
    """Make x `up` times as large, apart from `padding`, and keep its mean."""
    ups = factors(up, "up")
    pads = centred_padding(padding, f, [(u - 1, -u) for u in ups])
    return upfirdn2d(x, f, ups, 1, pads, flip_filter, gain * ups[0] * ups[1], impl)


def downsample2d(
    x: Tensor,
    f: Tensor | None,
    down: IntOrInts = 2,
    padding: IntOrInts = 0,
    flip_filter: bool = False,
    gain: float = 1,
    impl: Impl = "cuda",
) -> Tensor:
    """Make x, after `padding`, `down` times as small."""
    downs = factors(down, "down")
    pads = centred_padding(padding, f, [(1 - d, -d) for d in downs])
    return upfirdn2d(x, f, 1, downs, pads, flip_filter, gain, impl)


def upfirdn2d_stylegan2(
    input: Tensor,
    kernel: Tensor,
    up: IntOrInts = 1,
    down: IntOrInts = 1,
    pad: IntOrInts = (0, 0),
) -> Tensor:
    """stylegan2-pytorch's `upfirdn2d`: `kernel` is a matrix, and the result is contiguous.

    A pair in `pad` means (before, after) on both axes.
    """
    if kernel.ndim != 2:
        raise ValueError(f"kernel must be a matrix, but its shape is {list(kernel.shape)}")
    return upfirdn2d(input, kernel, up, down, padding_by_side(pad)).contiguous()


def filtered_lrelu(
    x: Tensor,
    fu: Tensor | None = None,
    fd: Tensor | None = None,
    b: Tensor | None = None,
    up: int = 1,
    down: int = 1,
    padding: IntOrInts = 0,
    gain: float = math.sqrt(2),
    slope: float = 0.2,
    clamp: float | None = None,
    flip_filter: bool = False,
    impl: Impl = "cuda",
) -> Tensor:
    """Add b [C] to x [N, C, H, W], upsample by `fu`, apply a leaky ReLU, and downsample by `fd`.

    The activation is clip(gain * lrelu(t, slope), -clamp, clamp). Filters and `padding` are as in
    `upfirdn2d`. The result is contiguous.
    """
    function = reference.filtered_lrelu if _takes_reference(impl, fu, fd) else _ops.filtered_lrelu
    activation = float(gain), float(slope), None if clamp is None else float(clamp)
    return function(
        x, fu, fd, b, up, down, padding_by_axis(padding), *activation, bool(flip_filter)
    )
