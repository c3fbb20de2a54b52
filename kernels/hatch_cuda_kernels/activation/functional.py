"""The calls that StyleGAN code makes."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from hatch_cuda_kernels.activation import _ops, reference

# From this many elements on, the backward pass reads two bits for each in place of the result.
# Below it, allocating them takes the host longer than the GPU saves.
MARKED_SIZE = 1 << 21


@dataclass(frozen=True)
class Activation:
    """What `bias_act` takes for an `alpha` or `gain` of None."""

    def_alpha: float = 0.0
    def_gain: float = 1.0


activation_funcs = {
    **dict.fromkeys(reference.FUNCTIONS, Activation()),
    "relu": Activation(def_gain=math.sqrt(2)),
    "lrelu": Activation(def_alpha=0.2, def_gain=math.sqrt(2)),
    "swish": Activation(def_gain=math.sqrt(2)),
}


def bias_act(
    x: Tensor,
    b: Tensor | None = None,
    dim: int = 1,
    act: str = "linear",
    alpha: float | None = None,
    gain: float | None = None,
    clamp: float | None = None,
    impl: str = "cuda",
) -> Tensor:
    """Return `clip(gain * act(x + b), -clamp, clamp)`, with `b` along axis `dim`.

    `act` is a key of `activation_funcs`, which also holds the defaults of `gain` and of `alpha`,
    the slope of `lrelu`. `impl="ref"` runs plain PyTorch on any device. A channels-last `x` gives a
    channels-last result, any other a contiguous one.
    """
    if act not in activation_funcs:
        raise ValueError(f"bias_act: act must be one of {', '.join(activation_funcs)}, not {act!r}")
    if impl not in ("cuda", "ref"):
        raise ValueError(f"bias_act: impl must be 'cuda' or 'ref', not {impl!r}")
    if b is not None and b.dtype != x.dtype and torch.is_autocast_enabled(x.device.type):
        b = b.to(x.dtype)
    defaults = activation_funcs[act]
    alpha = defaults.def_alpha if alpha is None else float(alpha)
    gain = defaults.def_gain if gain is None else float(gain)
    clamp = None if clamp is None else float(clamp)
    if impl == "ref":
        return reference.bias_act(x, b, dim, act, alpha, gain, clamp)
    if gains_by_marks(x, act, alpha) and x.requires_grad and torch.is_grad_enabled():
        return _ops.bias_act_marked(x, b, dim, act, alpha, gain, clamp)[0]
    return _ops.bias_act(x, b, dim, act, alpha, gain, clamp)


def gains_by_marks(x: Tensor, act: str, alpha: float) -> bool:
    # A traced graph must serve other shapes too. Outside Dynamo, a tracer's size is no int.
    size = None if is_dynamo_compiling() else x.numel()
    pays = type(size) is int and size >= MARKED_SIZE and _ops.__build__.kernel and x.is_cuda
    return pays and reference.can_mark(x, reference.is_channels_last(x), act, alpha)


def fused_leaky_relu(
    input: Tensor, bias: Tensor | None = None, negative_slope: float = 0.2, scale: float = 2**0.5
) -> Tensor:
    """Return `scale * leaky_relu(input + bias)`, contiguous, with `bias` along axis 1."""
    return bias_act(input.contiguous(), bias, 1, "lrelu", negative_slope, scale)


class FusedLeakyReLU(torch.nn.Module):
    """`fused_leaky_relu` with a learnt bias of `channel` elements, which starts at zero."""

    def __init__(
        self, channel: int, bias: bool = True, negative_slope: float = 0.2, scale: float = 2**0.5
    ) -> None:
        super().__init__()
        self.bias = torch.nn.Parameter(torch.zeros(channel)) if bias else None
        self.negative_slope = negative_slope
        self.scale = scale

    def forward(self, input: Tensor) -> Tensor:
        return fused_leaky_relu(input, self.bias, self.negative_slope, self.scale)
