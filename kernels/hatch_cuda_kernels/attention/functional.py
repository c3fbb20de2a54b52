"""The public functions. They check their arguments, so that every device gives the same errors."""

import math
import operator
from collections.abc import Sequence

import torch
from torch import Tensor

from hatch_cuda_kernels.attention import _ops

Dilation = int | Sequence[int]

_DTYPES = (torch.float16, torch.bfloat16, torch.float32, torch.float64)


def neighborhood_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    rpb: Tensor | None = None,
    kernel_size: int | None = None,
    *,
    scale: float | None = None,
    heads_last: bool = False,
    dilation: Dilation = 1,
) -> Tensor:
    """Return softmax(scale * query key + rpb) value over each query's window, storing no weights.

    query, key, value and the result are [B, heads, L, D] or [B, heads, H, W, D]; with `heads_last`,
    [B, L, heads, D] or [B, H, W, heads, D]. rpb is [heads, 2k - 1] or [heads, 2k - 1, 2k - 1], and
    tells the kernel size k unless it is None. `scale` is D ** -0.5 by default.

    `dilation` is one number, or one for each spatial axis. A query attends within the tokens that
    share its position modulo the dilation.
    """
    size, steps = _check_scores(query, key, rpb, kernel_size, heads_last, dilation)
    _check_like("value", value, query.shape, query)
    if scale is None:
        scale = 1 / math.sqrt(max(query.shape[-1], 1))
    out: Tensor = _ops.fused(query, key, value, rpb, size, scale, heads_last, steps)[0]
    return out


def neighborhood_qk(
    query: Tensor,
    key: Tensor,
    rpb: Tensor | None = None,
    kernel_size: int | None = None,
    *,
    dilation: Dilation = 1,
) -> Tensor:
    """Return the unscaled logits of each query's window: [B, heads, L, k] or [B, heads, H, W, k²].

    The arguments are those of `neighborhood_attention`.
    """
    size, steps = _check_scores(query, key, rpb, kernel_size, False, dilation)
    logits: Tensor = _ops.qk(query, key, rpb, size, steps)
    return logits


def neighborhood_av(attn: Tensor, value: Tensor, *, dilation: Dilation = 1) -> Tensor:
    """Return the sum of each query's window of `value`, weighted by `attn`.

    attn is shaped like the result of `neighborhood_qk`, and tells the kernel size.
    """
    rank = _check_tokens("value", value)
    slots = int(attn.shape[-1]) if attn.ndim else 0
    _check_like("attn", attn, (*value.shape[:-1], slots), value)
    size = round(slots ** (1 / rank))
    if size**rank != slots:
        raise ValueError(f"attn's last axis must be the kernel size squared, not {slots}")
    out: Tensor = _ops.av(attn, value, size, _check_window(size, dilation, value.shape[2:-1]))
    return out


class NATTENQKRPBFunction:
    """`NATTENQKRPBFunction.apply(query, key, rpb)` is `neighborhood_qk`."""

    apply = staticmethod(neighborhood_qk)


class NATTENAVFunction:
    """`NATTENAVFunction.apply(attn, value)` is `neighborhood_av`."""

    apply = staticmethod(neighborhood_av)


NATTEN1DQKRPBFunction = NATTENQKRPBFunction
NATTEN1DAVFunction = NATTENAVFunction


def _check_tokens(name: str, x: Tensor) -> int:
    """Return the number of spatial axes."""
    if x.ndim not in (4, 5):
        raise ValueError(
            f"{name} must have 4 dimensions (for a sequence) or 5 (for an image), "
            f"but its shape is {list(x.shape)}"
        )
    if x.dtype not in _DTYPES:
        raise TypeError(f"{name} must be float16, bfloat16, float32 or float64, not {x.dtype}")
    return x.ndim - 3


def _check_like(name: str, x: Tensor, shape: Sequence[int], first: Tensor) -> None:
    if x.shape != shape:
        raise ValueError(f"{name} must have shape {list(shape)}, not {list(x.shape)}")
    if x.dtype != first.dtype and not (
        torch.is_autocast_enabled(first.device.type) and {x.dtype, first.dtype} <= set(_DTYPES[:3])
    ):
        raise TypeError(f"{name} must be {first.dtype} like the other tensors, not {x.dtype}")


def dilation_by_axis(dilation: Dilation, rank: int) -> list[int]:
    given = dilation if isinstance(dilation, Sequence) else [dilation] * rank
    expected = f"dilation must be a positive int, or one for each of the {rank} spatial axes"
    try:
        steps = [operator.index(step) for step in given]
    except TypeError:
        raise TypeError(f"{expected}, not {dilation!r}") from None
    if len(steps) != rank or min(steps) < 1:
        raise ValueError(f"{expected}, not {dilation!r}")
    return steps


def _check_window(size: int, dilation: Dilation, image: Sequence[int]) -> list[int] | None:
    """Return the dilation as the operators take it."""
    if size < 1 or size % 2 == 0:
        raise ValueError(f"the kernel size must be odd and positive, not {size}")
    steps = None if dilation == 1 else dilation_by_axis(dilation, len(image))
    if any(length < size * step for length, step in zip(image, steps or (1, 1), strict=False)):
        times = f" times the dilation {steps}" if steps else ""
        raise ValueError(
            f"the spatial shape {list(image)} has an axis shorter than the kernel size {size}"
            f"{times}; pad it, as the modules do"
        )
    return steps


def _check_scores(
    query: Tensor,
    key: Tensor,
    rpb: Tensor | None,
    size: int | None,
    heads_last: bool,
    dilation: Dilation,
) -> tuple[int, list[int] | None]:
    """Return the kernel size and the dilation."""
    rank = _check_tokens("query", query)
    _check_like("key", key, query.shape, query)
    if size is None:
        if rpb is None or rpb.ndim == 0:
            raise ValueError("pass kernel_size, or an rpb whose last axis is 2 * kernel_size - 1")
        size = (rpb.shape[-1] + 1) // 2
    steps = _check_window(size, dilation, query.shape[1:-2] if heads_last else query.shape[2:-1])
    if rpb is not None:
        heads = query.shape[-2 if heads_last else 1]
        _check_like("rpb", rpb, (heads, *[2 * size - 1] * rank), query)
    return size, steps
