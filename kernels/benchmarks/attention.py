"""Neighbourhood attention, fused (`N1`) and in its two halves (`N1-qk`, `N1-av`).

The queries come already scaled, since the halves have no scale of their own.
"""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from harness import Case
from torch import Tensor
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

from hatch_cuda_kernels.attention import (
    neighborhood_attention,
    neighborhood_av,
    neighborhood_qk,
    reference,
)

# The shape of query, key and value, their dtype, and the kernel size.
PROBLEMS = {
    "N1": ((128, 2, 56, 56, 32), torch.float16, 7),
    "N2": ((128, 2, 56, 56, 32), torch.float32, 7),
    "N3": ((128, 8, 14, 14, 32), torch.float16, 7),
    "N4": ((2, 2, 200, 336, 32), torch.float16, 7),
    "N5": ((32, 8, 1024, 32), torch.float16, 7),
    "N6": ((8, 8, 4096, 64), torch.float16, 63),
}


@functools.cache
def _flex_for(image: tuple[int, ...], size: int) -> Callable[..., Tensor]:
    def positions(index: Tensor) -> tuple[Tensor, ...]:
        return (index // image[1], index % image[1]) if len(image) == 2 else (index,)

    def in_window(batch: Tensor, head: Tensor, query: Tensor, key: Tensor) -> Tensor:
        inside = query >= 0
        for length, i, j in zip(image, positions(query), positions(key), strict=True):
            first = (i - size // 2).clamp(0, length - size)
            inside = inside & (j >= first) & (j < first + size)
        return inside

    tokens = math.prod(image)
    mask = torch.compile(create_block_mask, dynamic=False)(in_window, None, None, tokens, tokens)

    def attend(query: Tensor, key: Tensor, value: Tensor, rpb: Tensor) -> Any:
        def add_bias(score: Tensor, batch: Tensor, head: Tensor, q: Tensor, k: Tensor) -> Tensor:
            pairs = zip(positions(q), positions(k), strict=True)
            return (
                score + rpb[(head, *[(j - i + size - 1).clamp(0, 2 * size - 2) for i, j in pairs])]
            )

        return flex_attention(query, key, value, add_bias, mask, scale=1.0)

    return torch.compile(attend, dynamic=False)


def flex(query: Tensor, key: Tensor, value: Tensor, rpb: Tensor) -> Tensor:
    """`flex_attention` with a frozen bias, whose gradient would take it many times longer."""
    attend = _flex_for(tuple(query.shape[2:-1]), (rpb.shape[-1] + 1) // 2)
    with torch._dynamo.config.patch(recompile_limit=64):
        out = attend(query.flatten(2, -2), key.flatten(2, -2), value.flatten(2, -2), rpb.detach())
    return _Untouched.apply(out.view(query.shape), rpb)


class _Untouched(torch.autograd.Function):
    """Gives the frozen bias the gradient that the harness asks for, at no cost on the GPU."""

    @staticmethod
    def forward(ctx: Any, out: Tensor, rpb: Tensor) -> Tensor:
        ctx.placeholder = rpb.detach()
        return out.view_as(out)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        return grad, ctx.placeholder


def cases(name: str, shape: tuple[int, ...], dtype: torch.dtype, size: int) -> Iterator[Case]:
    rank = len(shape) - 3
    bias, weights = (shape[1], *[2 * size - 1] * rank), (*shape[:-1], size**rank)
    token_mb, weight_mb = (math.prod(s) * dtype.itemsize / 1e6 for s in (shape, weights))

    def inputs(*shapes: tuple[int, ...]) -> Callable[[], list[Tensor]]:
        def make() -> list[Tensor]:
            first, *others = (torch.randn(s, device="cuda", dtype=dtype) for s in shapes)
            return [x.requires_grad_() for x in (first / math.sqrt(shape[-1]), *others)]

        return make

    yield Case(
        name,
        "neighborhood_attention",
        inputs(shape, shape, shape, bias),
        functools.partial(neighborhood_attention, scale=1.0),
        lambda q, k, v, rpb: reference.fused(q, k, v, rpb, size, 1.0, False)[0],
        4 * token_mb,
        11 * token_mb,
        others={"flex": flex},
    )
    yield Case(
        f"{name}-qk",
        "neighborhood_qk",
        inputs(shape, shape, bias),
        neighborhood_qk,
        lambda query, key, rpb: reference.qk(query, key, rpb, size),
        2 * token_mb + weight_mb,
        6 * token_mb + 2 * weight_mb,
    )
    yield Case(
        f"{name}-av",
        "neighborhood_av",
        inputs(weights, shape),
        neighborhood_av,
        lambda attn, value: reference.av(attn, value, size),
        2 * token_mb + weight_mb,
        5 * token_mb + 3 * weight_mb,
    )


CASES = [case for name, problem in PROBLEMS.items() for case in cases(name, *problem)]
