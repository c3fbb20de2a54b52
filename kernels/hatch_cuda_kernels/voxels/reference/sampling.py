"""Points along rays, and the masks that choose among them."""

import torch
from torch import Tensor

from .checks import WIDE_FLOATS, check, check_rank, check_supported, require

Samples = tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor]


def _check_triples(**tensors: Tensor) -> None:
    name, first = next(iter(tensors.items()))
    check_rank(first, name, 2)
    check((first.shape[0], 3), first.dtype, **tensors)
    check_supported(first, WIDE_FLOATS)


def _outside(points: Tensor, xyz_min: Tensor, xyz_max: Tensor) -> Tensor:
    return ((points < xyz_min) | (points > xyz_max)).any(-1)


def _sample_numbers(rays: Tensor, samples: int) -> Tensor:
    require(0 <= samples <= 2**30, f"N_samples must be from 0 to 2^30, but is {samples}")
    return torch.arange(samples, dtype=rays.dtype, device=rays.device)


def infer_t_minmax(
    rays_o: Tensor, rays_d: Tensor, xyz_min: Tensor, xyz_max: Tensor, near: float, far: float
) -> tuple[Tensor, Tensor]:
    _check_triples(rays_o=rays_o, rays_d=rays_d)
    check((3,), rays_o.dtype, xyz_min=xyz_min, xyz_max=xyz_max)
    speed = rays_d.masked_fill(rays_d == 0, 1e-6)
    low, high = (xyz_min - rays_o) / speed, (xyz_max - rays_o) / speed
    t_min, t_max = torch.minimum(low, high).amax(1), torch.maximum(low, high).amin(1)
    return t_min.clamp(max=far).clamp(min=near), t_max.clamp(max=far).clamp(min=near)


def infer_n_samples(rays_d: Tensor, t_min: Tensor, t_max: Tensor, stepdist: float) -> Tensor:
    require(stepdist > 0, f"stepdist must be positive, but is {stepdist}")
    _check_triples(rays_d=rays_d)
    check(rays_d.shape[:1], rays_d.dtype, t_min=t_min, t_max=t_max)
    steps = (t_max - t_min) * rays_d.norm(dim=1) / stepdist
    return torch.where(steps > 1, steps.ceil(), 1).long()


def infer_ray_start_dir(rays_o: Tensor, rays_d: Tensor, t_min: Tensor) -> tuple[Tensor, Tensor]:
    _check_triples(rays_o=rays_o, rays_d=rays_d)
    check(rays_o.shape[:1], rays_o.dtype, t_min=t_min)
    start, direction = rays_o + t_min[:, None] * rays_d, rays_d / rays_d.norm(dim=1, keepdim=True)
    return start.contiguous(), direction.contiguous()


def sample_pts_on_rays(
    rays_o: Tensor,
    rays_d: Tensor,
    xyz_min: Tensor,
    xyz_max: Tensor,
    near: float,
    far: float,
    stepdist: float,
) -> Samples:
    t_min, t_max = infer_t_minmax(rays_o, rays_d, xyz_min, xyz_max, near, far)
    counts = infer_n_samples(rays_d, t_min, t_max, stepdist)
    start, direction = infer_ray_start_dir(rays_o, rays_d, t_min)
    ray_id = torch.repeat_interleave(counts)
    first = counts.cumsum(0) - counts
    step_id = torch.arange(ray_id.shape[0], device=ray_id.device) - first[ray_id]
    points = start[ray_id] + (step_id.to(start.dtype) * stepdist)[:, None] * direction[ray_id]
    return points, _outside(points, xyz_min, xyz_max), ray_id, step_id, counts, t_min, t_max


def sample_ndc_pts_on_rays(
    rays_o: Tensor, rays_d: Tensor, xyz_min: Tensor, xyz_max: Tensor, N_samples: int
) -> tuple[Tensor, Tensor]:
    _check_triples(rays_o=rays_o, rays_d=rays_d)
    check((3,), rays_o.dtype, xyz_min=xyz_min, xyz_max=xyz_max)
    t = _sample_numbers(rays_o, N_samples) / max(N_samples - 1, 1)
    points = (rays_o[:, None] + t[:, None] * rays_d[:, None]).contiguous()
    return points, _outside(points, xyz_min, xyz_max)


def sample_bg_pts_on_rays(
    rays_o: Tensor, rays_d: Tensor, t_max: Tensor, bg_preserve: float, N_samples: int
) -> Tensor:
    _check_triples(rays_o=rays_o, rays_d=rays_d)
    check(rays_o.shape[:1], rays_o.dtype, t_max=t_max)
    t = t_max[:, None] - 1 + N_samples / (N_samples - _sample_numbers(rays_o, N_samples))
    points = (rays_o[:, None] + t[..., None] * rays_d[:, None]).contiguous()
    size = points.abs().amax(-1, keepdim=True)
    return points * (bg_preserve / size + (1 - bg_preserve) / (size * size))


def maskcache_lookup(
    world: Tensor, xyz: Tensor, xyz2ijk_scale: Tensor, xyz2ijk_shift: Tensor
) -> Tensor:
    check_rank(world, "world", 3)
    check(world.shape, torch.bool, world=world)
    _check_triples(xyz=xyz)
    check((3,), xyz.dtype, xyz2ijk_scale=xyz2ijk_scale, xyz2ijk_shift=xyz2ijk_shift)
    if world.numel() == 0:
        return world.new_zeros(xyz.shape[0])
    position = xyz * xyz2ijk_scale + xyz2ijk_shift
    # Halves round away from zero, unlike in torch.round.
    i, j, k = (position.trunc() + (2 * position.frac()).trunc()).unbind(1)
    x, y, z = world.shape
    inside = (i >= 0) & (i < x) & (j >= 0) & (j < y) & (k >= 0) & (k < z)
    return inside & world[tuple(index.where(inside, 0).long() for index in (i, j, k))]


def cumdist_thres(dist: Tensor, thres: float) -> Tensor:
    check_rank(dist, "dist", 2)
    check_supported(dist, WIDE_FLOATS)
    marks = dist.new_empty(dist.shape, dtype=torch.bool)
    total = dist.new_zeros(dist.shape[0])
    for column in range(dist.shape[1]):
        total = total + dist[:, column]
        marks[:, column] = total > thres
        total = total.masked_fill(marks[:, column], 0)
    return marks
