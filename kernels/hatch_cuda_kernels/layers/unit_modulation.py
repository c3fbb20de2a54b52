"""StyleGAN3's demodulation, which first normalises the weight and the styles.

The tensors are small, so the host's time for each call is what counts. The gradient is written out,
since autograd's takes more than twice as many calls.
"""

import math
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
    style_size: Tensor
    weight_energies: Tensor
    style_energies: Tensor


def _terms(weight: Tensor, styles: Tensor) -> _Terms:
    row_lengths = vector_norm(weight, 2, (1, 2, 3), True)
    style_size = vector_norm(styles) / math.sqrt(styles.numel())
    weight, styles = weight / row_lengths, styles / style_size
    weight_energies, style_energies = weight.square().sum([2, 3]), styles.square()
    # StyleGAN3 adds its epsilon where the rows' mean squares, not their lengths, are 1.
    epsilon = EPSILON / weight.shape[1:].numel()
    with torch.autocast(weight.device.type, enabled=False):
        factors = (style_energies @ weight_energies.T + epsilon).rsqrt()
    return _Terms(weight, styles, factors, row_lengths, style_size, weight_energies, style_energies)


def _through_division(grad: Tensor, unit: Tensor, size: Tensor, along: Tensor) -> Tensor:
    """Return the gradient of x from that of `unit`, which is x / `size`.

    `along` is the multiple of `unit` that `grad` contains, which would only change x's size.
    """
    return grad.addcmul(unit, along, value=-1) / size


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
        with torch.autocast(weight.device.type, enabled=False):
            on_weight, on_styles = pull.T @ terms.style_energies, pull @ terms.weight_energies
        of_weight = of_weight.addcmul(terms.weight, on_weight[..., None, None], value=-1)
        of_styles = of_styles.addcmul(terms.styles, on_styles, value=-1)
        along_rows = (of_weight * terms.weight).sum([1, 2, 3], keepdim=True)
        along_styles = (of_styles * terms.styles).mean()
        return (
            _through_division(of_weight, terms.weight, terms.row_lengths, along_rows),
            _through_division(of_styles, terms.styles, terms.style_size, along_styles),
        )


def unit_modulation(weight: Tensor, styles: Tensor) -> tuple[Tensor, ...]:
    """Return a weight with rows of length 1, styles of mean square 1, and their factors.

    The factors [N, O] give each output channel the variance of the input. They are near 1, so
    their cubes in the gradient fit float16.
    """
    styles = styles.to(weight.dtype)
    if is_transformed() or torch.is_autocast_enabled(weight.device.type):
        return _terms(weight, styles)[:3]
    return tuple(_UnitModulation.apply(weight, styles))  # type: ignore[no-untyped-call]
