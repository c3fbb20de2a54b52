"""Shapes from 1024² StyleGAN2 networks (B) and from stylegan2-pytorch at 256² (L)."""

import math

import torch
from harness import Case
from torch import Tensor

from hatch_cuda_kernels.activation import bias_act, fused_leaky_relu, reference


def case(
    id: str,
    shape: tuple[int, ...],
    dtype: torch.dtype = torch.float32,
    clamp: float | None = None,
    layout: torch.memory_format = torch.contiguous_format,
) -> Case:
    stylegan3 = id.startswith("B")

    def inputs() -> tuple[object, ...]:
        x = torch.randn(shape, device="cuda", dtype=dtype).contiguous(memory_format=layout)
        b = torch.randn(shape[1], device="cuda", dtype=dtype)
        settings = (1, "lrelu", None, None, clamp) if stylegan3 else ()
        return x.requires_grad_(), b.requires_grad_(), *settings

    def plain(x: Tensor, b: Tensor, *_: object) -> Tensor:
        return reference.bias_act(x, b, 1, "lrelu", 0.2, math.sqrt(2), clamp)

    ours = bias_act if stylegan3 else fused_leaky_relu
    megabytes = math.prod(shape) * dtype.itemsize / 1e6
    marks = math.prod(shape) / 4e6  # two bits for each element, written and read
    traffic = 2 * megabytes, 4 * megabytes + 2 * marks
    return Case(id, ours.__name__, inputs, ours, plain, *traffic, host=megabytes < 1)


CASES = [
    case("B1", (4, 32, 1024, 1024), torch.float16, 256),
    case("B2", (4, 32, 1024, 1024), torch.float16, 256, torch.channels_last),
    case("B3", (4, 512, 64, 64), clamp=256),
    case("B4", (4, 512)),
    case("L1", (16, 128, 256, 256)),
    case("L2", (16, 512, 64, 64)),
    case("L3", (16, 512)),
]
