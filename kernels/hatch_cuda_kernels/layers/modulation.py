"""StyleGAN's modulated convolution, as a scaling of the input and the output round one weight.

Giving each image a weight of its own is the same in exact arithmetic, but needs a grouped
convolution, which cuDNN runs more slowly.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from hatch_cuda_kernels.layers import _ops
from hatch_cuda_kernels.layers.reference import ALIGNMENT


def demodulate(
    x: Tensor,
    weight: Tensor,
    styles: Tensor,
    normalise: bool,
    shrink: float,
    channels_last: bool,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the weight and the two scales for `modulated`. See `reference.demodulate`."""
    wide = torch.promote_types(x.dtype, torch.float32)
    return _ops.demodulate(
        weight.to(wide), styles.to(wide), normalise, shrink, x.dtype, channels_last
    )


def scale_channels(x: Tensor, scale: Tensor | None, channels: int, channels_last: bool) -> Tensor:
    wide = None if scale is None else scale.to(torch.promote_types(x.dtype, torch.float32))
    return _ops.modulate(x, wide, None, channels, channels_last)[0]


def pad_channels(x: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """Give a channels-last convolution the input channels that the tensor cores need."""
    more = -x.shape[1] % ALIGNMENT
    return scale_channels(x, None, x.shape[1] + more, True), functional.pad(
        weight, [0] * 5 + [more]
    )


def modulated(
    x: Tensor,
    weight: Tensor,
    input_scale: Tensor,
    output_scale: Tensor | None,
    convolve: Callable[[Tensor, Tensor], Tensor],
    outputs: int,
    *,
    computes_channels_last: bool,
    returns_channels_last: bool,
) -> Tensor:
    """Return `output_scale * convolve(input_scale * x, weight)`, cropped to `outputs` channels.

    The weight is from `demodulate` or `reference.convolution_weight`.
    """
    y = convolve(scale_channels(x, input_scale, weight.shape[1], computes_channels_last), weight)
    return scale_channels(y, output_scale, outputs, returns_channels_last)
