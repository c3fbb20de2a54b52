"""Arguments for `hatch-cuda check`: one large case for speed, then one for each kind of layout."""

import itertools
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from hatch_cuda_kernels.layers import reference

Samples = Iterator[tuple[Any, ...]]


def modulate(device: torch.device, dtype: torch.dtype) -> Samples:
    def images(*shape: int, last: bool) -> Tensor:
        layout = torch.channels_last if last else torch.contiguous_format
        x = torch.randn(shape, device=device, dtype=dtype)
        return x.contiguous(memory_format=layout).requires_grad_()

    def scales(*shape: int) -> Tensor:
        wide = torch.promote_types(dtype, torch.float32)
        return torch.randn(shape, device=device, dtype=wide, requires_grad=True)

    yield images(4, 51, 150, 150, last=False), scales(4, 51), None, 56, True
    yield images(2, 16, 5, 4, last=True), None, None, 3, False
    for first, second in itertools.product([False, True], repeat=2):
        other = images(2, 13, 7, 9, last=second)
        yield images(2, 16, 7, 9, last=first), scales(2, 13), other, 13, second


def demodulate(device: torch.device, dtype: torch.dtype) -> Samples:
    wide = torch.promote_types(dtype, torch.float32)
    sizes = (4, 512, 323, 3), (19, 5, 270, 1), (1, 8, 3, 2)
    for size, normalise, last in itertools.product(sizes, [True, False], [True, False]):
        images, outputs, inputs, side = size
        shapes = (outputs, inputs, side, side), (images, inputs)
        tensors = (torch.randn(each, device=device, dtype=wide) for each in shapes)
        yield *(tensor.requires_grad_() for tensor in tensors), normalise, 0.25, dtype, last


def demodulate_backward(device: torch.device, dtype: torch.dtype) -> Samples:
    for weight, styles, normalise, shrink, _, last in demodulate(device, dtype):
        results = reference.demodulate(weight, styles, normalise, shrink, dtype, last)
        yield *map(torch.randn_like, results), weight, styles, normalise, shrink, last


def layer_norm(device: torch.device, dtype: torch.dtype) -> Samples:
    if dtype == torch.float64:
        return
    for rows, channels in (25088, 64), (3, 4), (70, 96), (9, 256), (9, 500), (9, 1024):
        shapes = (rows, channels), (channels,), (channels,)
        tensors = (torch.randn(shape, device=device, requires_grad=True) for shape in shapes)
        yield *tensors, 1e-5, dtype


def layer_norm_backward(device: torch.device, dtype: torch.dtype) -> Samples:
    for x, weight, _, eps, _ in layer_norm(device, dtype):
        yield torch.randn_like(x, dtype=dtype), x.detach(), weight.detach(), eps
