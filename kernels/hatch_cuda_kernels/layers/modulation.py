"""StyleGAN's modulated convolution, as a scaling of the input and the output round one weight.

Giving each image a weight of its own is the same in exact arithmetic, but needs a grouped
convolution, which cuDNN runs more slowly.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from hatch_cuda_kernels.layers import _ops

EPSILON = 1e-8
# cuDNN's tensor core kernels take 16-bit channels in eights.
_ALIGNMENT = 8


def demodulation(weight: Tensor, styles: Tensor) -> Tensor:
    """Return the factors [N, O] that give each output channel the variance of the input."""
    with torch.autocast(weight.device.type, enabled=False):
        energies = styles.to(weight.dtype).square() @ weight.square().sum([2, 3]).T
    return (energies + EPSILON).rsqrt()


def scale_channels(x: Tensor, scale: Tensor | None, channels: int, channels_last: bool) -> Tensor:
    wide = None if scale is None else scale.to(torch.promote_types(x.dtype, torch.float32))
    return _ops.modulate(x, wide, None, channels, channels_last)[0]


def pad_channels(x: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """Give a channels-last convolution the input channels that the tensor cores need."""
    more = -x.shape[1] % _ALIGNMENT
    return scale_channels(x, None, x.shape[1] + more, True), functional.pad(
        weight, [0] * 5 + [more]
    )


def modulated(
    x: Tensor,
    weight: Tensor,
    input_scale: Tensor,
    output_scale: Tensor | None,
    convolve: Callable[[Tensor, Tensor], Tensor],
    *,
    computes_channels_last: bool,
    returns_channels_last: bool,
) -> Tensor:
    """Return `output_scale * convolve(input_scale * x, weight)`, for a weight [O, I, h, w]."""
    outputs, inputs = weight.shape[:2]
    weight = weight.to(x.dtype)
    if computes_channels_last:
        if outputs % _ALIGNMENT or inputs % _ALIGNMENT:
            weight = functional.pad(
                weight, [0, 0, 0, 0, 0, -inputs % _ALIGNMENT, 0, -outputs % _ALIGNMENT]
            )
        weight = weight.contiguous(memory_format=torch.channels_last)
    y = convolve(scale_channels(x, input_scale, weight.shape[1], computes_channels_last), weight)
    return scale_channels(y, output_scale, outputs, returns_channels_last)
