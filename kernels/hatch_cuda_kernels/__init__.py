"""CUDA operators for StyleGAN2/3, DirectVoxGO and neighbourhood attention."""

from hatch_cuda_kernels.activation import (
    FusedLeakyReLU,
    activation_funcs,
    bias_act,
    fused_leaky_relu,
)

__all__ = ["FusedLeakyReLU", "activation_funcs", "bias_act", "fused_leaky_relu"]
