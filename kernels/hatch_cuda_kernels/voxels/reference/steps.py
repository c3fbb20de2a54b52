"""In-place optimiser steps on voxel grids."""

import math

import torch
from torch import Tensor

from .checks import FLOATS, WIDE_FLOATS, check, check_rank, check_supported, require, widen


def _adam(
    param: Tensor,
    grad: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    step: int,
    beta1: float,
    beta2: float,
    lr: float,
    eps: float,
    *,
    perlr: Tensor | None = None,
    masked: bool = False,
) -> None:
    require(step >= 1, f"step counts from 1, but is {step}")
    require(
        0 <= beta1 < 1 and 0 <= beta2 < 1,
        f"beta1 and beta2 must be in [0, 1), but are {beta1} and {beta2}",
    )
    check(param.shape, param.dtype, grad=grad, exp_avg=exp_avg, exp_avg_sq=exp_avg_sq, perlr=perlr)
    check_supported(param, (torch.bfloat16, *WIDE_FLOATS))
    g = widen(grad)
    m = beta1 * widen(exp_avg) + (1 - beta1) * g
    v = beta2 * widen(exp_avg_sq) + (1 - beta2) * g * g
    change = lr * math.sqrt(1 - beta2**step) / (1 - beta1**step) * m / (v.sqrt() + eps)
    p = widen(param) - (change if perlr is None else perlr * change)
    for old, new in ((param, p), (exp_avg, m), (exp_avg_sq, v)):
        old.copy_(torch.where(g == 0, old, new) if masked else new)


def adam_upd(
    param: Tensor,
    grad: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    step: int,
    beta1: float,
    beta2: float,
    lr: float,
    eps: float,
) -> None:
    _adam(param, grad, exp_avg, exp_avg_sq, step, beta1, beta2, lr, eps)


def masked_adam_upd(
    param: Tensor,
    grad: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    step: int,
    beta1: float,
    beta2: float,
    lr: float,
    eps: float,
) -> None:
    _adam(param, grad, exp_avg, exp_avg_sq, step, beta1, beta2, lr, eps, masked=True)


def adam_upd_with_perlr(
    param: Tensor,
    grad: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    perlr: Tensor,
    step: int,
    beta1: float,
    beta2: float,
    lr: float,
    eps: float,
) -> None:
    _adam(param, grad, exp_avg, exp_avg_sq, step, beta1, beta2, lr, eps, perlr=perlr)


def total_variation_add_grad(
    param: Tensor, grad: Tensor, wx: float, wy: float, wz: float, dense_mode: bool
) -> None:
    check_rank(param, "param", 5)
    check(param.shape, param.dtype, grad=grad)
    check_supported(param, FLOATS)
    if param.numel() == 0:
        return
    values, total = widen(param), widen(grad)
    for axis, weight in ((2, wx), (3, wy), (4, wz)):
        # Each pair of neighbours pulls its two voxels by opposite amounts.
        pull = weight / 6 * values.diff(dim=axis).clamp(-1, 1)
        edge = torch.zeros_like(values.narrow(axis, 0, 1))
        total = total + torch.cat([edge, pull], axis) - torch.cat([pull, edge], axis)
    grad.copy_(total if dense_mode else torch.where(grad == 0, grad, total))
