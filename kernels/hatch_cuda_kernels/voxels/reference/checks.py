"""Argument checks, with the exception and the words that the kernels use."""

from collections.abc import Sequence

import torch
from torch import Tensor

WIDE_FLOATS = (torch.float32, torch.float64)
FLOATS = (torch.float16, torch.bfloat16, *WIDE_FLOATS)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise RuntimeError(message)


def check_supported(x: Tensor, dtypes: Sequence[torch.dtype]) -> None:
    if x.dtype not in dtypes:
        accepted = ", ".join(_name(dtype) for dtype in dtypes)
        raise RuntimeError(f"dtype {_name(x.dtype)} is not supported; use one of {accepted}")


def check_rank(x: Tensor, name: str, rank: int) -> None:
    if x.ndim != rank:
        raise RuntimeError(f"{name} must have {rank} dimensions, but its shape is {list(x.shape)}")


def check(shape: Sequence[int], dtype: torch.dtype, **tensors: Tensor | None) -> None:
    for name, x in tensors.items():
        if x is not None and x.shape != tuple(shape):
            raise RuntimeError(f"{name} must have shape {list(shape)}, not {list(x.shape)}")
        if x is not None and x.dtype != dtype:
            raise RuntimeError(f"{name} must be {_name(dtype)}, not {_name(x.dtype)}")


def widen(x: Tensor) -> Tensor:
    """Return `x`, contiguous and in the dtype that is used for its arithmetic."""
    return x.to(torch.promote_types(x.dtype, torch.float32)).contiguous()


def _name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")
