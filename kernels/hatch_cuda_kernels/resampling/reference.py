"""The operators in plain PyTorch. 16-bit inputs are computed in fp32 and rounded once."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from hatch_cuda_kernels.resampling.arguments import filter_size, transposed_padding


def _require(condition: bool, message: str) -> None:
    """Fail as the kernels do."""
    if not condition:
        raise RuntimeError(message)


def _widen(x: Tensor) -> Tensor:
    _require(x.ndim == 4, f"x must have 4 dimensions, but it has {x.ndim}")
    _require(x.is_floating_point(), f"dtype {x.dtype} is not supported; use a floating-point one")
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _correlate(x: Tensor, taps: Tensor, stride: tuple[int, int]) -> Tensor:
    batch, channels = x.shape[:2]
    if channels == 0:  # A convolution needs a channel, but no batch.
        y = _correlate(x.reshape(0, 1, *x.shape[2:]), taps, stride)
        return y.reshape(batch, 0, *y.shape[2:])
    with torch.autocast(x.device.type if x.device.type != "meta" else "cpu", enabled=False):
        weight = taps.expand(channels, 1, -1, -1)
        return functional.conv2d(x, weight, stride=stride, groups=channels)


def upfirdn2d(
    x: Tensor,
    f: Tensor | None,
    up: Sequence[int],
    down: Sequence[int],
    padding: Sequence[int],
    flip_filter: bool,
    gain: float,
) -> Tensor:
    """Insert zeros, pad or crop, convolve, and keep every `down`th result. Pairs are (x, y)."""
    z = _widen(x)
    batch, channels, height, width = x.shape
    _require(min(*up, *down) >= 1, "up and down must be at least 1")
    _require(f is None or f.is_floating_point(), "the filter must be floating-point")
    for axis, taps in enumerate(filter_size(f)):
        padded = x.shape[3 - axis] * up[axis] + padding[2 * axis] + padding[2 * axis + 1]
        if padded < taps:
            raise RuntimeError(
                f"the {('width', 'height')[axis]} after upsampling and padding is {padded}, "
                f"less than the filter's {taps} taps; add padding"
            )

    z = z.reshape(batch, channels, height, 1, width, 1)
    z = functional.pad(z, [0, up[0] - 1, 0, 0, 0, up[1] - 1])
    z = z.reshape(batch, channels, height * up[1], width * up[0])
    # One side may crop more than there is before the other is padded.
    z = functional.pad(z, [max(pad, 0) for pad in padding])
    z = functional.pad(z, [min(pad, 0) for pad in padding])

    f = z.new_ones(1, 1) if f is None else f.to(z.dtype)
    if not flip_filter:
        f = f.flip(list(range(f.ndim)))
    if f.ndim == 1:
        z = _correlate(z, f[None, :], (1, down[0]))
        z = _correlate(z, gain * f[:, None], (down[1], 1))
    else:
        z = _correlate(z, gain * f, (down[1], down[0]))

    channels_last = channels > 1 and x.stride(1) == 1 and not x.is_contiguous()
    layout = torch.channels_last if channels_last else torch.contiguous_format
    return z.to(x.dtype).contiguous(memory_format=layout)


def _fine_grid(
    x: Tensor,
    fu: Tensor | None,
    b: Tensor | None,
    up: int,
    padding: Sequence[int],
    flip_filter: bool,
) -> Tensor:
    z = _widen(x)
    if b is not None:
        _require(b.dtype == x.dtype, f"b must be {x.dtype}, not {b.dtype}")
        if b.shape != x.shape[1:2]:
            raise RuntimeError(f"b must have shape [{x.shape[1]}], not {list(b.shape)}")
        z = z + b[:, None, None]
    return upfirdn2d(z, fu, [up, up], [1, 1], padding, flip_filter, up * up)


def _check_activation(gain: float, slope: float, clamp: float | None) -> None:
    _require(gain > 0, "gain must be positive")
    _require(slope >= 0, "slope must not be negative")
    _require(clamp is None or clamp >= 0, "clamp must be None or at least 0")


def activation_derivative(t: Tensor, gain: float, slope: float, clamp: float | None) -> Tensor:
    """Return the derivative of clip(gain * lrelu(t)), which is constant between its jumps."""
    t = t.detach()
    m = torch.full_like(t, gain * slope).masked_fill(t > 0, gain)
    return m if clamp is None else m.masked_fill((m * t).abs() > clamp, 0)


def filtered_lrelu(
    x: Tensor,
    fu: Tensor | None,
    fd: Tensor | None,
    b: Tensor | None,
    up: int,
    down: int,
    padding: Sequence[int],
    gain: float,
    slope: float,
    clamp: float | None,
    flip_filter: bool,
) -> Tensor:
    """Add the bias, upsample, apply a leaky ReLU with gain and clamp, and downsample."""
    _check_activation(gain, slope, clamp)
    a = gain * functional.leaky_relu(_fine_grid(x, fu, b, up, padding, flip_filter), slope)
    if clamp is not None:
        a = a.clamp(-clamp, clamp)
    y = upfirdn2d(a, fd, [1, 1], [down, down], [0, 0, 0, 0], flip_filter, 1)
    return y.to(x.dtype).contiguous()


def filtered_lrelu_backward(
    grad: Tensor,
    x: Tensor,
    fu: Tensor | None,
    fd: Tensor | None,
    b: Tensor | None,
    up: int,
    down: int,
    padding: Sequence[int],
    gain: float,
    slope: float,
    clamp: float | None,
    flip_filter: bool,
) -> tuple[Tensor, Tensor]:
    """Return the gradients of x and b, given that of `filtered_lrelu`'s result."""
    _check_activation(gain, slope, clamp)
    t = _fine_grid(x, fu, b, up, padding, flip_filter)
    same, ups, downs = [1, 1], [up, up], [down, down]
    pads = transposed_padding(t.shape, grad.shape, fd, same, downs, [0, 0, 0, 0])
    z = upfirdn2d(_widen(grad), fd, downs, same, pads, not flip_filter, 1)
    z = z * activation_derivative(t, gain, slope, clamp)
    pads = transposed_padding(x.shape, t.shape, fu, ups, same, padding)
    z = upfirdn2d(z, fu, same, ups, pads, not flip_filter, up * up)
    return z.to(x.dtype).contiguous(), z.sum([0, 2, 3]).to(x.dtype)
