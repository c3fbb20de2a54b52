"""The operators' gradients. Those of `modulate` are made of itself, so every order follows."""

from typing import Any

from torch import Tensor

from hatch_cuda_kernels.layers import _ops
from hatch_cuda_kernels.layers.reference import is_channels_last

Gradients = tuple[Tensor | None, ...]


def save_modulate(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    x, scale, other, *ctx.result_form = inputs
    ctx.x_form = x.shape[1], is_channels_last(x)
    needs_x = any(tensor is not None and tensor.requires_grad for tensor in (scale, other))
    ctx.save_for_backward(x if needs_x else None, scale, other)
    ctx.set_materialize_grads(False)


def modulate(ctx: Any, grad_y: Tensor | None, grad_dots: Tensor | None) -> Gradients:
    x, scale, other = ctx.saved_tensors
    needs_x, needs_scale, needs_other = ctx.needs_input_grad[:3]
    x_form: tuple[int, bool] = ctx.x_form
    grad_x = grad_scale = grad_other = None
    if grad_y is not None:
        grad_x, grad_scale = _ops.modulate(grad_y, scale, x if needs_scale else None, *x_form)
    if grad_dots is not None and other is not None:
        if needs_x:
            through_dots = _ops.modulate(other, grad_dots, None, *x_form)[0]
            grad_x = through_dots if grad_x is None else grad_x + through_dots
        if needs_other:
            grad_other = _ops.modulate(x, grad_dots, None, *ctx.result_form)[0]
    return grad_x, grad_scale if needs_scale else None, grad_other


def demodulate(ctx: Any, of_weight: Tensor, of_input: Tensor, of_output: Tensor) -> Gradients:
    weight, styles = ctx.saved_tensors
    return _ops.demodulate_backward(
        of_weight, of_input, of_output, weight, styles, ctx.normalise, ctx.shrink, ctx.channels_last
    )


def layer_norm(ctx: Any, grad: Tensor) -> Gradients:
    x, weight, _ = ctx.saved_tensors
    grad_x, of_parameters = _ops.layer_norm_backward(grad, x, weight, ctx.eps)
    return grad_x, *of_parameters.unbind()
