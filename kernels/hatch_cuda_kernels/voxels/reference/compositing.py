"""From densities to opacities, and from opacities to weights along rays."""

import torch
from torch import Tensor

from .checks import FLOATS, check, check_rank, check_supported, require, widen

Composite = tuple[Tensor, Tensor, Tensor, Tensor, Tensor]

CUTOFF = 1e-3
"""A ray ends where less than this share of its light is left."""


def _intervals(like: Tensor, interval: float, intervals: Tensor | None) -> Tensor | float:
    check(like.shape, like.dtype, interval=intervals)
    check_supported(like, FLOATS)
    return interval if intervals is None else widen(intervals.detach())


def _softplus(x: Tensor) -> Tensor:
    # The default threshold is too low for float64.
    return torch.nn.functional.softplus(x, threshold=50)


def opacity(density: Tensor, shift: float, interval: float, intervals: Tensor | None) -> Tensor:
    """`intervals`, if given, takes the place of `interval`, here and below."""
    delta = _intervals(density, interval, intervals)
    return -torch.expm1(-delta * _softplus(widen(density) + shift)).to(density.dtype)


def opacity_backward(
    density: Tensor, grad_back: Tensor, shift: float, interval: float, intervals: Tensor | None
) -> Tensor:
    check(density.shape, density.dtype, grad_back=grad_back)
    delta = _intervals(density, interval, intervals)
    x = widen(density) + shift
    slope = delta * x.sigmoid() * torch.exp(-delta * _softplus(x))
    return (widen(grad_back) * slope).to(density.dtype)


def raw2alpha(
    density: Tensor, shift: float, interval: float, intervals: Tensor | None
) -> tuple[Tensor, Tensor]:
    alpha = opacity(density, shift, interval, intervals)
    return (widen(density) + shift).exp().to(density.dtype), alpha


def raw2alpha_backward(
    exp: Tensor, grad_back: Tensor, interval: float, intervals: Tensor | None
) -> Tensor:
    check(exp.shape, exp.dtype, grad_back=grad_back)
    delta = _intervals(exp, interval, intervals)
    e = widen(exp)
    slope = delta * (e / (1 + e)) * torch.exp(-delta * e.log1p())
    return (widen(grad_back) * slope.masked_fill(e.isinf(), 0)).to(exp.dtype)


def _rows(first: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Lay the rays out as rows: return each cell's point, and whether the cell holds one."""
    longest = int(counts.max()) if counts.numel() else 0
    steps = torch.arange(longest, device=first.device)
    return first[:, None] + steps, steps < counts[:, None]


def _spread(values: Tensor, points: Tensor, used: Tensor) -> Tensor:
    return widen(values)[points.where(used, 0)].where(used, 0)


def _transmittance(rows: Tensor) -> Tensor:
    """Return the light that reaches each cell, and in one more column what passes them all."""
    return torch.cat([rows.new_ones(rows.shape[0], 1), 1 - rows], 1).cumprod(1)


def _composite(alpha: Tensor, ray_id: Tensor, n_rays: int) -> Composite:
    check_rank(alpha, "alpha", 1)
    check(alpha.shape, torch.int64, ray_id=ray_id)
    check_supported(alpha, FLOATS)
    if n_rays < 0 or (n_rays == 0 and alpha.shape[0] > 0):
        raise RuntimeError(f"n_rays is {n_rays}, too few for {alpha.shape[0]} points")
    require(bool((ray_id.diff() >= 0).all()), "ray_id must not decrease; sort the points by ray")
    bounds = torch.searchsorted(ray_id.contiguous(), torch.arange(n_rays + 1, device=alpha.device))
    first, counts = bounds[:-1], bounds.diff()
    points, used = _rows(first, counts)
    rows = _spread(alpha, points, used)

    light = _transmittance(rows)
    lit = used & ((light[:, :-1] < CUTOFF).cumsum(1) == 0)
    lengths = lit.sum(1)
    at, reaching = (points[lit],), light[:, :-1][lit]

    is_stray = (ray_id < 0) | (ray_id >= n_rays)
    weight = rows.new_zeros(alpha.shape).masked_fill(is_stray, torch.nan)
    weight = weight.index_put(at, reaching * rows[lit])
    transmittance = rows.new_ones(alpha.shape).index_put(at, reaching.detach())
    last = light.gather(1, lengths[:, None])[:, 0]
    dtype = alpha.dtype
    return weight.to(dtype), transmittance.to(dtype), last.to(dtype), first, first + lengths


def weights(alpha: Tensor, ray_id: Tensor, n_rays: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Like `alpha2weight` without T. An empty ray's range lies between those of its neighbours."""
    weight, _, last, i_start, i_end = _composite(alpha, ray_id, n_rays)
    return weight, last, i_start, i_end


def alpha2weight(alpha: Tensor, ray_id: Tensor, n_rays: int) -> Composite:
    weight, transmittance, last, i_start, i_end = _composite(alpha, ray_id, n_rays)
    has_points = i_start < i_end
    return weight, transmittance, last, i_start * has_points, i_end * has_points


def weights_backward(
    alpha: Tensor,
    i_start: Tensor,
    i_end: Tensor,
    n_rays: int,
    grad_weights: Tensor,
    grad_last: Tensor,
    ordered: bool,
) -> Tensor:
    """`ordered` promises that the ranges are those of `weights`, which saves the kernel a pass."""
    check_rank(alpha, "alpha", 1)
    check(alpha.shape, alpha.dtype, grad_weights=grad_weights)
    check((n_rays,), alpha.dtype, grad_last=grad_last)
    check((n_rays,), torch.int64, i_start=i_start, i_end=i_end)
    check_supported(alpha, FLOATS)
    points, used = _rows(i_start, i_end - i_start)
    rows, grad = _spread(alpha, points, used), _spread(grad_weights, points, used)
    grad_end = widen(grad_last)[:, None]

    light = _transmittance(rows)
    terms = torch.cat([grad * rows, grad_end], 1) * light
    behind, light = terms.flip(1).cumsum(1).flip(1)[:, 1:], light[:, :-1]
    # Only a ray's final point can have alpha = 1, and its term needs no division.
    shadow = torch.where(points == i_end[:, None] - 1, grad_end * light, behind / (1 - rows))
    result = (grad * light - shadow)[used].to(alpha.dtype)
    return alpha.new_zeros(alpha.shape).index_put((points[used],), result)
