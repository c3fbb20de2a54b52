"""DirectVoxGO's operators at the sizes of its shipped configurations, on synthetic data."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from harness import Case
from torch import Tensor

from hatch_cuda_kernels import voxels
from hatch_cuda_kernels.voxels.reference import compositing, sampling, steps

Arguments = Sequence[Any]

RAYS = 8192
FINE_POINTS, COARSE_POINTS = 2.38e6, 1.49e6
UNBOUNDED = (4096, 1068)


def shell(shape: Sequence[int]) -> Tensor:
    """Return a spherical shell that fills a tenth of the grid, as a surface's gradients do."""
    x, y, z = (torch.linspace(-1, 1, size, device="cuda").square() for size in shape[2:])
    radius = (x[:, None, None] + y[:, None] + z).sqrt()
    return (radius > 0.6) & (radius < 0.741)


def grids(shape: Sequence[int], sparse: bool) -> tuple[Tensor, Tensor]:
    param, grad = torch.randn(shape, device="cuda"), torch.randn(shape, device="cuda")
    return param, grad.mul_(shell(shape)) if sparse else grad


def adam(name: str, operator: str, shape: Sequence[int], sparse: bool = False) -> Case:
    rates = int(operator == "adam_upd_with_perlr")

    def inputs() -> Arguments:
        others = [torch.rand(shape, device="cuda") for _ in range(2 + rates)]
        return *grids(shape, sparse), *others, 10, 0.9, 0.99, 0.1, 1e-8

    passes = 1 + (6 + rates) * (0.1 if sparse else 1)
    functions = getattr(voxels, operator), getattr(steps, operator)
    return Case(name, operator, inputs, *functions, passes * 4e-6 * math.prod(shape))


def total_variation(name: str, shape: Sequence[int], sparse: bool = False) -> Case:
    return Case(
        name,
        "total_variation_add_grad",
        lambda: (*grids(shape, sparse), 0.1, 0.1, 0.1, not sparse),
        voxels.total_variation_add_grad,
        steps.total_variation_add_grad,
        (1.2 if sparse else 3) * 4e-6 * math.prod(shape),
    )


def scene(rays: int = RAYS) -> Arguments:
    """Return rays from cameras around the box [-1, 1]^3 towards its middle, and its corners."""
    origins = 4 * torch.nn.functional.normalize(torch.randn(rays, 3, device="cuda"), dim=1)
    targets = 2 * torch.rand(rays, 3, device="cuda") - 1
    corner = torch.ones(3, device="cuda")
    return origins, (targets - origins) / 4, -corner, corner


def stepping(grid: int) -> Arguments:
    return *scene(), 0.2, 1e9, 1 / grid


def timed_rays() -> tuple[Tensor, Tensor, Tensor, Tensor]:
    origins, directions, *box = stepping(160)[:6]
    return origins, directions, *sampling.infer_t_minmax(origins, directions, *box)


def counting() -> Arguments:
    return *timed_rays()[1:], 1 / 160


def background() -> Arguments:
    origins, directions, _, t_max = timed_rays()
    return origins, directions, t_max, 0.5, 139


def fine_points() -> tuple[Tensor, Tensor, int]:
    points, _, ray_id, *_ = sampling.sample_pts_on_rays(*stepping(160))
    return points, ray_id, RAYS


def unbounded_points() -> tuple[Tensor, Tensor, int]:
    rays, samples = UNBOUNDED
    origins, directions, *box = scene(rays)
    t_min, t_max = sampling.infer_t_minmax(origins, directions, *box, 0.2, 1e9)
    start, chord = origins + t_min[:, None] * directions, (t_max - t_min)[:, None] * directions
    points, _ = sampling.sample_ndc_pts_on_rays(start, chord, *box, samples)
    return points.flatten(0, 1), torch.arange(rays, device="cuda").repeat_interleave(samples), rays


Points = Callable[[], tuple[Tensor, Tensor, int]]


def lookup(points: Points, grid: int) -> Arguments:
    half = torch.full((3,), (grid - 1) / 2, device="cuda")
    return torch.rand(grid, grid, grid, device="cuda") < 0.5, points()[0], half, half.clone()


def densities(points: Points, uniform: bool = True) -> Arguments:
    density = torch.randn(len(points()[0]), device="cuda", requires_grad=True)
    return density, -4.0, 0.5 if uniform else torch.rand_like(density)


def opacities(points: Points) -> Arguments:
    _, ray_id, rays = points()
    return (torch.rand(len(ray_id), device="cuda") / 100).requires_grad_(), ray_id, rays


def distances(columns: int) -> Arguments:
    return torch.rand(4096, columns, device="cuda") / 100, 0.0095


def ray_case(
    name: str, operator: str, inputs: Callable[[], Arguments], megabytes: float, **options: Any
) -> Case:
    functions = getattr(voxels, operator), getattr(sampling, operator)
    return Case(name, operator, inputs, *functions, megabytes, **options)


def opacity_case(name: str, points: Points, count: float) -> Case:
    return Case(
        name,
        "raw2alpha",
        partial(densities, points),
        voxels.Raw2Alpha.apply,
        partial(compositing.opacity, intervals=None),
        8e-6 * count,
        20e-6 * count,
    )


def weight_case(name: str, points: Points, count: float) -> Case:
    return Case(
        name,
        "alpha2weight",
        partial(opacities, points),
        voxels.Alphas2Weights.apply,
        lambda *arguments: compositing.weights(*arguments)[:2],
        16e-6 * count,
        28e-6 * count,
        compiles=False,
    )


CASES = [
    adam("A1", "adam_upd", (1, 12, 160, 160, 160)),
    adam("A2", "masked_adam_upd", (1, 12, 160, 160, 160), sparse=True),
    adam("A3", "masked_adam_upd", (1, 12, 320, 320, 320)),
    adam("A4", "adam_upd_with_perlr", (1, 1, 100, 100, 100)),
    total_variation("T1", (1, 12, 320, 320, 320)),
    total_variation("T2", (1, 9, 384, 341, 128)),
    total_variation("T3", (1, 9, 384, 341, 128), sparse=True),
    ray_case("S1", "sample_pts_on_rays", partial(stepping, 160), 29e-6 * FINE_POINTS),
    ray_case("S2", "sample_pts_on_rays", partial(stepping, 100), 29e-6 * COARSE_POINTS),
    ray_case("S3", "sample_ndc_pts_on_rays", lambda: (*scene(4096), 255), 13e-6 * 4096 * 255),
    ray_case("S4", "sample_bg_pts_on_rays", background, 12e-6 * RAYS * 139),
    ray_case("S1-minmax", "infer_t_minmax", lambda: stepping(160)[:6], 32e-6 * RAYS),
    ray_case("S1-count", "infer_n_samples", counting, 28e-6 * RAYS),
    ray_case("S1-start", "infer_ray_start_dir", lambda: timed_rays()[:3], 52e-6 * RAYS),
    ray_case("M1", "maskcache_lookup", partial(lookup, fine_points, 160), 32),
    ray_case("M2", "maskcache_lookup", partial(lookup, unbounded_points, 320), 58),
    opacity_case("D1", fine_points, FINE_POINTS),
    Case(
        "D1-nonuni",
        "raw2alpha_nonuni",
        partial(densities, fine_points, uniform=False),
        voxels.Raw2Alpha_nonuni.apply,
        lambda density, shift, intervals: compositing.opacity(density, shift, 0.0, intervals),
        12e-6 * FINE_POINTS,
        28e-6 * FINE_POINTS,
    ),
    opacity_case("D2", unbounded_points, math.prod(UNBOUNDED)),
    weight_case("W1", fine_points, FINE_POINTS),
    weight_case("W2", unbounded_points, math.prod(UNBOUNDED)),
    ray_case("C1", "cumdist_thres", partial(distances, 1067), 5e-6 * 4096 * 1067, compiles=False),
    ray_case("C2", "cumdist_thres", partial(distances, 333), 5e-6 * 4096 * 333, compiles=False),
]
