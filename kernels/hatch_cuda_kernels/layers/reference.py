"""The operators in plain PyTorch. 16-bit inputs are computed in fp32 and rounded once."""

import torch
from torch import Tensor
from torch.nn import functional


def is_channels_last(x: Tensor) -> bool:
    return x.stride(1) == 1 and not x.is_contiguous()


def modulate(
    x: Tensor, scale: Tensor | None, other: Tensor | None, channels: int, channels_last: bool
) -> tuple[Tensor, Tensor]:
    """Scale the channels of x [N, C, H, W], and crop them, or pad them with zeros, to `channels`.

    `scale` is [N, min(C, channels)], in fp32 or for fp64 in fp64. The second result is like it: the
    dot products of x's channels with those of `other`, which is shaped like the first result.
    """
    common = x[:, :channels].to(torch.promote_types(x.dtype, torch.float32))
    y = common if scale is None else common * scale[:, :, None, None]
    y = functional.pad(y, [0, 0, 0, 0, 0, channels - y.shape[1]]).to(x.dtype)
    y = y.clone(memory_format=torch.channels_last if channels_last else torch.contiguous_format)
    if other is None:
        return y, common.new_empty(0)
    return y, (common * other[:, : common.shape[1]]).sum([2, 3]).contiguous()


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, eps: float, dtype: torch.dtype) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], weight, bias, eps).to(dtype).contiguous()


def layer_norm_backward(
    grad: Tensor, x: Tensor, weight: Tensor, eps: float
) -> tuple[Tensor, Tensor]:
    """Return the gradient of x, and those of the weight and the bias as two rows."""
    centred = x - x.mean(-1, keepdim=True)
    factor = (centred.square().mean(-1, keepdim=True) + eps).rsqrt()
    normal, weighted = centred * factor, grad * weight
    slope = (weighted * normal).mean(-1, keepdim=True)
    grad_x = factor * (weighted - weighted.mean(-1, keepdim=True) - slope * normal)
    terms = torch.stack([grad * normal, grad.to(x.dtype)])
    return grad_x.contiguous(), terms.reshape(2, -1, x.shape[-1]).sum(1)
