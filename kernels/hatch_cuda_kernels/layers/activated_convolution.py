"""A layer of StyleGAN's discriminators as one node of the autograd graph.

The layer is a blur, a convolution with a scaled weight, and a leaky ReLU. As separate nodes, these
take the host longer than the GPU. The backward pass is made of differentiable calls, so every order
of gradient follows.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from hatch_cuda_kernels.activation import _ops as activation
from hatch_cuda_kernels.activation.functional import gains_by_marks
from hatch_cuda_kernels.activation.reference import is_channels_last
from hatch_cuda_kernels.layers.convolution import (
    Geometry,
    input_gradient,
    is_wanted,
    weight_gradient,
)
from hatch_cuda_kernels.resampling import _ops as resampling
from hatch_cuda_kernels.resampling.arguments import transposed_padding
from hatch_cuda_kernels.resampling.functions import upfirdn2d


class Blur(NamedTuple):
    taps: Tensor
    down: int
    padding: list[int]
    """[x0, x1, y0, y1]"""


class LeakyReLU(NamedTuple):
    slope: float
    """At least 0."""
    gain: float
    clamp: float | None


class Layer(NamedTuple):
    blur: Blur | None
    weight_gain: float
    stride: int
    padding: int
    activation: LeakyReLU | None
    """A layer without one has no bias."""


def is_count(value: object) -> bool:
    """Whether a module's stride or padding has the one form that a `Layer` takes."""
    return type(value) is int and value >= 0


def activated_convolution(x: Tensor, weight: Tensor, bias: Tensor | None, layer: Layer) -> Tensor:
    """The parameters are cast to x's dtype. Not for autocast, tracing or `torch.func`."""
    if layer.blur and layer.blur.taps.requires_grad:
        x = upfirdn2d(x, layer.blur.taps, 1, layer.blur.down, layer.blur.padding)
        layer = layer._replace(blur=None)
    y: Tensor = _ActivatedConvolution.apply(x, weight, bias, layer)[0]  # type: ignore[no-untyped-call]
    return y


class _ActivatedConvolution(torch.autograd.Function):
    """What the backward pass keeps is among the results, so that a second derivative reaches the
    arguments through it. No parameter is kept, so an optimiser may step before that pass."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None, layer: Layer) -> Any:
        blur, relu = layer.blur, layer.activation
        ctx.layer, ctx.x_shape, ctx.weight_dtype = layer, x.shape, weight.dtype
        ctx.geometry = Geometry([layer.stride] * 2, [layer.padding] * 2, [1, 1], False, [0, 0], 1)
        if blur:
            x = resampling.upfirdn2d(x, blur.taps, [1, 1], [blur.down] * 2, blur.padding, False, 1)
        layout = torch.channels_last if is_channels_last(x) else torch.contiguous_format
        scaled = (weight * layer.weight_gain).to(x.dtype, memory_format=layout)
        y = torch.convolution(x, scaled, None, *ctx.geometry)
        marks = link = None
        if relu:
            bias = None if bias is None else bias.to(x.dtype)
            if any(ctx.needs_input_grad) and gains_by_marks(y, "lrelu", relu.slope):
                y, marks, link = activation.bias_act_marked(y, bias, 1, "lrelu", *relu)
            else:
                y = activation.bias_act(y, bias, 1, "lrelu", *relu)
        ctx.blurred_shape, ctx.y_shape, ctx.y_is_last = x.shape, y.shape, is_channels_last(y)
        kept_x = x if ctx.needs_input_grad[1] else None
        kept_y = y if relu and marks is None else None
        ctx.save_for_backward(kept_x, scaled, kept_y, marks, link)
        ctx.set_materialize_grads(False)
        if not ctx.needs_input_grad[1]:
            ctx.mark_non_differentiable(scaled)
        return y, link, scaled, kept_x if blur else None

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        grad, _, of_scaled, of_blurred = grads
        x, scaled, y, marks, link = ctx.saved_tensors
        layer: Layer = ctx.layer
        if grad is None:
            grad = scaled.new_zeros(ctx.y_shape)
        grad_x = grad_weight = grad_bias = None
        if layer.activation:
            slope, gain, clamp = layer.activation
            sums = ctx.needs_input_grad[2]
            if marks is None:
                grad, by_channel = activation.bias_act_backward(
                    grad, None, None, y, 1, "lrelu", slope, gain, clamp, 1, sums
                )
            else:
                grad, by_channel = activation.bias_act_marked_backward(
                    grad, marks, link, ctx.y_is_last, 1, "lrelu", slope, gain, sums
                )
            grad_bias = by_channel if sums else None
        if is_wanted(ctx, 1):
            narrow = _plus(weight_gradient(grad, x, scaled.detach(), ctx.geometry), of_scaled)
            wide = narrow.to(ctx.weight_dtype, memory_format=torch.contiguous_format)
            grad_weight = wide * layer.weight_gain
        if ctx.needs_input_grad[0]:
            grad_x = input_gradient(grad, scaled, ctx.blurred_shape, ctx.geometry)
            if layer.blur:
                grad_x = _through_blur(_plus(grad_x, of_blurred), layer.blur, ctx.x_shape)
        return grad_x, grad_weight, grad_bias, None


def _plus(grad: Tensor, other: Tensor | None) -> Tensor:
    return grad if other is None else grad + other


def _through_blur(grad: Tensor, blur: Blur, shape: torch.Size) -> Tensor:
    down = [blur.down] * 2
    padding = transposed_padding(shape, grad.shape, blur.taps, [1, 1], down, blur.padding)
    return resampling.upfirdn2d(grad, blur.taps, down, [1, 1], padding, True, 1)
