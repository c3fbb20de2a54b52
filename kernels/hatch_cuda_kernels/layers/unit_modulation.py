"""StyleGAN3's demodulation, which first normalises the weight and the styles.

The tensors are small, so the host's time for each call is what counts. The gradient is written out,
since autograd's takes more than twice as many calls.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.linalg import vector_norm

from hatch_cuda_kernels.layers.convolution import is_transformed
from hatch_cuda_kernels.layers.modulation import EPSILON


class _Terms(NamedTuple):
    weight: Tensor
    styles: Tensor
    factors: Tensor
    row_lengths: Tensor
    style_length: Tensor
    weight_energies: Tensor
    style_energies: Tensor


def _terms(weight: Tensor, styles: Tensor) -> _Terms:
    row_lengths, style_length = vector_norm(weight, 2, (1, 2, 3), True), vector_norm(styles)
    weight, styles = weight / row_lengths, styles / style_length
    weight_energies, style_energies = weight.square().sum([2, 3]), styles.square()
    # StyleGAN3 adds its epsilon where the mean squares, not the lengths, are 1.
    epsilon = EPSILON / max(1, weight.shape[1:].numel() * styles.numel())
    with torch.autocast(weight.device.type, enabled=False):
        factors = (style_energies @ weight_energies.T + epsilon).rsqrt()
    return _Terms(
        weight, styles, factors, row_lengths, style_length, weight_energies, style_energies
    )


def _through_length(grad: Tensor, unit: Tensor, length: Tensor, axes: list[int]) -> Tensor:
    """Return the gradient of x from that of `unit`, which is x / `length`."""
    return grad.addcmul(unit, (grad * unit).sum(axes, keepdim=True), value=-1) / length


class _UnitModulation(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, styles: Tensor) -> tuple[Tensor, ...]:
        terms = _terms(weight, styles)
        ctx.save_for_backward(weight, styles, *terms)
        return terms[:3]

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, Tensor]:
        of_weight, of_styles, of_factors = grads
        weight, styles, *saved = ctx.saved_tensors
        # A second derivative needs terms that autograd has followed.
        terms = _terms(weight, styles) if torch.is_grad_enabled() else _Terms(*saved)
        pull = of_factors * terms.factors**3
        on_weight, on_styles = pull.T @ terms.style_energies, pull @ terms.weight_energies
        of_weight = of_weight.addcmul(terms.weight, on_weight[..., None, None], value=-1)
        of_styles = of_styles.addcmul(terms.styles, on_styles, value=-1)
        return (
            _through_length(of_weight, terms.weight, terms.row_lengths, [1, 2, 3]),
            _through_length(of_styles, terms.styles, terms.style_length, [0, 1]),
        )


def unit_modulation(weight: Tensor, styles: Tensor) -> tuple[Tensor, ...]:
    """Return a weight with rows of length 1, styles of length 1 together, and their factors.

    The factors [N, O] give each output channel the variance of the input.
    """
    styles = styles.to(weight.dtype)
    if is_transformed() or torch.is_autocast_enabled(weight.device.type):
        return _terms(weight, styles)[:3]
    return tuple(_UnitModulation.apply(weight, styles))  # type: ignore[no-untyped-call]
