"""A whole layer of NAT under float16 autocast, as one node of the autograd graph.

NAT's training step waits for the host. Most of that time goes to autograd's nodes, and to casting
each parameter and its gradient, and this form has almost none of either.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from hatch_cuda_kernels.attention import _ops as attention
from hatch_cuda_kernels.attention.gradients import refuse_second_order
from hatch_cuda_kernels.layers import _ops as layers

HALF = torch.float16


class Settings(NamedTuple):
    heads: int
    kernel_size: int
    scale: float
    eps: tuple[float, float]
    keep: tuple[Tensor | None, Tensor | None]
    """What each sample's two branches are multiplied by: [B, 1, 1, 1], or None for 1."""


def _joined(x: Tensor, branch: Tensor, keep: Tensor | None) -> Tensor:
    branch = branch.view(x.shape)
    return x + branch if keep is None else x.addcmul(branch, keep)


def _into_branch(grad: Tensor, keep: Tensor | None) -> Tensor:
    branch = grad.new_empty(grad.shape, dtype=HALF)
    branch = branch.copy_(grad) if keep is None else torch.mul(grad, keep, out=branch)
    return branch.flatten(0, 2)


def _linear_backward(grad: Tensor, x: Tensor, weight: Tensor) -> tuple[Tensor, list[Tensor]]:
    """Return the gradient of the matrix x, and those of the weight and the bias."""
    # In float32, or autograd would spend a launch on each cast.
    of_weight = torch.mm(grad.T, x, out_dtype=torch.float32) if x.is_cuda else grad.T @ x
    return grad.mm(weight), [of_weight, grad.sum(0, dtype=torch.float32)]


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, settings: Settings, *parameters: Tensor) -> Tensor:
        gain1, shift1, gain2, shift2, *wide = parameters
        narrow = [torch.empty_like(parameter, dtype=HALF) for parameter in wide]
        torch._foreach_copy_(narrow, wide)
        rpb, qkv, qkv_bias, proj, proj_bias, fc1, fc1_bias, fc2, fc2_bias = narrow
        heads, size, scale, eps, keep = ctx.settings = settings

        with torch.autocast(x.device.type, enabled=False):
            normal1 = layers.layer_norm(x, gain1, shift1, eps[0], HALF).flatten(0, 2)
            tokens = functional.linear(normal1, qkv, qkv_bias).view(*x.shape[:3], 3, heads, -1)
            query, key, value = tokens.unbind(3)
            mixed, log_sum = attention.fused(query, key, value, rpb, size, scale, True, None)
            middle = _joined(x, functional.linear(mixed.view_as(normal1), proj, proj_bias), keep[0])
            normal2 = layers.layer_norm(middle, gain2, shift2, eps[1], HALF).flatten(0, 2)
            hidden = functional.linear(normal2, fc1, fc1_bias)
            active = functional.gelu(hidden)
            ctx.save_for_backward(
                *(x, gain1, normal1, qkv, query, key, value, rpb, mixed, log_sum, proj),
                *(middle, gain2, normal2, fc1, hidden, active, fc2),
            )
            return _joined(middle, functional.linear(active, fc2, fc2_bias), keep[1])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        refuse_second_order()
        saved = ctx.saved_tensors
        x, gain1, normal1, qkv, query, key, value, rpb, mixed, log_sum, proj = saved[:11]
        middle, gain2, normal2, fc1, hidden, active, fc2 = saved[11:]
        _, size, scale, eps, keep = ctx.settings

        with torch.autocast(x.device.type, enabled=False):
            inner, of_fc2 = _linear_backward(_into_branch(grad, keep[1]), active, fc2)
            inner = torch.ops.aten.gelu_backward.default(inner, hidden)
            inner, of_fc1 = _linear_backward(inner, normal2, fc1)
            inner, of_norm2 = layers.layer_norm_backward(inner.view_as(x), middle, gain2, eps[1])
            grad = inner.add_(grad)

            inner, of_proj = _linear_backward(
                _into_branch(grad, keep[0]), mixed.view_as(normal1), proj
            )
            attended = query, key, value, rpb, mixed, log_sum, size, scale, True, True, None
            *of_tokens, of_rpb = attention.fused_backward(inner.view_as(mixed), *attended)
            inner = torch.stack(of_tokens, 3).view(len(normal1), -1)
            inner, of_qkv = _linear_backward(inner, normal1, qkv)
            inner, of_norm1 = layers.layer_norm_backward(inner.view_as(x), x, gain1, eps[0])
            of_norms = *of_norm1.unbind(), *of_norm2.unbind()
            return inner.add_(grad), None, *of_norms, of_rpb, *of_qkv, *of_proj, *of_fc1, *of_fc2


apply: Callable[..., Tensor] = _Layer.apply
"""Takes x, the settings, both norms' parameters, rpb, and those of the four linear layers."""
