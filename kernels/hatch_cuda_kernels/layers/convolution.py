"""A convolution whose gradients of every order are cuDNN's three passes.

torch's own second derivative turns a weight's gradient into a convolution with an image-sized
filter, which is several times slower.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd import forward_ad

Pair = int | Sequence[int]


def is_transformed() -> bool:
    """Whether a trace, `torch.compile`, `torch.func` or forward mode is following this call."""
    is_traced = torch.jit.is_tracing() or torch.compiler.is_compiling()  # type: ignore[attr-defined, no-untyped-call, unused-ignore]
    return (
        is_traced or torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0
    )


def is_wanted(ctx: Any, argument: int) -> bool:
    """`needs_input_grad` is true even if this call of `autograd.grad` has not asked for it."""
    node = ctx.next_functions[argument][0]
    try:
        return node is not None and torch._C._will_engine_execute_node(node)  # type: ignore[attr-defined, unused-ignore]
    except RuntimeError:  # for a leaf that `autograd.grad` has asked for
        return True


class Geometry(NamedTuple):
    """The last arguments of `torch.convolution`."""

    stride: list[int]
    padding: list[int]
    dilation: list[int]
    transposed: bool
    output_padding: list[int]
    groups: int

    def adjoint(self, x: Sequence[int], y: Sequence[int], weight: Sequence[int]) -> "Geometry":
        """Return the convolution that leads back from the shape y to the shape x."""
        lost = [0, 0]
        for n in (0, 1) if not self.transposed else ():
            reach = self.dilation[n] * (weight[2 + n] - 1) + 1
            lost[n] = x[2 + n] + 2 * self.padding[n] - reach - (y[2 + n] - 1) * self.stride[n]
        return self._replace(transposed=not self.transposed, output_padding=lost)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, geometry: Geometry) -> Tensor:
        ctx.save_for_backward(x if ctx.needs_input_grad[1] else None, weight)
        ctx.geometry, ctx.shape = geometry, x.shape
        return torch.convolution(x, weight, None, *geometry)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        grad_x = grad_weight = None
        if ctx.needs_input_grad[0]:
            grad_x = input_gradient(grad, weight, ctx.shape, ctx.geometry)
        if is_wanted(ctx, 1):
            grad_weight = weight_gradient(grad, x, weight.detach(), ctx.geometry)
        return grad_x, grad_weight, None


class _WeightGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, grad: Tensor, x: Tensor, like: Tensor, geometry: Geometry) -> Any:
        ctx.save_for_backward(grad, x)
        ctx.geometry = geometry
        return _plain_weight_gradient(grad, x, like, geometry)

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        grad, x = ctx.saved_tensors
        of_grad = of_x = None
        if ctx.needs_input_grad[0]:
            of_grad = _convolution(x, outer, ctx.geometry)
        if ctx.needs_input_grad[1]:
            of_x = input_gradient(grad, outer, x.shape, ctx.geometry)
        return of_grad, of_x, None, None


def _plain_weight_gradient(grad: Tensor, x: Tensor, like: Tensor, geometry: Geometry) -> Any:
    wanted = [False, True, False]
    return torch.ops.aten.convolution_backward.default(grad, x, like, None, *geometry, wanted)[1]


# Most backward passes are not recorded, and an autograd function would cost them the host's time.
def _convolution(x: Tensor, weight: Tensor, geometry: Geometry) -> Any:
    if torch.is_grad_enabled():
        return _Convolution.apply(x, weight, geometry)  # type: ignore[no-untyped-call]
    return torch.convolution(x, weight, None, *geometry)


def input_gradient(grad: Tensor, weight: Tensor, shape: torch.Size, geometry: Geometry) -> Tensor:
    x: Tensor = _convolution(grad, weight, geometry.adjoint(shape, grad.shape, weight.shape))
    # An `output_padding` that is no smaller than the stride makes an adjoint too large.
    return x if x.shape == shape else x[:, :, : shape[2], : shape[3]]


def weight_gradient(grad: Tensor, x: Tensor, like: Tensor, geometry: Geometry) -> Any:
    function = _WeightGradient.apply if torch.is_grad_enabled() else _plain_weight_gradient
    return function(grad, x, like, geometry)


def convolve(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = 1,
    padding: Pair = 0,
    dilation: Pair = 1,
    groups: int = 1,
    *,
    transposed: bool = False,
    output_padding: Pair = 0,
) -> Tensor:
    """Return `conv2d`, or `conv_transpose2d`, of a batch of images."""
    stride, padding, dilation, output_padding = map(
        _pair, (stride, padding, dilation, output_padding)
    )
    geometry = Geometry(stride, padding, dilation, transposed, output_padding, groups)
    is_recorded = torch.is_grad_enabled() and (x.requires_grad or weight.requires_grad)
    # Under autocast, the backward pass would need the same casts.
    if not is_recorded or torch.is_autocast_enabled(x.device.type) or is_transformed():
        return torch.convolution(x, weight, bias, *geometry)
    y: Tensor = _convolution(x, weight, geometry)
    return y if bias is None else y + bias[:, None, None]


def _pair(value: Pair) -> list[int]:
    values = list(value) if isinstance(value, Sequence) else [value]
    return [int(values[0]), int(values[-1])]
