"""First-order gradients of the compositing operators."""

from typing import Any

import torch
from torch import Tensor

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
    return _FirstOrderOnly.apply(grad, *sources) if torch.is_grad_enabled() else grad


def opacity(ctx: Any, grad_alpha: Tensor) -> tuple[Tensor, None, None, None]:
    density, intervals = ctx.saved_tensors
    grad = _ops.opacity_backward(density, grad_alpha, ctx.shift, ctx.interval, intervals)
    return _final(grad, density, grad_alpha), None, None, None


def save_alpha2weight(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    _, transmittance, last, i_start, i_end = output
    ctx.mark_non_differentiable(transmittance)
    # Or autograd would fill a tensor with zeros for each of the three auxiliary results.
    ctx.set_materialize_grads(False)
    ctx.save_for_backward(inputs[0], transmittance, last, i_start, i_end)


def alpha2weight(ctx: Any, *grads: Tensor | None) -> tuple[Tensor, None, None]:
    alpha, transmittance, last, i_start, i_end = ctx.saved_tensors
    grad_weights = torch.zeros_like(alpha) if grads[0] is None else grads[0]
    grad_last = torch.zeros_like(last) if grads[2] is None else grads[2]
    grad = _ops.alpha2weight_backward(
        alpha, transmittance, last, i_start, i_end, last.shape[0], grad_weights, grad_last
    )
    return _final(grad, alpha, grad_weights, grad_last), None, None
