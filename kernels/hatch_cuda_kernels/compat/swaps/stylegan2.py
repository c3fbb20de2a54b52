"""stylegan2-pytorch, and the convolution that it shares with StyleGAN3.

Results are contiguous, as the originals' are, except within the known generator and discriminator.
There they are channels-last, which saves cuDNN its transpositions, unless a hook could see that.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hatch_cuda_kernels import activation, resampling
from hatch_cuda_kernels.compat.swaps.stylegan2_block import residual_block
from hatch_cuda_kernels.hooks import has_hooks
from hatch_cuda_kernels.layers.convolution import Pair, convolve, is_transformed
from hatch_cuda_kernels.layers.modulation import demodulate, modulated, pad_channels
from hatch_cuda_kernels.layers.reference import convolution_weight, is_channels_last
from hatch_cuda_kernels.resampling.arguments import IntOrInts, padding_by_side

# The discriminator views planes of this size as a matrix, so they must be contiguous.
_LAST_PLANE = 4
COLOURS = 3


class _Layout(threading.local):
    is_channels_last = False


_layout = _Layout()


def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = 1,
    padding: Any = 0,
    dilation: Pair = 1,
    groups: int = 1,
) -> Tensor:
    if input.ndim != 4 or isinstance(padding, str):
        return functional.conv2d(input, weight, bias, stride, padding, dilation, groups)
    if (
        input.element_size() == 2
        and input.shape[1] == COLOURS
        and groups == 1
        and is_channels_last(input)
    ):
        input, weight = pad_channels(input, weight)
    if not _layout.is_channels_last:
        return convolve(input, weight, bias, stride, padding, dilation, groups)
    y = convolve(
        _channels_last(input), _channels_last(weight), bias, stride, padding, dilation, groups
    )
    return _contiguous_if_last(y)


def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = 1,
    padding: Pair = 0,
    output_padding: Pair = 0,
    groups: int = 1,
    dilation: Pair = 1,
) -> Tensor:
    if input.ndim != 4:
        return functional.conv_transpose2d(
            input, weight, bias, stride, padding, output_padding, groups, dilation
        )
    return convolve(
        input,
        weight,
        bias,
        stride,
        padding,
        dilation,
        groups,
        transposed=True,
        output_padding=output_padding,
    )


def fused_leaky_relu(
    input: Tensor, bias: Tensor | None = None, negative_slope: float = 0.2, scale: float = 2**0.5
) -> Tensor:
    if not _layout.is_channels_last:
        return activation.fused_leaky_relu(input, bias, negative_slope, scale)
    return activation.bias_act(input, bias, 1, "lrelu", negative_slope, scale)


def upfirdn2d(
    input: Tensor, kernel: Tensor, up: IntOrInts = 1, down: IntOrInts = 1, pad: IntOrInts = (0, 0)
) -> Tensor:
    if not _layout.is_channels_last:
        return resampling.upfirdn2d_stylegan2(input, kernel, up, down, pad)
    return resampling.upfirdn2d(input, kernel, up, down, padding_by_side(pad))


def swap_convolution(module: Any) -> None:
    module.conv2d, module.conv_transpose2d = conv2d, conv_transpose2d


def swap_activation(module: Any) -> None:
    module.fused_leaky_relu = fused_leaky_relu


def swap_upfirdn2d(module: Any) -> None:
    module.upfirdn2d = upfirdn2d


def swap_networks(module: Any) -> str | None:
    used = module.upfirdn2d, module.fused_leaky_relu, module.conv2d_gradfix.conv2d
    if used != (upfirdn2d, fused_leaky_relu, conv2d):
        return "it imports other operators than those that were swapped"
    for layer, ours in (
        (module.ModulatedConv2d, _modulated_convolution),
        (module.ResBlock, _with_layouts(residual_block(module))),
    ):
        layer.forward = _within_network(ours, layer.forward)
    for network in module.Generator, module.Discriminator:
        network.forward = _in_channels_last(network.forward)
    return None


def _channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last)


def _contiguous_if_last(y: Tensor) -> Tensor:
    return y.contiguous() if y.shape[-1] <= _LAST_PLANE else y


def _is_plain(network: nn.Module) -> bool:
    """Whether our layers compute what the network's own do, and nothing can look between them."""
    weight = next(network.parameters(), None)
    if weight is None:  # a replica of DataParallel
        return False
    # In 16 bits, a convolution could overflow before it is demodulated.
    if (
        weight.element_size() < 4
        or torch.is_autocast_enabled(weight.device.type)
        or is_transformed()
    ):
        return False
    return not any(has_hooks(part) for part in network.modules() if part is not network)


def _in_channels_last(forward: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(forward)
    def wrapper(self: nn.Module, *args: Any, **kwargs: Any) -> Any:
        before, _layout.is_channels_last = _layout.is_channels_last, _is_plain(self)
        try:
            kwargs = {name: _keep_layout(value) for name, value in kwargs.items()}
            return forward(self, *map(_keep_layout, args), **kwargs)
        finally:
            _layout.is_channels_last = before

    return wrapper


def _keep_layout(value: Any) -> Any:
    """Give contiguous images a contiguous gradient, which a penalty may `view`."""
    if (
        isinstance(value, Tensor)
        and value.requires_grad
        and value.ndim == 4
        and value.is_contiguous()
    ):
        return value.view(-1).view(value.shape)
    return value


def _within_network(
    ours: Callable[..., Tensor], theirs: Callable[..., Tensor]
) -> Callable[..., Tensor]:
    @functools.wraps(theirs)
    def forward(*args: Any, **kwargs: Any) -> Tensor:
        return (ours if _layout.is_channels_last else theirs)(*args, **kwargs)

    return forward


def _modulated_convolution(self: Any, input: Tensor, style: Tensor) -> Tensor:
    weight, output_scale = self.scale * self.weight.squeeze(0), None
    styles = self.modulation(style).view(input.shape[0], -1)
    if self.demodulate:
        weight, styles, output_scale = demodulate(input, weight, styles, False, 1, True)
    else:
        weight = convolution_weight(weight, input.dtype, True)

    def apply(x: Tensor, weight: Tensor) -> Any:
        if self.upsample:
            return self.blur(convolve(x, weight.transpose(0, 1), stride=2, transposed=True))
        if self.downsample:
            return convolve(self.blur(x), weight, stride=2)
        return convolve(x, weight, padding=self.padding)

    return modulated(
        input,
        weight,
        styles,
        output_scale,
        apply,
        self.out_channel,
        computes_channels_last=True,
        returns_channels_last=self.out_channel > COLOURS,
    )


def _with_layouts(block: Callable[[Any, Tensor], Tensor]) -> Callable[..., Tensor]:
    return lambda self, input: _contiguous_if_last(block(self, _channels_last(input)))
