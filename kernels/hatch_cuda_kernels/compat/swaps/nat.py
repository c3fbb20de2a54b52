"""The Neighborhood Attention Transformer."""

import functools
from typing import Any

import torch
from torch import Tensor, nn

from hatch_cuda_kernels import attention
from hatch_cuda_kernels.hooks import has_hooks
from hatch_cuda_kernels.layers import _ops

_MAX_CHANNELS = 1024


def swap_attention(module: Any) -> None:
    _adopt(module.NeighborhoodAttention, attention.NeighborhoodAttention)
    module.NATTENQKRPBFunction = attention.NATTENQKRPBFunction
    module.NATTENAVFunction = attention.NATTENAVFunction


def swap_attention_1d(module: Any) -> None:
    _adopt(module.NeighborhoodAttention1D, attention.NeighborhoodAttention1D)
    module.NATTEN1DQKRPBFunction = attention.NATTEN1DQKRPBFunction
    module.NATTEN1DAVFunction = attention.NATTEN1DAVFunction


def _adopt(theirs: Any, ours: Any) -> None:
    def attend(self: Any, *tokens: Tensor) -> Any:
        # The original computes in float16 under any autocast, and bfloat16 would be less precise.
        is_cast = tokens[0].is_cuda and torch.is_autocast_enabled("cuda")
        if not is_cast or torch.get_autocast_dtype("cuda") == torch.float16:
            return ours._attend(self, *tokens)
        with torch.autocast("cuda", torch.float16):
            return ours._attend(self, *tokens)

    theirs.forward, theirs._attend = ours.forward, attend
    theirs._axes, theirs.dilation = ours._axes, 1


def swap_classifier(module: Any) -> None:
    original = module.NATLayer.forward

    @functools.wraps(original)
    def forward(self: Any, x: Tensor) -> Any:
        # Only for this call, so that a pickle of the layer stays what it was.
        norms = [norm for norm in (self.norm1, self.norm2) if _is_plain(norm)]
        for norm in norms:
            vars(norm)["forward"] = functools.partial(_normalise_for_linear, norm)
        try:
            return original(self, x)
        finally:
            for norm in norms:
                vars(norm).pop("forward", None)

    module.NATLayer.forward = forward


def _is_plain(norm: Any) -> bool:
    is_whole = type(norm) is nn.LayerNorm and norm.bias is not None
    return is_whole and "forward" not in vars(norm) and not has_hooks(norm)


def _normalise_for_linear(norm: nn.LayerNorm, x: Tensor) -> Tensor:
    """Only a linear layer reads the result, so round it at once as autocast then would."""
    channels, device = x.shape[-1], x.device.type
    fits = channels % 4 == 0 and channels <= _MAX_CHANNELS and norm.weight.shape == (channels,)
    if not fits or {x.dtype, norm.weight.dtype} != {torch.float32}:
        return nn.LayerNorm.forward(norm, x)
    dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else x.dtype
    return _ops.layer_norm(x, norm.weight, norm.bias, norm.eps, dtype)
