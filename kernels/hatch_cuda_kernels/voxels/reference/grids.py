"""Reading a grid [1, C, X, Y, Z] between its voxels."""

import itertools
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from .checks import WIDE_FLOATS, check, check_rank, check_supported


def _check_points(
    shape: Sequence[int], like: Tensor, xyz: Tensor, xyz_min: Tensor, xyz_max: Tensor
) -> None:
    if len(shape) != 5 or shape[0] != 1:
        raise RuntimeError(f"the grid must have shape [1, C, X, Y, Z], not {list(shape)}")
    check_rank(xyz, "xyz", 2)
    check((xyz.shape[0], 3), like.dtype, xyz=xyz)
    check((3,), like.dtype, xyz_min=xyz_min, xyz_max=xyz_max)
    check_supported(like, WIDE_FLOATS)


def _corners(
    shape: Sequence[int], xyz: Tensor, xyz_min: Tensor, xyz_max: Tensor
) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield each point's flat index and weight, for each of the eight voxels around it."""
    shares = ((xyz - xyz_min) / (xyz_max - xyz_min)).detach().unbind(1)
    for steps in itertools.product((0, 1), repeat=3):
        flat, weight = torch.zeros_like(shares[0], dtype=torch.long), torch.ones_like(shares[0])
        for share, size, step in zip(shares, shape[2:], steps, strict=True):
            at = (share * (size - 1)).nan_to_num(-2).clamp(-2, size)
            index = at.floor() + step
            weight = weight * (1 - (at - index).abs()) * ((index >= 0) & (index < size))
            flat = flat * size + index.long().clamp(0, size - 1)
        yield flat, weight


def trilinear(grid: Tensor, xyz: Tensor, xyz_min: Tensor, xyz_max: Tensor) -> Tensor:
    """Return the values [M, C] at the points. The grid's outer voxels lie on the box's faces."""
    _check_points(grid.shape, grid, xyz, xyz_min, xyz_max)
    voxels = grid.flatten(2)[0].T
    values = grid.new_zeros(xyz.shape[0], grid.shape[1])
    for flat, weight in _corners(grid.shape, xyz, xyz_min, xyz_max):
        values = values + weight[:, None] * voxels[flat]
    return values.contiguous()


def trilinear_backward(
    grad: Tensor, xyz: Tensor, xyz_min: Tensor, xyz_max: Tensor, shape: Sequence[int]
) -> Tensor:
    """Return the grid's gradient, which is channels-last."""
    _check_points(shape, grad, xyz, xyz_min, xyz_max)
    check((xyz.shape[0], shape[1]), grad.dtype, grad=grad)
    sums = grad.new_zeros(shape[2] * shape[3] * shape[4], shape[1])
    for flat, weight in _corners(shape, xyz, xyz_min, xyz_max):
        sums = sums.index_add(0, flat, weight[:, None] * grad)
    return sums.view(1, *shape[2:], shape[1]).movedim(-1, 1)
