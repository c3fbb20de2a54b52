"""Arguments for `hatch-cuda check`."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from hatch_cuda_kernels.attention import reference

Samples = Iterator[tuple[Any, ...]]

# The shape of query, key and value, the kernel size and the dilation.
_PROBLEMS = (
    ((2, 3, 9, 11, 32), 7, None),
    ((1, 2, 13, 20, 64), 13, None),
    ((2, 1, 5, 4, 7), 3, None),
    ((2, 2, 5, 24), 3, None),
    ((1, 2, 100, 128), 31, None),
    ((2, 2, 11, 16, 16), 5, [2, 3]),
    ((0, 2, 8, 8, 32), 5, None),
    ((8, 2, 56, 56, 32), 7, None),
)


def _inputs(device: torch.device, dtype: torch.dtype) -> Samples:
    """Yield query, key, value, rpb, the kernel size and the dilation."""
    for shape, size, dilation in _PROBLEMS:
        batch, heads, *image, dim = shape
        # Views into one projection, as in a model.
        packed = torch.randn(batch, *image, 3, heads, dim, device=device, dtype=dtype)
        rpb = torch.randn(heads, *[2 * size - 1] * len(image), device=device, dtype=dtype)
        yield *packed.movedim(-2, 1).unbind(-2), rpb, size, dilation


def _weights(x: Tensor, size: int) -> Tensor:
    return torch.randn(*x.shape[:-1], size ** (x.ndim - 3), device=x.device, dtype=x.dtype)


def qk(device: torch.device, dtype: torch.dtype) -> Samples:
    for query, key, _, rpb, size, dilation in _inputs(device, dtype):
        yield query, key, rpb if size > 3 else None, size, dilation


def qk_backward(device: torch.device, dtype: torch.dtype) -> Samples:
    for query, key, rpb, size, dilation in qk(device, dtype):
        yield _weights(query, size), query, key, size, rpb is not None, dilation


def av(device: torch.device, dtype: torch.dtype) -> Samples:
    for _, _, value, _, size, dilation in _inputs(device, dtype):
        yield _weights(value, size), value, size, dilation


def av_backward(device: torch.device, dtype: torch.dtype) -> Samples:
    for attn, value, size, dilation in av(device, dtype):
        yield torch.randn_like(value), attn, value, size, dilation


def fused(device: torch.device, dtype: torch.dtype) -> Samples:
    for index, (*tokens, rpb, size, dilation) in enumerate(_inputs(device, dtype)):
        heads_last = index % 2 == 1
        tokens = [x.movedim(1, -2) if heads_last else x for x in tokens]
        yield (
            *tokens,
            rpb if size > 3 else None,
            size,
            tokens[0].shape[-1] ** -0.5,
            heads_last,
            dilation,
        )


def fused_backward(device: torch.device, dtype: torch.dtype) -> Samples:
    for arguments in fused(device, dtype):
        out, log_sum = reference.fused(*arguments)
        tensors, (*settings, dilation) = arguments[:4], arguments[4:]
        yield (
            torch.randn_like(out),
            *tensors,
            out,
            log_sum,
            *settings,
            tensors[3] is not None,
            dilation,
        )
