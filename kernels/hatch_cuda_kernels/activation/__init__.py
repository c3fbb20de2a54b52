"""Bias, activation, gain and clamp in one pass."""

from hatch_cuda_kernels.activation.functional import (
    FusedLeakyReLU,
    activation_funcs,
    bias_act,
    fused_leaky_relu,
)

__all__ = ["FusedLeakyReLU", "activation_funcs", "bias_act", "fused_leaky_relu"]
