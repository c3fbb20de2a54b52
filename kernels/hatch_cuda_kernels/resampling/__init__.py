"""Resampling with FIR filters, and StyleGAN3's filtered leaky ReLU."""

from hatch_cuda_kernels.resampling.functions import (
    downsample2d,
    filter2d,
    filtered_lrelu,
    setup_filter,
    upfirdn2d,
    upfirdn2d_stylegan2,
    upsample2d,
)

__all__ = [
    "downsample2d",
    "filter2d",
    "filtered_lrelu",
    "setup_filter",
    "upfirdn2d",
    "upfirdn2d_stylegan2",
    "upsample2d",
]
