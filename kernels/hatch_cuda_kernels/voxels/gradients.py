"""First-order gradients of the compositing operators, and the gradient of a grid."""

from typing import Any

import torch
from torch import Tensor

from hatch_cuda_kernels.layers.modulation import scale_channels

from . import _ops


class _FirstOrderOnly(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, grad: Tensor, *sources: Tensor) -> Tensor:
        return grad.clone()

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> None:
        raise RuntimeError(
            "Raw2Alpha and Alphas2Weights have first-order gradients only; for higher orders, call "
            "the functions in hatch_cuda_kernels.voxels.reference.compositing"
        )


def _final(grad: Tensor, *sources: Tensor) -> Tensor:
    """Make differentiating `grad` fail, where it would otherwise pass for a constant."""
    if torch.is_grad_enabled():
        grad = _FirstOrderOnly.apply(grad, *sources)  # type: ignore[no-untyped-call, unused-ignore]
    return grad


def opacity(ctx: Any, grad_alpha: Tensor) -> tuple[Tensor, None, None, None]:
    density, intervals = ctx.saved_tensors
    grad = _ops.opacity_backward(density, grad_alpha, ctx.shift, ctx.interval, intervals)
    return _final(grad, density, grad_alpha), None, None, None


def save_weights(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    # Or autograd would fill a tensor with zeros for each of the two ranges.
    ctx.set_materialize_grads(False)
    ctx.save_for_backward(inputs[0], *output[2:])


def weights(ctx: Any, *grads: Tensor | None) -> tuple[Tensor, None, None]:
    alpha, i_start, i_end = ctx.saved_tensors
    rays = i_start.shape[0]
    grad_weights = torch.zeros_like(alpha) if grads[0] is None else grads[0]
    grad_last = alpha.new_zeros(rays) if grads[1] is None else grads[1]
    grad = _ops.weights_backward(alpha, i_start, i_end, rays, grad_weights, grad_last, True)
    return _final(grad, alpha, grad_weights, grad_last), None, None


def save_trilinear(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.shape = inputs[0].shape
    ctx.save_for_backward(*inputs[1:])


def trilinear(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
    if any(ctx.needs_input_grad[1:]):
        raise RuntimeError("trilinear has a gradient for the grid alone; detach the points and box")
    xyz, xyz_min, xyz_max = ctx.saved_tensors
    grad_grid = _ops.trilinear_backward(grad, xyz, xyz_min, xyz_max, ctx.shape)
    if not grad_grid.is_contiguous():  # this transposes faster than `contiguous`
        images = grad_grid.view(*ctx.shape[:3], -1)
        grad_grid = scale_channels(images, None, ctx.shape[1], False).view(ctx.shape)
    return grad_grid, None, None, None
