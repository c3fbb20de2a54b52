"""The gradients of bias_act. Every order is another call of the same backward operator."""

from typing import Any

from torch import Tensor

from hatch_cuda_kernels.activation import _ops, reference

Gradients = tuple[Tensor | None, ...]
MarkedSettings = tuple[bool, int, str, float, float]  # channels_last, dim, act, alpha, gain


def bias_act_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, b, _, act, alpha, _, clamp = inputs
    ctx.settings = inputs[2:]
    if reference.output_tells_slope(act, alpha):
        ctx.save_for_backward(None, None, output)
    elif act == "linear" and clamp is None:
        ctx.save_for_backward(None, None, None)
    else:
        ctx.save_for_backward(x, b, None)


def bias_act(ctx: Any, grad: Tensor) -> Gradients:
    dim, act, alpha, gain, clamp = ctx.settings
    sum_bias = ctx.needs_input_grad[1]
    if act == "linear" and gain == 1 and clamp is None:
        grad_x, grad_b = grad, reference.sum_by_channel(grad, dim) if sum_bias else None
    else:
        x, b, y = ctx.saved_tensors
        grad_x, grad_b = _ops.bias_act_backward(
            grad, x, b, y, dim, act, alpha, gain, clamp, 1, sum_bias
        )
    return grad_x, grad_b if sum_bias else None, None, None, None, None, None


def bias_act_backward_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    grad, x, b, y, _, act, _, _, _, ctx.order, ctx.sum_bias = inputs
    ctx.settings, ctx.shape = inputs[4:9], grad.shape
    curved = act not in ("linear", "relu", "lrelu")
    ctx.save_for_backward(grad if curved else None, x, b, y)
    # Regularisers use only the first result, and adding zeros to it would cost a pass.
    ctx.set_materialize_grads(False)


def bias_act_backward(ctx: Any, outer: Tensor | None, outer_b: Tensor | None) -> Gradients:
    grad, x, b, y = ctx.saved_tensors
    settings: tuple[int, str, float, float, float | None] = ctx.settings
    needs_grad, needs_x, needs_b = ctx.needs_input_grad[:3]
    outer = _joined(ctx, outer, outer_b, settings[0])
    grad_grad = grad_x = grad_b = None
    if outer is not None and needs_grad:
        grad_grad, _ = _ops.bias_act_backward(outer, x, b, y, *settings, ctx.order, False)
    if outer is not None and grad is not None and (needs_x or needs_b):
        if ctx.order == 2:
            raise RuntimeError(
                f"bias_act: {settings[1]} has no third-order gradient; pass impl='ref'"
            )
        grad_x, grad_b = _ops.bias_act_backward(outer * grad, x, b, y, *settings, 2, needs_b)
    return grad_grad, grad_x, grad_b if needs_b else None, *[None] * 8


def marked_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    ctx.shape = inputs[0].shape
    ctx.settings = reference.is_channels_last(inputs[0]), *inputs[2:6]
    ctx.save_for_backward(*output[1:])
    ctx.set_materialize_grads(False)


def marked(ctx: Any, grad: Tensor | None, *_: Tensor | None) -> Gradients:
    marks, link = ctx.saved_tensors
    settings: MarkedSettings = ctx.settings
    sum_bias = ctx.needs_input_grad[1]
    if grad is None:  # reached by the link alone
        grad = link.new_zeros(ctx.shape)
    grad_x, grad_b = _ops.bias_act_marked_backward(grad, marks, link, *settings, sum_bias)
    return grad_x, grad_b if sum_bias else None


def marked_backward_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    ctx.shape, ctx.settings, ctx.sum_bias = inputs[0].shape, inputs[3:8], inputs[8]
    ctx.save_for_backward(*inputs[1:3])
    ctx.set_materialize_grads(False)


def marked_backward(ctx: Any, outer: Tensor | None, outer_b: Tensor | None) -> Gradients:
    marks, link = ctx.saved_tensors
    settings: MarkedSettings = ctx.settings
    outer = _joined(ctx, outer, outer_b, settings[1])
    if outer is None:
        return None, None, None
    return _ops.bias_act_marked_backward(outer, marks, link, *settings, False)[0], None, None


def _joined(ctx: Any, outer: Tensor | None, outer_b: Tensor | None, dim: int) -> Tensor | None:
    """Return the gradient that reaches `grad_x`, directly and through its sum by channel."""
    if outer_b is None or not ctx.sum_bias:
        return outer
    spread = reference.along(outer_b, dim, len(ctx.shape))
    return spread.expand(ctx.shape) if outer is None else outer + spread
