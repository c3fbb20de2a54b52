"""First-order gradients."""

from typing import Any

import torch
from torch import Tensor

from hatch_cuda_kernels.attention import _ops

Gradients = tuple[Tensor | None, ...]


def refuse_second_order() -> None:
    # Otherwise a gradient penalty would silently lose its terms through attention.
    if torch.is_grad_enabled():
        raise RuntimeError(
            "neighbourhood attention has no second-order gradient; drop create_graph=True, or "
            "call the functions of hatch_cuda_kernels.attention.reference"
        )


def qk(ctx: Any, grad: Tensor) -> Gradients:
    refuse_second_order()
    query, key, _ = ctx.saved_tensors
    needs_rpb = ctx.needs_input_grad[2]
    *grads, grad_rpb = _ops.qk_backward(grad, query, key, ctx.kernel_size, needs_rpb, ctx.dilation)
    return *grads, grad_rpb if needs_rpb else None


def av(ctx: Any, grad: Tensor) -> Gradients:
    refuse_second_order()
    attn, value = ctx.saved_tensors
    return _ops.av_backward(grad, attn, value, ctx.kernel_size, ctx.dilation)


def save_fused(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.save_for_backward(*inputs[:4], *output)
    *ctx.settings, ctx.dilation = inputs[4:]
    ctx.mark_non_differentiable(output[1])
    ctx.set_materialize_grads(False)


def fused(ctx: Any, grad: Tensor | None, _: None) -> Gradients:
    refuse_second_order()
    if grad is None:
        return (None,) * 4
    needs_rpb = ctx.needs_input_grad[3]
    arguments = [*ctx.saved_tensors, *ctx.settings, needs_rpb, ctx.dilation]
    *grads, grad_rpb = _ops.fused_backward(grad, *arguments)
    return *grads, grad_rpb if needs_rpb else None
