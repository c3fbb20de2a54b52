"""The operators of stylegan2-pytorch's package `op`."""

from hatch_cuda_kernels.activation import FusedLeakyReLU, fused_leaky_relu
from hatch_cuda_kernels.resampling import upfirdn2d_stylegan2 as upfirdn2d

__all__ = ["FusedLeakyReLU", "fused_leaky_relu", "upfirdn2d"]
