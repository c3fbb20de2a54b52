"""The Neighborhood Attention Transformer."""

import functools
from typing import Any

import torch
from torch import Tensor, nn

from hatch_cuda_kernels import attention
from hatch_cuda_kernels.compat.swaps import nat_layer
from hatch_cuda_kernels.hooks import is_untouched
from hatch_cuda_kernels.layers import _ops
from hatch_cuda_kernels.layers.convolution import is_transformed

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
        if not tokens[0].is_cuda or _autocast_dtype(tokens[0]) in (None, torch.float16):
            return ours._attend(self, *tokens)
        with torch.autocast("cuda", torch.float16):
            return ours._attend(self, *tokens)

    theirs.forward, theirs._attend = ours.forward, attend
    theirs._axes, theirs.dilation = ours._axes, 1


def swap_classifier(module: Any) -> None:
    original, stock_mlp = module.NATLayer.forward, module.Mlp.forward

    @functools.wraps(original)
    def forward(self: Any, x: Tensor) -> Any:
        if _trains_in_float16(x) and (parameters := _stock_parameters(self, stock_mlp, x)):
            return nat_layer.apply(x, _settings(self, x), *parameters)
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


def _autocast_dtype(x: Tensor) -> torch.dtype | None:
    device = x.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else None


def _trains_in_float16(x: Tensor) -> bool:
    is_cast = _autocast_dtype(x) == torch.float16
    return is_cast and torch.is_grad_enabled() and x.dtype == torch.float32 and not is_transformed()


def _stock_parameters(layer: Any, stock_mlp: Any, x: Tensor) -> list[Tensor] | None:
    """Return the parameters for `nat_layer`, if it computes what the layer's modules would."""
    attn, mlp, drop_path = layer.attn, layer.mlp, layer.drop_path
    if layer.layer_scale or type(mlp).forward is not stock_mlp:
        return None
    if type(attn).forward is not attention.NeighborhoodAttention.forward or attn.dilation != 1:
        return None
    norms, linears = (layer.norm1, layer.norm2), (attn.qkv, attn.proj, mlp.fc1, mlp.fc2)
    dropouts, act = (attn.attn_drop, attn.proj_drop, mlp.drop), mlp.act
    is_stock = (
        all(type(norm) is nn.LayerNorm and _fits_kernel(norm, x) for norm in norms)
        and all(type(linear) is nn.Linear for linear in linears)
        and all(type(each) is nn.Dropout and not (each.training and each.p) for each in dropouts)
        and type(act) is nn.GELU
        and act.approximate == "none"
        and type(drop_path).__name__ in ("DropPath", "Identity")
        and all(map(is_untouched, (attn, mlp, act, drop_path, *norms, *linears, *dropouts)))
    )
    if not is_stock or x.ndim != 4 or not len(x) or min(x.shape[1:3]) < attn.kernel_size:
        return None
    parameters = [tensor for each in (*norms, *linears) for tensor in (each.weight, each.bias)]
    parameters.insert(4, attn.rpb)
    are_learnt = all(
        type(each) is nn.Parameter and each.requires_grad and each.dtype == torch.float32
        for each in parameters
    )
    return parameters if are_learnt else None


def _settings(layer: Any, x: Tensor) -> nat_layer.Settings:
    attn, drop_path = layer.attn, layer.drop_path
    keep = None, None
    if type(drop_path) is not nn.Identity:  # It draws the same numbers as for the branches.
        ones = x.new_ones(len(x), 1, 1, 1, dtype=torch.half)
        keep = drop_path(ones), drop_path(ones)
    eps = layer.norm1.eps, layer.norm2.eps
    return nat_layer.Settings(attn.num_heads, attn.kernel_size, attn.scale, eps, keep)


def _is_plain(norm: Any) -> bool:
    return type(norm) is nn.LayerNorm and norm.bias is not None and is_untouched(norm)


def _fits_kernel(norm: nn.LayerNorm, x: Tensor) -> bool:
    channels = x.shape[-1]
    return channels % 4 == 0 and channels <= _MAX_CHANNELS and norm.normalized_shape == (channels,)


def _normalise_for_linear(norm: nn.LayerNorm, x: Tensor) -> Tensor:
    """Only a linear layer reads the result, so round it at once as autocast then would."""
    if not _fits_kernel(norm, x) or {x.dtype, norm.weight.dtype} != {torch.float32}:
        return nn.LayerNorm.forward(norm, x)
    dtype = _autocast_dtype(x) or x.dtype
    return _ops.layer_norm(x, norm.weight, norm.bias, norm.eps, dtype)
