from typing import Any

from torch import Tensor


def reference(x: Tensor, weight: Tensor, gain: float) -> Tensor:
    return gain * x * weight


def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
    x, weight = ctx.saved_tensors
    return ctx.gain * grad * weight, ctx.gain * (grad * x).sum(0), None
