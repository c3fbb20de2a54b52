"""bias_act in plain PyTorch. Like the kernels, it computes in fp32 or fp64 and rounds once."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

DTYPES = (torch.float16, torch.bfloat16, torch.float32, torch.float64)
SELU_SCALE = 1.0507009873554805
SELU_DEPTH = 1.6732632423543772 * SELU_SCALE

FUNCTIONS: dict[str, Callable[[Tensor, float], Tensor]] = {
    "linear": lambda z, alpha: z,
    "relu": lambda z, alpha: F.relu(z),
    "lrelu": lambda z, alpha: F.leaky_relu(z, alpha),
    "tanh": lambda z, alpha: torch.tanh(z),
    "sigmoid": lambda z, alpha: torch.sigmoid(z),
    "elu": lambda z, alpha: F.elu(z),
    # F.selu takes the other side's slope at 0.
    "selu": lambda z, alpha: torch.where(z >= 0, SELU_SCALE * z, SELU_DEPTH * F.elu(z)),
    # The default threshold is exact only to fp32.
    "softplus": lambda z, alpha: F.softplus(z, threshold=40),
    "swish": lambda z, alpha: F.silu(z),
}


def bias_act(
    x: Tensor, b: Tensor | None, dim: int, act: str, alpha: float, gain: float, clamp: float | None
) -> Tensor:
    _check(x, b, dim, act, clamp)
    y = gain * FUNCTIONS[act](_biased(x, b, dim), alpha)
    if clamp is not None:
        y = y.clamp(-clamp, clamp)
    return _like(y, x)


def bias_act_backward(
    grad: Tensor,
    x: Tensor | None,
    b: Tensor | None,
    y: Tensor | None,
    dim: int,
    act: str,
    alpha: float,
    gain: float,
    clamp: float | None,
    order: int,
    sum_bias: bool,
) -> tuple[Tensor, Tensor]:
    """Return `grad` times the derivative of that `order`, and its sum by channel (or nothing).

    `y` may stand in for `x` and `b` where it tells the slope; a constant slope needs neither.
    """
    _check(grad, b, dim, act, clamp)
    if order not in (1, 2):
        raise RuntimeError(f"bias_act_backward: order must be 1 or 2, not {order}")
    if x is not None:
        z = _biased(x, b, dim)
        flat = None if clamp is None else (gain * FUNCTIONS[act](z, alpha)).abs() >= clamp
    elif order == 1 and y is not None and output_tells_slope(act, alpha):
        z = _widen(y if gain >= 0 else -y)
        flat = None if clamp is None else y.abs() >= y.new_ones(()) * clamp
    elif order == 1 and act == "linear" and clamp is None:
        z, flat = _widen(grad), None
    else:
        raise RuntimeError(f"bias_act_backward: this gradient of {act} needs x")
    slope = gain * _derivatives(z, act, alpha)[order - 1]
    if flat is not None:
        slope = slope.masked_fill(flat, 0)
    grad_x = (_widen(grad) * slope).masked_fill(slope == 0, 0)
    grad_b = sum_by_channel(grad_x, dim).to(grad.dtype) if sum_bias else grad.new_empty(0)
    return _like(grad_x, x if x is not None else y if y is not None else grad), grad_b


def bias_act_marked(
    x: Tensor, b: Tensor | None, dim: int, act: str, alpha: float, gain: float, clamp: float | None
) -> tuple[Tensor, Tensor, Tensor]:
    """Return `bias_act`, its marks, and an empty link.

    A mark is two bits for each element in memory order: 0 below the kink, 1 above it, and 2 at the
    clamp. The link ties a gradient to the graph of `x` and `b`, so that their second-order
    gradients are zero, as in torch, and not missing.
    """
    y = bias_act(x, b, dim, act, alpha, gain, clamp)
    channels_last = is_channels_last(x)
    _check_marks(x, channels_last, act, alpha)
    flat = (y.permute(0, 2, 3, 1) if channels_last else y).detach().reshape(-1, 4)
    marks = ((flat if gain >= 0 else -flat) > 0).long()
    if clamp is not None:
        marks = marks.masked_fill(flat.abs() >= flat.new_ones(()) * clamp, 2)
    packed = (marks << torch.arange(0, 8, 2, device=x.device)).sum(1).to(torch.uint8)
    return y, packed, y.reshape(-1)[:0].clone()


def bias_act_marked_backward(
    grad: Tensor,
    marks: Tensor,
    link: Tensor,
    channels_last: bool,
    dim: int,
    act: str,
    alpha: float,
    gain: float,
    sum_bias: bool,
) -> tuple[Tensor, Tensor]:
    """`bias_act_backward` of the first order, from the marks of a result with that layout."""
    _check_marks(grad, channels_last, act, alpha)
    marks = marks[:, None] >> torch.arange(0, 8, 2, device=grad.device) & 3
    if channels_last:
        marks = marks.reshape(grad.permute(0, 2, 3, 1).shape).permute(0, 3, 1, 2)
    else:
        marks = marks.reshape(grad.shape)
    y = marks.to(grad.dtype) * (1 if gain >= 0 else -1)  # with the same slopes, if clamped at 2
    return bias_act_backward(grad, None, None, y, dim, act, alpha, gain, 2, 1, sum_bias)


def can_mark(x: Tensor, channels_last: bool, act: str, alpha: float) -> bool:
    has_axis = x.ndim == 4 if channels_last else x.ndim > 0
    whole = has_axis and x.shape[1 if channels_last else -1] % 8 == 0
    return whole and x.dtype != torch.float64 and output_tells_slope(act, alpha)


def is_channels_last(x: Tensor) -> bool:
    """False for a tensor that is also contiguous."""
    return not x.is_contiguous() and x.is_contiguous(memory_format=torch.channels_last)


def output_tells_slope(act: str, alpha: float) -> bool:
    return act == "relu" or (act == "lrelu" and alpha >= 0)


def along(b: Tensor, dim: int, rank: int) -> Tensor:
    """Return `b` in a shape that broadcasts along axis `dim`."""
    return b.reshape([b.shape[0] if axis == dim % rank else 1 for axis in range(rank)])


def sum_by_channel(x: Tensor, dim: int) -> Tensor:
    axes = [axis for axis in range(x.ndim) if axis != dim % x.ndim]
    return x.sum(axes) if axes else x.clone()


def _derivatives(z: Tensor, act: str, alpha: float) -> tuple[Tensor, Tensor]:
    if act in ("linear", "relu", "lrelu"):
        below = {"linear": 1.0, "relu": 0.0, "lrelu": alpha}[act]
        return torch.full_like(z, below).masked_fill(z > 0, 1), torch.zeros_like(z)
    if act == "tanh":
        t = torch.tanh(z)
        return 1 - t * t, -2 * t * (1 - t * t)
    if act in ("elu", "selu"):
        scale, depth = (SELU_SCALE, SELU_DEPTH) if act == "selu" else (1.0, 1.0)
        slope = depth * z.clamp(max=0).exp()
        return slope.masked_fill(z >= 0, scale), slope.masked_fill(z >= 0, 0)
    s, rest = torch.sigmoid(z), torch.sigmoid(-z)
    if act == "sigmoid":
        return s * rest, s * rest * (rest - s)
    if act == "softplus":
        return s, s * rest
    return s + z * s * rest, s * rest * (2 + z * (rest - s))


def _widen(x: Tensor) -> Tensor:
    return x if x.dtype == torch.float64 else x.float()


def _biased(x: Tensor, b: Tensor | None, dim: int) -> Tensor:
    return _widen(x) if b is None else _widen(x) + along(_widen(b), dim, x.ndim)


def _like(result: Tensor, x: Tensor) -> Tensor:
    """Return `result` in `x`'s dtype: channels-last if `x` is only that, else contiguous."""
    layout = torch.channels_last if is_channels_last(x) else torch.contiguous_format
    return result.to(x.dtype).contiguous(memory_format=layout)


def _check_marks(x: Tensor, channels_last: bool, act: str, alpha: float) -> None:
    if not can_mark(x, channels_last, act, alpha):
        raise RuntimeError(
            "bias_act_marked: marks need relu or lrelu with alpha >= 0, at most 32 bits, and an "
            f"innermost axis that is a multiple of 8, not {act} of {x.dtype} {list(x.shape)}"
        )


def _check(x: Tensor, b: Tensor | None, dim: int, act: str, clamp: float | None) -> None:
    if act not in FUNCTIONS:
        problem = f"act must be a key of activation_funcs, not '{act}'"
    elif clamp is not None and not clamp >= 0:
        problem = f"clamp must be None or at least 0, not {clamp}"
    elif x.dtype not in DTYPES:
        problem = f"dtype {x.dtype} is not supported; use one of {', '.join(map(str, DTYPES))}"
    elif b is None:
        return
    elif not -x.ndim <= dim < x.ndim:
        problem = f"dim {dim} is not an axis of x, whose shape is {list(x.shape)}"
    elif b.shape != (x.shape[dim],):
        problem = f"the bias must have shape [{x.shape[dim]}], not {list(b.shape)}"
    elif b.dtype != x.dtype:
        problem = f"the bias must be {x.dtype}, not {b.dtype}"
    else:
        return
    raise RuntimeError(f"bias_act: {problem}")
