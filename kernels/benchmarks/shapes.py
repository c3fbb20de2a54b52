"""Seeded random cases, drawn from what the original operators accept in float16 and float32.

The five families take turns. A case's size is log-uniform, so that the original takes from tens of
microseconds to a few milliseconds.
"""

import functools
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import attention
import resampling
import torch
import voxels
from harness import Case, Function
from torch import Tensor

import hatch_cuda_kernels as library

HALF, FLOAT = torch.float16, torch.float32


class Draw(random.Random):
    def size(self, low: float, high: float) -> int:
        return round(math.exp(self.uniform(math.log(low), math.log(high))))

    def images(self, elements: int, least: int = 8) -> tuple[int, int, int, int]:
        """Return [N, C, H, W]. Half of the sizes are the round ones that networks have."""
        height = self.size(least, min(1100, max(least, math.sqrt(elements / 3))))
        width = (
            height if self.random() < 0.7 else max(least, round(height * self.uniform(0.6, 1.6)))
        )
        planes = max(1, elements // (height * width))
        channels = self.size(min(3, planes), min(512, planes))
        if self.random() < 0.5:
            channels = 2 ** int(math.log2(channels))
            height, width = (-(-side // 8) * 8 for side in (height, width))
        return max(1, planes // channels), channels, height, width


def _case(
    operator: str,
    title: str,
    inputs: Callable[[], Any],
    has_gradient: bool = True,
    ours: Function | None = None,
) -> Case:
    function = ours or getattr(library, operator)
    return Case(title, operator, inputs, function, None, 0, 0 if has_gradient else None)


def _title(shape: Any, dtype: torch.dtype, *rest: Any) -> str:
    return " ".join(["x".join(map(str, shape)), f"f{8 * dtype.itemsize}", *map(str, rest)])


def _bias(x: Tensor) -> Tensor:
    return torch.randn(x.shape[1], device="cuda", dtype=x.dtype, requires_grad=True)


def _taps(shape: tuple[int, ...] | None) -> Tensor | None:
    if shape is None:
        return None
    return library.setup_filter(torch.rand(shape) + 0.1, "cuda", separable=len(shape) == 1)


def _activation(draw: Draw) -> Case:
    shape, dtype = draw.images(draw.size(4e6, 1.3e8), least=4), draw.choice([HALF, FLOAT])
    is_stylegan3 = draw.random() < 0.75
    last = is_stylegan3 and draw.random() < 0.3
    act = draw.choice(["lrelu", draw.choice(list(library.activation_funcs))])
    settings = (1, act, None, None, draw.choice([None, 256])) if is_stylegan3 else ()

    def inputs() -> tuple[Any, ...]:
        x = resampling.images(shape, dtype, last)
        return x, _bias(x), *settings

    operator = "bias_act" if is_stylegan3 else "fused_leaky_relu"
    return _case(operator, _title(shape, dtype, "last" * last, *settings[1:2]), inputs)


def _upfirdn2d(draw: Draw) -> Case:
    up, down = draw.choice(
        [(1, 1)] * 3 + [(2, 1), (1, 2)] * 2 + [(4, 1), (1, 4), (3, 1), (1, 3), (2, 2), (3, 2)]
    )
    rate = max(up, down)
    taps = draw.choice([(draw.randint(2, 8),) * 2, (draw.randint(4, 24) + 4 * (rate - 1),)])
    shape, dtype = draw.images(draw.size(4e6, 6e7) // up**2), draw.choice([HALF, FLOAT])
    last = draw.random() < 0.25
    padding = [taps[0] // 2, (taps[0] - 1) // 2] * 2

    def inputs() -> tuple[Any, ...]:
        return resampling.images(shape, dtype, last), _taps(taps), up, down, padding

    return _case(
        "upfirdn2d", _title(shape, dtype, "last" * last, f"up {up} down {down} taps {taps}"), inputs
    )


def _filtered_lrelu(draw: Draw) -> Case:
    up, down = draw.choice([(2, 2)] * 3 + [(4, 2)] * 2 + [(2, 1), (1, 2), (2, 4), (4, 4), (4, 1)])
    reach, is_radial = draw.choice([6, draw.randint(3, 8)]), down == 2 and draw.random() < 0.25
    fu = (reach * up,) if up > 1 else None
    fd = (reach * down,) * (1 + is_radial) if down > 1 else None
    shape = draw.images(draw.size(8e6, 2.5e8) // up**2, least=16)
    dtype = draw.choice([HALF, FLOAT])
    total = sum(taps[0] - 1 for taps in (fu, fd) if taps) - draw.randint(0, 4)
    padding = [(total + 1) // 2, total // 2] * 2

    def inputs() -> tuple[Any, ...]:
        x = resampling.images(shape, dtype)
        filters = fu and resampling.lowpass(fu[0]), fd and resampling.lowpass(fd[0], is_radial)
        return x, *filters, _bias(x), up, down, padding, 2**0.5, 0.2, 256

    return _case("filtered_lrelu", _title(shape, dtype, f"up {up} {fu} down {down} {fd}"), inputs)


def _voxels(draw: Draw) -> Case:
    channels = draw.choice([1, 3, 9, 12])
    side = (draw.size(4e6, 1e8) / channels) ** (1 / 3)
    grid = (1, channels, *(round(side * draw.uniform(0.7, 1.4)) for _ in range(3)))
    count, length = draw.size(1e6, 2e7), draw.size(2, 1500)
    rays, sparse = count // length, draw.random() < 0.5

    def points() -> tuple[Tensor, Tensor, int]:
        ray_id = torch.randint(rays, (count,), device="cuda").sort()[0]
        return 2 * torch.rand(count, 3, device="cuda") - 1, ray_id, rays

    def stepping() -> Any:
        return *voxels.scene(rays), 0.2, 1e9, 1.86 / length

    def along_rays() -> tuple[Tensor, Tensor, int]:
        return library.sample_pts_on_rays(*stepping())[0], *points()[1:]

    def distances() -> Any:
        return torch.rand(rays, length, device="cuda") / 100, 0.0095

    adam = draw.choice(["adam_upd", "masked_adam_upd", "adam_upd_with_perlr"])
    on_grid, on_rays = _title(grid, FLOAT, "sparse" * sparse), f"{rays} rays of {length}"
    case = draw.choice(
        [
            voxels.adam(on_grid, adam, grid, sparse),
            voxels.total_variation(on_grid, grid, sparse),
            voxels.ray_case(on_rays, "sample_pts_on_rays", stepping, 0),
            voxels.ray_case(
                on_rays, "sample_ndc_pts_on_rays", lambda: (*voxels.scene(rays), length), 0
            ),
            voxels.ray_case(
                on_rays,
                "maskcache_lookup",
                functools.partial(voxels.lookup, along_rays, grid[2]),
                0,
            ),
            voxels.ray_case(on_rays, "cumdist_thres", distances, 0),
            voxels.opacity_case(on_rays, points, count),
            voxels.weight_case(on_rays, points, count),
        ]
    )
    return case


def _attention(draw: Draw) -> Case:
    is_image = draw.random() < 0.7
    size = 2 * draw.randint(1, 6) + 1 if is_image else 2 * draw.size(1, 63) + 1
    dim = draw.choice([32, 64, 8 * draw.randint(1, 16), 2 * draw.randint(4, 96)])
    tokens = draw.size(3e7, 6e8) // (dim * size ** (1 + is_image))
    image = (
        [draw.size(max(size, 7), 100) for _ in "yx"]
        if is_image
        else [draw.size(2 * size + 2, 8000)]
    )
    heads = draw.choice([1, 2, 3, 4, 6, 8, 12, 16])
    shape = (max(1, tokens // (heads * math.prod(image))), heads, *image, dim)
    dtype = draw.choice([HALF, FLOAT])
    fused, *halves = attention.cases(_title(shape, dtype, f"window {size}"), shape, dtype, size)
    return draw.choice([fused, fused, *halves])


def random_cases(seed: int, count: int) -> Iterator[Case]:
    families = _activation, _upfirdn2d, _filtered_lrelu, _voxels, _attention
    for n in range(count):
        case = families[n % len(families)](Draw(f"{seed} {n}"))
        yield replace(case, id=f"{n}: {' '.join(case.id.split())}")
