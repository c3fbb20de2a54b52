"""upfirdn2d and filtered_lrelu, at shapes from StyleGAN2 and StyleGAN3."""

from collections.abc import Callable
from typing import Any

import plain
import torch
from harness import Case
from torch import Tensor

from hatch_cuda_kernels import filtered_lrelu, setup_filter, upfirdn2d, upfirdn2d_stylegan2

HALF, FLOAT = torch.float16, torch.float32
Shape = tuple[int, int, int, int]


def images(shape: Shape, dtype: torch.dtype, channels_last: bool = False) -> Tensor:
    x = torch.randn(shape, device="cuda", dtype=dtype)
    return (x.to(memory_format=torch.channels_last) if channels_last else x).requires_grad_()


def blur() -> Tensor:
    return setup_filter([1, 3, 3, 1], device="cuda")


def lowpass(taps: int, radial: bool = False) -> Tensor:
    """Return a sinc, or a radially symmetric jinc, under a Kaiser window. It has 6 taps a phase."""
    position = (torch.arange(taps) - (taps - 1) / 2) * 6 / taps
    window = torch.kaiser_window(taps, periodic=False, beta=5)
    if not radial:
        return setup_filter(torch.sinc(position) * window, device="cuda")
    radius = torch.pi * torch.hypot(position, position[:, None])
    jinc = torch.special.bessel_j1(radius) / radius
    return setup_filter(jinc * torch.outer(window, window), device="cuda")


def stylegan3(id: str, megabytes: float, inputs: Callable[[], tuple[Any, ...]]) -> Case:
    return Case(id, "upfirdn2d", inputs, upfirdn2d, plain.upfirdn2d, megabytes, 2 * megabytes)


def stylegan2(id: str, megabytes: float, inputs: Callable[[], tuple[Any, ...]]) -> Case:
    def sliced(x: Tensor, kernel: Tensor, up: Any, down: Any, pad: tuple[int, ...]) -> Tensor:
        return plain.upfirdn2d(x, kernel, up, down, pad if len(pad) == 4 else pad * 2)

    return Case(id, "upfirdn2d", inputs, upfirdn2d_stylegan2, sliced, megabytes, 2 * megabytes)


def layer(
    id: str,
    megabytes: tuple[float, float],
    shape: Shape,
    dtype: torch.dtype,
    up: int,
    pads: list[int],
    radial: bool = False,
) -> Case:
    def inputs() -> tuple[Any, ...]:
        b = torch.randn(shape[1], device="cuda", dtype=dtype, requires_grad=True)
        filters = lowpass(6 * up), lowpass(12, radial)
        return images(shape, dtype), *filters, b, up, 2, pads * 2, 2**0.5, 0.2, 256

    # The 144 slices of a radial filter take minutes to compile.
    return Case(
        id,
        "filtered_lrelu",
        inputs,
        filtered_lrelu,
        plain.filtered_lrelu,
        *megabytes,
        compiles=not radial,
    )


CASES = [
    stylegan3("U1", 537, lambda: (images((4, 32, 1025, 1025), HALF), blur(), 1, 1, 1, False, 4)),
    stylegan3(
        "U2", 537, lambda: (images((4, 32, 1025, 1025), HALF, True), blur(), 1, 1, 1, False, 4)
    ),
    stylegan3("U3", 336, lambda: (images((4, 32, 1024, 1024), HALF), blur(), 1, 2, 1)),
    stylegan3(
        "U4",
        258,
        lambda: (images((4, 3, 1036, 1036), FLOAT), lowpass(12), 2, 1, [6, 5, 6, 5], False, 4),
    ),
    stylegan2("R1", 1078, lambda: (images((16, 128, 257, 257), FLOAT), 4 * blur(), 1, 1, (1, 1))),
    stylegan2("R2", 1078, lambda: (images((16, 128, 256, 256), FLOAT), blur(), 1, 1, (2, 2))),
    stylegan2("R3", 16, lambda: (images((16, 3, 128, 128), FLOAT), 4 * blur(), 2, 1, (2, 1))),
    stylegan2(
        "R4",
        41,
        lambda: (images((16, 3, 268, 268), FLOAT), lowpass(12)[None], (2, 1), 1, (6, 5, 0, 0)),
    ),
    layer("F1", (891, 1967), (4, 81, 534, 534), HALF, 4, [-6, -9]),
    layer("F2", (891, 2229), (4, 51, 1046, 1046), HALF, 2, [9, 8]),
    layer("F3", (1779, 4447), (4, 102, 1044, 1044), HALF, 2, [11, 10], radial=True),
    layer("F4", (22, 57), (4, 512, 38, 38), FLOAT, 2, [9, 8]),
]
