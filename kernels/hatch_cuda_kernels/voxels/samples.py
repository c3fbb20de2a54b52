"""Arguments for `hatch-cuda check`. An operator has none in a dtype that it does not take.

Masks and counts are compared exactly, so no sample leaves one to rounding.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from .reference import compositing
from .reference.checks import WIDE_FLOATS

Arguments = Iterator[tuple[Any, ...]]
Device = torch.device | str


def adam(device: Device, dtype: torch.dtype) -> Arguments:
    if dtype == torch.float16:
        return
    for shape in ((0,), (1003,), (1, 12, 64, 64, 64)):
        param, grad, mean, root = (torch.randn(shape, device=device, dtype=dtype) for _ in range(4))
        yield param, grad.relu(), mean, root.square() + 0.1, 3, 0.9, 0.99, 0.1, 1e-8


def adam_with_perlr(device: Device, dtype: torch.dtype) -> Arguments:
    for arguments in adam(device, dtype):
        yield *arguments[:4], torch.rand_like(arguments[0]), *arguments[4:]


def total_variation(device: Device, dtype: torch.dtype) -> Arguments:
    for shape in ((1, 3, 5, 1, 7), (1, 12, 64, 64, 64)):
        for dense in (False, True):
            param, grad = (torch.randn(shape, device=device, dtype=dtype) for _ in range(2))
            yield param, grad.relu(), 0.5, 1.0, 2.0, dense


def _scenes(device: Device, dtype: torch.dtype) -> Iterator[tuple[Tensor, Tensor, Tensor, Tensor]]:
    """Yield rays that start inside a box, and its corners.

    Directions have length 3 and are sums of powers of two, as are the origins. The box is not.
    """
    if dtype not in WIDE_FLOATS:
        return
    corner = torch.tensor([1.0137, 0.9171, 1.2113], device=device, dtype=dtype)
    directions = corner.new_tensor([[1, 2, 2], [2, -1, 2], [-2, 2, -1], [0, 3, 0], [0, 0, -3]])
    for rays in (0, 37, 4096):
        origins = torch.randint(-6, 7, (rays, 3), device=device).to(dtype) / 8
        yield origins, directions[torch.randint(5, (rays,), device=device)], -corner, corner


def infer_t_minmax(device: Device, dtype: torch.dtype) -> Arguments:
    for scene in _scenes(device, dtype):
        yield *scene, -0.25, 0.5


def infer_n_samples(device: Device, dtype: torch.dtype) -> Arguments:
    for origins, directions, _, _ in _scenes(device, dtype):
        yield directions, origins[:, 0], origins[:, 1] + 0.01, 1 / 64


def infer_ray_start_dir(device: Device, dtype: torch.dtype) -> Arguments:
    for origins, directions, _, _ in _scenes(device, dtype):
        yield origins, directions, torch.rand_like(origins[:, 0])


def sample_pts_on_rays(device: Device, dtype: torch.dtype) -> Arguments:
    for scene in _scenes(device, dtype):
        yield *scene, 0.0, 10.0, 1 / 128


def sample_ndc_pts_on_rays(device: Device, dtype: torch.dtype) -> Arguments:
    for scene in _scenes(device, dtype):
        yield *scene, 1
        yield *scene, 129


def sample_bg_pts_on_rays(device: Device, dtype: torch.dtype) -> Arguments:
    for origins, directions, _, _ in _scenes(device, dtype):
        yield origins, directions, torch.rand_like(origins[:, 0]) + 1, 0.5, 139


def maskcache_lookup(device: Device, dtype: torch.dtype) -> Arguments:
    for points in (0, 1001, 2**20) if dtype in WIDE_FLOATS else ():
        world = torch.rand(31, 17, 20, device=device) < 0.5
        xyz = torch.randint(-80, 80, (points, 3), device=device).to(dtype) / 64
        yield world, xyz, xyz.new_tensor([16, 8, 8]), xyz.new_tensor([15, 8, 9.5])


def cumdist_thres(device: Device, dtype: torch.dtype) -> Arguments:
    for shape in ((0, 5), (37, 1), (4096, 333)) if dtype in WIDE_FLOATS else ():
        yield torch.randint(64, shape, device=device).to(dtype) / 64, 1.5


def opacity(device: Device, dtype: torch.dtype) -> Arguments:
    for count in (0, 1003, 2**21):
        density = 2 * torch.randn(count, device=device, dtype=dtype)
        yield density, -2.0, 0.5, None
        yield density, -2.0, 0.0, torch.rand_like(density)


def opacity_backward(device: Device, dtype: torch.dtype) -> Arguments:
    for density, *others in opacity(device, dtype):
        yield density, torch.randn_like(density), *others


def raw2alpha_backward(device: Device, dtype: torch.dtype) -> Arguments:
    for density, shift, *others in opacity(device, dtype):
        yield (density + shift).exp(), torch.randn_like(density), *others


def weights(device: Device, dtype: torch.dtype) -> Arguments:
    # Rays are faint, and end only at the few opaque points.
    for count, rays in ((0, 3), (50, 37), (2**20, 4096)):
        alpha = torch.rand(count, device=device, dtype=dtype) / 64
        alpha[7::499] = 1
        yield alpha, torch.randint(rays, (count,), device=device).sort().values, rays


def weights_backward(device: Device, dtype: torch.dtype) -> Arguments:
    for alpha, ray_id, rays in weights(device, dtype):
        for ordered, function in ((False, compositing.alpha2weight), (True, compositing.weights)):
            *_, last, i_start, i_end = function(alpha, ray_id, rays)
            grads = torch.randn_like(alpha), torch.randn_like(last)
            yield alpha, i_start, i_end, rays, *grads, ordered


def trilinear(device: Device, dtype: torch.dtype) -> Arguments:
    if dtype not in WIDE_FLOATS:
        return
    corner = torch.tensor([1.0, 2.0, 0.5], device=device, dtype=dtype)
    for shape, count in ((1, 12, 40, 41, 42), 100_000), ((1, 1, 3, 1, 5), 77), ((1, 2, 2, 2, 2), 0):
        grid = torch.randn(shape, device=device, dtype=dtype, requires_grad=True)
        yield (
            grid,
            (3 * torch.rand(count, 3, device=device, dtype=dtype) - 1.5) * corner,
            -corner,
            corner,
        )


def trilinear_backward(device: Device, dtype: torch.dtype) -> Arguments:
    for grid, xyz, *box in trilinear(device, dtype):
        grad = torch.randn(len(xyz), grid.shape[1], device=device, dtype=dtype)
        yield grad, xyz, *box, list(grid.shape)
