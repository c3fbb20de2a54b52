"""The operators' gradients. They are made of the operators, so every order follows."""

from typing import Any

import torch
from torch import Tensor

from hatch_cuda_kernels.resampling import _ops
from hatch_cuda_kernels.resampling.arguments import transposed_padding
from hatch_cuda_kernels.resampling.reference import activation_derivative

Gradients = tuple[Tensor | None, ...]


def _refuse_filter_gradients(ctx: Any, *positions: int) -> None:
    if any(ctx.needs_input_grad[position] for position in positions):
        raise RuntimeError(
            "the operator has no gradient for a filter; detach it, or call the function of the "
            "same name in hatch_cuda_kernels, which has"
        )


def upfirdn2d_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    """Keep the filter but not x, since the map is linear."""
    x, f, ctx.up, ctx.down, padding, ctx.flip_filter, ctx.gain = inputs
    ctx.padding = transposed_padding(x.shape, output.shape, f, ctx.up, ctx.down, padding)
    ctx.empty_shape = x.shape if x.numel() == 0 else None
    ctx.save_for_backward(f)


def upfirdn2d(ctx: Any, grad: Tensor) -> Gradients:
    _refuse_filter_gradients(ctx, 1)
    (f,) = ctx.saved_tensors
    if ctx.empty_shape is not None:
        # Unlike a new tensor, this depends on `grad`, so that it can be differentiated again.
        grad_x = grad.sum().expand(ctx.empty_shape)
    else:
        flip = not ctx.flip_filter
        grad_x = _ops.upfirdn2d(grad, f, ctx.down, ctx.up, ctx.padding, flip, ctx.gain)
    return grad_x, *[None] * 6


def filtered_lrelu(ctx: Any, grad: Tensor) -> Gradients:
    _refuse_filter_gradients(ctx, 1, 2)
    x, fu, fd, b = ctx.saved_tensors
    settings = ctx.up, ctx.down, ctx.padding, ctx.gain, ctx.slope, ctx.clamp, ctx.flip_filter
    grad_x, grad_b = _ops.filtered_lrelu_backward(grad, x, fu, fd, b, *settings)
    return grad_x, None, None, None if b is None else grad_b, *[None] * 7


def filtered_lrelu_backward(ctx: Any, of_grad_x: Tensor, of_grad_b: Tensor) -> Gradients:
    """Only `grad` gets a gradient, since x and b merely choose the linear piece.

    Training does not come here, so this is not fused: it stores the fine grid.
    """
    _refuse_filter_gradients(ctx, 2, 3)
    _, x, fu, fd, b = ctx.saved_tensors
    wide = torch.promote_types(x.dtype, torch.float32)

    def upsample(images: Tensor, bias: Tensor | None) -> Tensor:
        images = images.to(wide) if bias is None else images.to(wide) + bias[:, None, None]
        return _ops.upfirdn2d(
            images, fu, [ctx.up] * 2, [1, 1], ctx.padding, ctx.flip_filter, ctx.up**2
        )

    with torch.no_grad():
        m = activation_derivative(upsample(x, b), ctx.gain, ctx.slope, ctx.clamp)
    fine = m * upsample(of_grad_x, of_grad_b)
    of_grad = _ops.upfirdn2d(fine, fd, [1, 1], [ctx.down] * 2, [0] * 4, ctx.flip_filter, 1)
    return of_grad.to(x.dtype), *[None] * 11
