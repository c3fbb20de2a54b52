"""DirectVoxGO."""

import functools
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn import functional

from hatch_cuda_kernels import bias_act, voxels
from hatch_cuda_kernels.compat import dvgo
from hatch_cuda_kernels.hooks import has_hooks
from hatch_cuda_kernels.voxels import _ops

# Rays end at the box, whatever the scene's far plane.
_FAR = 1e9


def render_utils() -> SimpleNamespace:
    return dvgo.render_utils_cuda


def adam_upd() -> SimpleNamespace:
    return dvgo.adam_upd_cuda


def ub360_utils() -> SimpleNamespace:
    return dvgo.ub360_utils_cuda


def total_variation() -> SimpleNamespace:
    """The original weighs X like Z, and the forward-facing configurations were tuned with that."""

    def add_grad(param: Tensor, grad: Tensor, _: Any, wy: Any, wz: Any, dense_mode: Any) -> None:
        voxels.total_variation_add_grad(param, grad, wz, wy, wz, dense_mode)

    return SimpleNamespace(total_variation_add_grad=add_grad)


def swap_grid(module: Any) -> None:
    original = module.DenseGrid.forward

    def forward(self: Any, xyz: Tensor) -> Any:
        places = xyz, self.xyz_min, self.xyz_max
        is_float32 = all(tensor.dtype == torch.float32 for tensor in (self.grid, *places))
        if not is_float32 or any(tensor.requires_grad for tensor in places):
            return original(self, xyz)
        points, *box = xyz.reshape(-1, 3), self.xyz_min, self.xyz_max
        if self.grid.requires_grad and torch.is_grad_enabled():
            # As in the original, the caller may overwrite these before the backward pass.
            points, *box = points.clone(), *torch.stack(box)
        values = _ops.trilinear(self.grid, points, *box)
        return values.view(*xyz.shape[:-1], self.channels).squeeze(-1)

    module.DenseGrid.forward = forward


def swap_rendering(module: Any) -> None:
    for name in "Raw2Alpha", "Raw2Alpha_nonuni", "Alphas2Weights":
        setattr(module, name, getattr(voxels, name))
    original = module.DirectVoxGO.forward

    @functools.wraps(original)
    def forward(
        self: Any,
        rays_o: Tensor,
        rays_d: Tensor,
        viewdirs: Tensor,
        global_step: Any = None,
        **settings: Any,
    ) -> Any:
        # A subclass may place its points otherwise.
        if type(self) is not module.DirectVoxGO or self.rgbnet_full_implicit or rays_o.ndim != 2:
            return original(self, rays_o, rays_d, viewdirs, global_step, **settings)
        return _render(self, rays_o, rays_d, viewdirs, settings, module.segment_coo)

    module.DirectVoxGO.forward = forward


def _compact(mask: Tensor, *tensors: Tensor) -> list[Tensor]:
    """Return the rows that `mask` chooses. Indexing each tensor with it would search it anew."""
    rows = mask.nonzero()[:, 0]
    return [tensor.index_select(0, rows) for tensor in tensors]


def _render(
    model: Any,
    origins: Tensor,
    directions: Tensor,
    views: Tensor,
    settings: dict[str, Any],
    sum_by_index: Callable[..., Tensor],
) -> dict[str, Tensor]:
    rays, step, least = len(origins), settings["stepsize"], model.fast_color_thres
    box = model.xyz_min, model.xyz_max
    points, outside, *places = voxels.sample_pts_on_rays(
        origins, directions, *box, settings["near"], _FAR, step * model.voxel_size
    )[:4]
    # Each point's ray, and for the depth its step along it.
    places = places if settings.get("render_depth") else places[:1]
    wanted = ~outside if model.mask_cache is None else model.mask_cache(points) & ~outside
    points, *places = _compact(wanted, points, *places)

    alpha = model.activate_density(model.density(points), step * model.voxel_size_ratio)
    if least > 0:
        alpha, points, *places = _compact(alpha > least, alpha, points, *places)
    weights, light_left = voxels.Alphas2Weights.apply(alpha, places[0], rays)
    if least > 0:
        weights, alpha, points, *places = _compact(weights > least, weights, alpha, points, *places)

    def along_rays(values: Tensor) -> Tensor:
        sums = values.new_zeros(rays, *values.shape[1:])
        return sum_by_index(src=values, index=places[0], out=sums, reduce="sum")

    colours = _colours(model, model.k0(points), views, places[0])
    results = {
        "alphainv_last": light_left,
        "weights": weights,
        "rgb_marched": along_rays(weights[:, None] * colours)
        + light_left[:, None] * settings["bg"],
        "raw_alpha": alpha,
        "raw_rgb": colours,
        "ray_id": places[0],
    }
    if len(places) > 1:
        results["depth"] = along_rays(weights.detach() * places[1])
    return results


def _colours(model: Any, features: Tensor, views: Tensor, ray_id: Tensor) -> Tensor:
    if model.rgbnet is None:
        return features.sigmoid()
    diffuse, features = (
        (None, features) if model.rgbnet_direct else (features[:, :3], features[:, 3:])
    )
    angles = (views[..., None] * model.viewfreq).flatten(-2)
    codes = torch.cat([views, angles.sin(), angles.cos()], -1).flatten(0, -2)
    layers = list(_layers(model.rgbnet))
    if _starts_with_relu_layer(layers) and not codes.requires_grad:
        # Filling the first columns of gathered rows is quicker than joining two narrow tensors.
        inputs = functional.pad(codes, [features.shape[1], 0]).index_select(0, ray_id)
        inputs[:, : features.shape[1]] = features.detach()
        x, layers = _relu_layer(layers[0], inputs, features), layers[2:]
    else:
        x = torch.cat([features, codes[ray_id]], -1)
    while layers:
        if _starts_with_relu_layer(layers):
            x, layers = _relu_layer(layers[0], x.detach(), x), layers[2:]
        else:
            x, layers = layers[0](x), layers[1:]
    return torch.sigmoid(x if diffuse is None else x + diffuse)


def _layers(module: nn.Module) -> Iterator[nn.Module]:
    if type(module) is nn.Sequential and not has_hooks(module):
        for child in module:
            yield from _layers(child)
    else:
        yield module


def _starts_with_relu_layer(layers: list[nn.Module]) -> bool:
    pair = layers[:2]
    if list(map(type, pair)) != [nn.Linear, nn.ReLU] or any(map(has_hooks, pair)):
        return False
    return not torch.is_autocast_enabled(next(pair[0].parameters()).device.type)


def _relu_layer(linear: Any, x: Tensor, learnt: Tensor) -> Tensor:
    """Run a ReLU with the bias before it, whose gradient then needs no pass of its own."""
    product = _Product.apply(x, learnt, linear.weight)  # type: ignore[no-untyped-call]
    return bias_act(product, linear.bias, act="relu", gain=1)


class _Product(torch.autograd.Function):
    """`x @ weight.T`, where only x's first columns, which are `learnt`, get a gradient."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, learnt: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.width = learnt.shape[1]
        return x @ weight.T

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        _, wants_input, wants_weight = ctx.needs_input_grad
        # In float32, cuBLAS has faster kernels for a transposed right operand.
        rows = weight[:, : ctx.width].T.contiguous()
        return None, grad @ rows.T if wants_input else None, grad.T @ x if wants_weight else None
