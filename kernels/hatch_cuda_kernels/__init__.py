"""CUDA operators for StyleGAN2/3, DirectVoxGO and neighbourhood attention."""

from hatch_cuda_kernels.activation import (
    FusedLeakyReLU,
    activation_funcs,
    bias_act,
    fused_leaky_relu,
)
from hatch_cuda_kernels.resampling import (
    downsample2d,
    filter2d,
    filtered_lrelu,
    setup_filter,
    upfirdn2d,
    upfirdn2d_stylegan2,
    upsample2d,
)

__all__ = [
    "FusedLeakyReLU",
    "activation_funcs",
    "bias_act",
    "downsample2d",
    "filter2d",
    "filtered_lrelu",
    "fused_leaky_relu",
    "setup_filter",
    "upfirdn2d",
    "upfirdn2d_stylegan2",
    "upsample2d",
]
