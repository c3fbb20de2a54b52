"""Neighbourhood attention in PyTorch.

Tensors are [batch, heads, *image, channels], with an image of one or two axes. Windows are gathered
in full, so memory grows with the window's size times the channels. Sums are in fp32 or better.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

Dilation = Sequence[int] | None
"""One number for each spatial axis, or None for 1."""


class _Window(NamedTuple):
    size: int
    dilation: Dilation


def _widen(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _indices(x: Tensor, window: _Window) -> tuple[Tensor, Tensor]:
    """Return each slot's key and bias entry, as flat indices of shape [*image, slots]."""
    keys = entries = torch.zeros(1, dtype=torch.long, device=x.device)
    size, image = window.size, x.shape[2:-1]
    for length, step in zip(image, window.dilation or [1] * len(image), strict=True):
        position = torch.arange(length, device=x.device)[:, None]
        phase, query = position % step, position // step
        phase_length = (length - phase + step - 1) // step
        first = (query - size // 2).clamp(min=0).minimum(phase_length - size)
        seen = first + torch.arange(size, device=x.device)
        key, entry = seen * step + phase, seen - query + size - 1
        keys = (keys[..., None, :, None] * length + key[:, None]).flatten(-2)
        entries = (entries[..., None, :, None] * (2 * size - 1) + entry[:, None]).flatten(-2)
    return keys, entries


def _windows(x: Tensor, window: _Window) -> Tensor:
    """Return what each query sees of x: [batch, heads, *image, slots, channels]."""
    keys, _ = _indices(x, window)
    return _widen(x).flatten(2, -2)[:, :, keys]


def _scores(query: Tensor, key: Tensor, rpb: Tensor | None, window: _Window) -> Tensor:
    scores = (_widen(query)[..., None, :] * _windows(key, window)).sum(-1)
    if rpb is None:
        return scores
    _, entries = _indices(query, window)
    return scores + _widen(rpb).flatten(1)[:, entries]


def _gather(weights: Tensor, x: Tensor, window: _Window) -> Tensor:
    """Sum, for each query, the weighted tokens of its window."""
    return (_widen(weights)[..., None] * _windows(x, window)).sum(-2)


def _scatter(weights: Tensor, x: Tensor, window: _Window) -> Tensor:
    """Sum, for each key, the weighted tokens of the queries that see it."""
    keys, _ = _indices(x, window)
    terms = (_widen(weights)[..., None] * _widen(x)[..., None, :]).flatten(2, -2)
    sums = terms.new_zeros(x.shape).flatten(2, -2)
    return sums.index_add(2, keys.flatten(), terms).view(x.shape)


def _sum_by_offset(weights: Tensor, window: _Window, wanted: bool) -> Tensor:
    if not wanted:
        return weights.new_empty(0)
    _, entries = _indices(weights, window)
    terms = _widen(weights).sum(0).flatten(1)
    sums = terms.new_zeros(weights.shape[1], *[2 * window.size - 1] * (weights.ndim - 3))
    return sums.flatten(1).index_add(1, entries.flatten(), terms).view(sums.shape)


def _like(x: Tensor, *results: Tensor) -> tuple[Tensor, ...]:
    return tuple(result.to(x.dtype).contiguous() for result in results)


def qk(
    query: Tensor, key: Tensor, rpb: Tensor | None, kernel_size: int, dilation: Dilation = None
) -> Tensor:
    window = _Window(kernel_size, dilation)
    return _scores(query, key, rpb, window).to(query.dtype).contiguous()


def qk_backward(
    grad: Tensor,
    query: Tensor,
    key: Tensor,
    kernel_size: int,
    bias_gradient: bool,
    dilation: Dilation = None,
) -> tuple[Tensor, ...]:
    """Return the gradients of query, key and rpb. The last is empty without `bias_gradient`."""
    window = _Window(kernel_size, dilation)
    return _like(
        query,
        _gather(grad, key, window),
        _scatter(grad, query, window),
        _sum_by_offset(grad, window, bias_gradient),
    )


def av(attn: Tensor, value: Tensor, kernel_size: int, dilation: Dilation = None) -> Tensor:
    window = _Window(kernel_size, dilation)
    return _gather(attn, value, window).to(value.dtype).contiguous()


def av_backward(
    grad: Tensor, attn: Tensor, value: Tensor, kernel_size: int, dilation: Dilation = None
) -> tuple[Tensor, ...]:
    """Return the gradients of attn and value."""
    window = _Window(kernel_size, dilation)
    return _like(value, _scores(grad, value, None, window), _scatter(attn, grad, window))


def fused(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    rpb: Tensor | None,
    kernel_size: int,
    scale: float,
    heads_last: bool,
    dilation: Dilation = None,
) -> tuple[Tensor, Tensor]:
    """Return the result and, for the backward pass, the log-sum-exp of each query's logits."""
    window = _Window(kernel_size, dilation)
    heads = -2 if heads_last else 1
    query, key, value = (x.movedim(heads, 1) for x in (query, key, value))
    logits = _scores(_widen(query) * scale, key, rpb, window)
    out = _gather(logits.softmax(-1), value, window).movedim(1, heads)
    return out.to(query.dtype).contiguous(), logits.detach().logsumexp(-1).contiguous()


def fused_backward(
    grad: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    rpb: Tensor | None,
    out: Tensor,
    log_sum: Tensor,
    kernel_size: int,
    scale: float,
    heads_last: bool,
    bias_gradient: bool,
    dilation: Dilation = None,
) -> tuple[Tensor, ...]:
    """Return the gradients of query, key, value and rpb, given the results of `fused`."""
    window = _Window(kernel_size, dilation)
    heads = -2 if heads_last else 1
    grad, query, key, value, out = (x.movedim(heads, 1) for x in (grad, query, key, value, out))
    weights = (_scores(_widen(query) * scale, key, rpb, window) - log_sum[..., None]).exp()
    mean = (_widen(grad) * out).sum(-1, keepdim=True)
    grad_logits = weights * (_scores(grad, value, None, window) - mean)
    return _like(
        query,
        scale * _gather(grad_logits, key, window).movedim(1, heads),
        scale * _scatter(grad_logits, query, window).movedim(1, heads),
        _scatter(weights, grad, window).movedim(1, heads),
        _sum_by_offset(grad_logits, window, bias_gradient),
    )
