"""The operators in plain PyTorch. 16-bit inputs are computed in fp32 and rounded once."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

EPSILON = 1e-8
# cuDNN's tensor core kernels take 16-bit channels in eights.
ALIGNMENT = 8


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


def convolution_weight(weight: Tensor, dtype: torch.dtype, channels_last: bool) -> Tensor:
    """Cast a weight [O, I, h, w]. A channels-last one is padded with zeros for the tensor cores."""
    if not channels_last:
        return weight.to(dtype).contiguous()
    more_outputs, more_inputs = (-channels % ALIGNMENT for channels in weight.shape[:2])
    padded = functional.pad(weight.to(dtype), [0, 0, 0, 0, 0, more_inputs, 0, more_outputs])
    return padded.clone(memory_format=torch.channels_last)


def _gains(weight: Tensor, styles: Tensor, normalise: bool) -> tuple[Any, Any]:
    """Return the factors of the weight's rows and of the styles. They count as constants."""
    if not normalise:
        return 1, 1
    of_rows = weight.detach().square().sum([1, 2, 3], keepdim=True).rsqrt()
    return of_rows, styles.detach().square().mean().rsqrt()


def _damping(weight: Tensor, styles: Tensor) -> float:
    """StyleGAN3's epsilon, as a share of the product of a row's and all styles' sums of squares."""
    return EPSILON / (weight[0].numel() * max(styles.numel(), 1))


def _terms(weight: Tensor, styles: Tensor, normalise: bool) -> tuple[Tensor, Tensor, Tensor]:
    """Return the factors [N, O], and the energies of the weight [O, I] and the styles [N, I]."""
    weight_energies, style_energies = weight.square().sum([2, 3]), styles.square()
    energies = style_energies @ weight_energies.T
    epsilon: Tensor | float = EPSILON
    if normalise:
        epsilon = _damping(weight, styles) * style_energies.sum() * weight_energies.sum(1)
    return (energies + epsilon).rsqrt(), weight_energies, style_energies


def demodulate(
    weight: Tensor,
    styles: Tensor,
    normalise: bool,
    shrink: float,
    dtype: torch.dtype,
    channels_last: bool,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the weight, input scale [N, I] and output scale [N, O] of a modulated convolution.

    The output scale gives each channel the variance of the input. `shrink` multiplies the input
    scale and divides the output scale. `weight` [O, I, h, w] and `styles` [N, I] are fp32, or for
    a `dtype` of fp64 are fp64.

    With `normalise`, as in StyleGAN3, the weight's rows get a length of 1 and the styles a mean
    square of 1. Those two factors cancel in the convolution, so they are given no gradient. The
    gradients are therefore right for the three results together, and not for one alone.
    """
    weight_gain, style_gain = _gains(weight, styles, normalise)
    weight, styles = weight * weight_gain, styles * style_gain
    return (
        convolution_weight(weight, dtype, channels_last),
        (styles * shrink).contiguous(),
        _terms(weight, styles, normalise)[0] / shrink,
    )


def demodulate_backward(
    of_weight: Tensor,
    of_input_scale: Tensor,
    of_output_scale: Tensor,
    weight: Tensor,
    styles: Tensor,
    normalise: bool,
    shrink: float,
    channels_last: bool,
) -> tuple[Tensor, Tensor]:
    """Return the gradients of `weight` and `styles` from those of `demodulate`'s results."""
    weight_gain, style_gain = _gains(weight, styles, normalise)
    weight, styles = weight * weight_gain, styles * style_gain
    factors, weight_energies, style_energies = _terms(weight, styles, normalise)
    pulls = of_output_scale / shrink * factors**3
    on_weight, on_styles = pulls.T @ style_energies, pulls @ weight_energies
    if normalise:
        on_epsilon = _damping(weight, styles) * pulls.sum(0)
        on_weight = on_weight + (on_epsilon * style_energies.sum())[:, None]
        on_styles = on_styles + on_epsilon @ weight_energies.sum(1)
    of_weight = of_weight[: weight.shape[0], : weight.shape[1]]
    grad_weight = weight_gain * (of_weight - weight * on_weight[:, :, None, None])
    grad_styles = style_gain * (of_input_scale * shrink - styles * on_styles)
    return grad_weight.contiguous(), grad_styles.contiguous()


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
