"""Neighbourhood attention in PyTorch.

Tensors are [batch, heads, *image, channels], with an image of one or two axes. Windows are gathered
in full, so memory grows with the window's size times the channels. Sums are in fp32 or better.
"""

import torch
from torch import Tensor


def _widen(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _indices(x: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Return each slot's key and bias entry, as flat indices of shape [*image, slots]."""
    keys = entries = torch.zeros(1, dtype=torch.long, device=x.device)
    for length in x.shape[2:-1]:
        query = torch.arange(length, device=x.device)[:, None]
        key = (query - size // 2).clamp(0, length - size) + torch.arange(size, device=x.device)
        entry = key - query + size - 1
        keys = (keys[..., None, :, None] * length + key[:, None]).flatten(-2)
        entries = (entries[..., None, :, None] * (2 * size - 1) + entry[:, None]).flatten(-2)
    return keys, entries


def _windows(x: Tensor, size: int) -> Tensor:
    """Return what each query sees of x: [batch, heads, *image, slots, channels]."""
    keys, _ = _indices(x, size)
    return _widen(x).flatten(2, -2)[:, :, keys]


def _scores(query: Tensor, key: Tensor, rpb: Tensor | None, size: int) -> Tensor:
    scores = (_widen(query)[..., None, :] * _windows(key, size)).sum(-1)
    if rpb is None:
        return scores
    _, entries = _indices(query, size)
    return scores + _widen(rpb).flatten(1)[:, entries]


def _gather(weights: Tensor, x: Tensor, size: int) -> Tensor:
    """Sum, for each query, the weighted tokens of its window."""
    return (_widen(weights)[..., None] * _windows(x, size)).sum(-2)


def _scatter(weights: Tensor, x: Tensor, size: int) -> Tensor:
    """Sum, for each key, the weighted tokens of the queries that see it."""
    keys, _ = _indices(x, size)
    terms = (_widen(weights)[..., None] * _widen(x)[..., None, :]).flatten(2, -2)
    sums = terms.new_zeros(x.shape).flatten(2, -2)
    return sums.index_add(2, keys.flatten(), terms).view(x.shape)


def _sum_by_offset(weights: Tensor, size: int, wanted: bool) -> Tensor:
    if not wanted:
        return weights.new_empty(0)
    _, entries = _indices(weights, size)
    terms = _widen(weights).sum(0).flatten(1)
    sums = terms.new_zeros(weights.shape[1], *[2 * size - 1] * (weights.ndim - 3))
    return sums.flatten(1).index_add(1, entries.flatten(), terms).view(sums.shape)


def _like(x: Tensor, *results: Tensor) -> tuple[Tensor, ...]:
    return tuple(result.to(x.dtype).contiguous() for result in results)


def qk(query: Tensor, key: Tensor, rpb: Tensor | None, kernel_size: int) -> Tensor:
    return _scores(query, key, rpb, kernel_size).to(query.dtype).contiguous()


def qk_backward(
    grad: Tensor, query: Tensor, key: Tensor, kernel_size: int, bias_gradient: bool
) -> tuple[Tensor, ...]:
    """Return the gradients of query, key and rpb. The last is empty without `bias_gradient`."""
    return _like(
        query,
        _gather(grad, key, kernel_size),
        _scatter(grad, query, kernel_size),
        _sum_by_offset(grad, kernel_size, bias_gradient),
    )


def av(attn: Tensor, value: Tensor, kernel_size: int) -> Tensor:
    return _gather(attn, value, kernel_size).to(value.dtype).contiguous()


def av_backward(grad: Tensor, attn: Tensor, value: Tensor, kernel_size: int) -> tuple[Tensor, ...]:
    """Return the gradients of attn and value."""
    return _like(value, _scores(grad, value, None, kernel_size), _scatter(attn, grad, kernel_size))


def fused(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    rpb: Tensor | None,
    kernel_size: int,
    scale: float,
    heads_last: bool,
) -> tuple[Tensor, Tensor]:
    """Return the result and, for the backward pass, the log-sum-exp of each query's logits."""
    heads = -2 if heads_last else 1
    query, key, value = (x.movedim(heads, 1) for x in (query, key, value))
    logits = _scores(_widen(query) * scale, key, rpb, kernel_size)
    out = _gather(logits.softmax(-1), value, kernel_size).movedim(1, heads)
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
) -> tuple[Tensor, ...]:
    """Return the gradients of query, key, value and rpb, given the results of `fused`."""
    heads = -2 if heads_last else 1
    grad, query, key, value, out = (x.movedim(heads, 1) for x in (grad, query, key, value, out))
    weights = (_scores(_widen(query) * scale, key, rpb, kernel_size) - log_sum[..., None]).exp()
    mean = (_widen(grad) * out).sum(-1, keepdim=True)
    grad_logits = weights * (_scores(grad, value, None, kernel_size) - mean)
    return _like(
        query,
        scale * _gather(grad_logits, key, kernel_size).movedim(1, heads),
        scale * _scatter(grad_logits, query, kernel_size).movedim(1, heads),
        _scatter(weights, grad, kernel_size).movedim(1, heads),
        _sum_by_offset(grad_logits, kernel_size, bias_gradient),
    )
