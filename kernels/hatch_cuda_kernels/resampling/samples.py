"""Arguments for `hatch-cuda check`: one large case for speed, then one for each kind of kernel."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from hatch_cuda_kernels.resampling import reference

Arguments = tuple[Any, ...]


def upfirdn2d(device: torch.device, dtype: torch.dtype) -> Iterator[Arguments]:
    def images(*shape: int) -> Tensor:
        return torch.randn(shape, device=device, dtype=dtype, requires_grad=True)

    def taps(*shape: int) -> Tensor:
        return torch.rand(shape, device=device) / shape[-1]

    channels_last = images(2, 21, 19, 16).permute(0, 3, 1, 2).detach().requires_grad_()
    yield images(4, 32, 257, 257), taps(4, 4), [1, 1], [1, 1], [1, 1, 1, 1], False, 4.0
    yield images(2, 3, 37, 41), taps(4, 4), [1, 1], [2, 2], [1, 1, 1, 1], True, 1.0
    yield images(2, 3, 37, 41), taps(12), [2, 2], [1, 1], [6, 5, 6, 5], False, 4.0
    yield images(2, 3, 37, 41), taps(1, 12), [2, 1], [1, 1], [6, 5, 0, 0], False, 1.0
    yield channels_last, taps(4, 4), [2, 2], [1, 1], [2, 1, 2, 1], False, 4.0
    yield images(2, 3, 9, 11), taps(5, 3), [3, 2], [2, 3], [4, -1, 0, 3], False, 1.0
    yield images(2, 3, 9, 11), None, [1, 1], [1, 1], [1, 2, -3, 0], False, 1.0


def filtered_lrelu(device: torch.device, dtype: torch.dtype) -> Iterator[Arguments]:
    """x, b and fu have so few bits that t is exact.

    The gradient jumps where t crosses 0 or the clamp, so rounding must not decide the side.
    """

    def coarse(*shape: int) -> Tensor:
        return torch.randint(-3, 4, shape, device=device) / 4

    def leaf(*shape: int) -> Tensor:
        return coarse(*shape).to(dtype).requires_grad_()

    def case(shape: tuple[int, ...], up: int, fd: tuple[int, ...], pad: int) -> Arguments:
        x, b = leaf(*shape), leaf(shape[1])
        fu = coarse(6 * up) / (2 if up == 2 else 4)
        down_filter = torch.rand(fd, device=device) / 6 ** len(fd)
        return x, fu, down_filter, b, up, 2, [pad, pad - 1] * 2, 2**0.5, 0.25, 1.41, False

    yield case((4, 32, 150, 150), 2, (12,), 9)
    yield case((2, 3, 38, 41), 4, (12,), -6)
    yield case((2, 3, 38, 41), 2, (12, 12), 11)
    yield case((2, 3, 9, 11), 3, (5,), 8)
    yield leaf(2, 3, 37, 41), None, None, leaf(3), 1, 1, [0, 0, 0, 0], 1.0, 1.0, 1.1, False


def filtered_lrelu_backward(device: torch.device, dtype: torch.dtype) -> Iterator[Arguments]:
    for x, fu, fd, b, *settings in filtered_lrelu(device, dtype):
        arguments = x.detach(), fu, fd, b.detach(), *settings
        yield torch.randn_like(reference.filtered_lrelu(*arguments)).requires_grad_(), *arguments
