"""Result shapes for `torch.compile`, where a reference reads values or loops over columns."""

import torch
from torch import Tensor

from .reference.sampling import Samples


def sample_pts_on_rays(rays_o: Tensor, *_: object) -> Samples:
    rays, points = rays_o.shape[0], torch.library.get_ctx().new_dynamic_size()
    return (
        rays_o.new_empty((points, 3)),
        rays_o.new_empty((points,), dtype=torch.bool),
        rays_o.new_empty((points,), dtype=torch.int64),
        rays_o.new_empty((points,), dtype=torch.int64),
        rays_o.new_empty(rays, dtype=torch.int64),
        rays_o.new_empty(rays),
        rays_o.new_empty(rays),
    )


def cumdist_thres(dist: Tensor, thres: float) -> Tensor:
    return dist.new_empty(dist.shape, dtype=torch.bool)


def weights(alpha: Tensor, ray_id: Tensor, n_rays: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    ranges = ray_id.new_empty(n_rays), ray_id.new_empty(n_rays)
    return alpha.new_empty(alpha.shape), alpha.new_empty(n_rays), *ranges


def alpha2weight(alpha: Tensor, ray_id: Tensor, n_rays: int) -> tuple[Tensor, ...]:
    return alpha.new_empty(alpha.shape), *weights(alpha, ray_id, n_rays)


def weights_backward(alpha: Tensor, *_: object) -> Tensor:
    return alpha.new_empty(alpha.shape)
