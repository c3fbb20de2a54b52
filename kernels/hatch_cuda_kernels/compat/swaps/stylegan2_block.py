"""The residual block of stylegan2-pytorch's discriminator, with an autograd node for each layer."""

import math
from collections.abc import Callable
from typing import Any

from torch import Tensor, nn

from hatch_cuda_kernels.hooks import is_untouched
from hatch_cuda_kernels.layers.activated_convolution import (
    Blur,
    Layer,
    LeakyReLU,
    activated_convolution,
    is_count,
)
from hatch_cuda_kernels.resampling.arguments import padding_by_side

_HALF = math.sqrt(0.5)


def residual_block(model: Any) -> Callable[[Any, Tensor], Tensor]:
    """Return a `forward` for the ResBlock of the module `model`, which must not be patched yet."""
    original = model.ResBlock.forward
    blur, convolution = model.Blur.forward, model.EqualConv2d.forward
    relu = model.FusedLeakyReLU.forward

    def forward(self: Any, x: Tensor) -> Any:
        first, second, skip = self.conv1, self.conv2, self.skip
        is_stock = (
            _consists_of(first, convolution, relu)
            and _consists_of(second, blur, convolution, relu)
            and _consists_of(skip, blur, convolution)
        )
        if not is_stock:
            return original(self, x)
        (convolution1, relu1), (blur2, convolution2, relu2) = first, second
        skip_blur, projection = skip
        is_usual = (
            all(map(_is_usual, (convolution1, convolution2, projection)))
            and min(relu1.negative_slope, relu2.negative_slope) >= 0
            and (projection.weight.shape[2:], projection.padding) == ((1, 1), 0)
        )
        if not is_usual:
            return original(self, x)
        # The shortcut's 1 x 1 convolution skips pixels, so only the others are blurred.
        layer = Layer(_blur(skip_blur, projection.stride), projection.scale * _HALF, 1, 0, None)
        shortcut = activated_convolution(x, projection.weight, None, layer)
        y = _activated(x, None, convolution1, relu1)
        return shortcut.add(_activated(y, _blur(blur2, 1), convolution2, relu2), alpha=_HALF)

    return forward


def _consists_of(layer: Any, *forwards: Callable[..., Any]) -> bool:
    return (
        type(layer).forward is nn.Sequential.forward
        and tuple(type(part).forward for part in layer) == forwards
        and all(map(is_untouched, (layer, *layer)))
    )


def _is_usual(convolution: Any) -> bool:
    return (
        convolution.bias is None and is_count(convolution.stride) and is_count(convolution.padding)
    )


def _blur(module: Any, down: int) -> Blur:
    return Blur(module.kernel, down, padding_by_side(module.pad))


def _activated(x: Tensor, blur: Blur | None, convolution: Any, relu: Any) -> Tensor:
    activation = LeakyReLU(relu.negative_slope, relu.scale, None)
    layer = Layer(blur, convolution.scale, convolution.stride, convolution.padding, activation)
    return activated_convolution(x, convolution.weight, relu.bias, layer)
