"""Arguments for `hatch-cuda check`."""

from collections.abc import Iterator
from typing import Any

import torch

from hatch_cuda_kernels.activation import reference


def bias_act(device: torch.device, dtype: torch.dtype) -> Iterator[tuple[Any, ...]]:
    def random(*shape: int) -> torch.Tensor:
        return torch.randn(shape, device=device, dtype=dtype)

    for act in reference.FUNCTIONS:
        yield random(3, 5, 17, 19), random(5), 1, act, 0.2, 1.5, None
    yield random(3, 5, 17, 19), random(5), 1, "linear", 0.0, 1.0, 0.7
    yield random(7, 33).t(), random(33), 0, "lrelu", -0.3, 1.0, None
    yield random(2, 9, 11, 6).permute(0, 3, 1, 2), random(6), 1, "lrelu", 0.2, 2**0.5, None
    yield random(101)[1:], None, 1, "swish", 0.0, 1.0, None
    yield random(0, 4), random(4), 1, "relu", 0.0, 1.0, None
    yield random(4, 64, 256, 256), random(64), 1, "lrelu", 0.2, 2**0.5, 256.0


def bias_act_backward(device: torch.device, dtype: torch.dtype) -> Iterator[tuple[Any, ...]]:
    for x, b, *settings in bias_act(device, dtype):
        grad = torch.randn_like(x)
        if reference.output_tells_slope(settings[1], settings[2]):
            yield grad, None, None, reference.bias_act(x, b, *settings), *settings, 1, b is not None
        else:
            yield grad, x, b, None, *settings, 1, b is not None


def bias_act_marked(device: torch.device, dtype: torch.dtype) -> Iterator[tuple[Any, ...]]:
    def random(*shape: int) -> torch.Tensor:
        return torch.randn(shape, device=device, dtype=dtype)

    if dtype == torch.float64:
        return
    # Whole numbers and quarters stay clear of the clamp, where rounding would decide.
    yield random(3, 5, 17, 24).round(), random(5).round() + 0.25, 1, "lrelu", 0.2, 1.5, 2.5
    yield random(2, 9, 11, 16).permute(0, 3, 1, 2), random(16), 1, "relu", 0.0, -1.0, None
    yield random(41)[1:], None, 1, "lrelu", 0.0, 1.0, None
    yield random(0, 8), random(8), 1, "relu", 0.0, 1.0, None
    yield random(4, 64, 256, 256), random(64), 1, "lrelu", 0.2, 2**0.5, 256.0


def bias_act_marked_backward(device: torch.device, dtype: torch.dtype) -> Iterator[tuple[Any, ...]]:
    for x, b, *settings in bias_act_marked(device, dtype):
        _, *marks = reference.bias_act_marked(x, b, *settings)
        layout = reference.is_channels_last(x)
        yield torch.randn_like(x), *marks, layout, *settings[:-1], b is not None
