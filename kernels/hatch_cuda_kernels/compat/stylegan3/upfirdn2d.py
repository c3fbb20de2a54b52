from hatch_cuda_kernels.resampling import (
    downsample2d,
    filter2d,
    setup_filter,
    upfirdn2d,
    upsample2d,
)
from hatch_cuda_kernels.resampling.arguments import filter_size as _get_filter_size
from hatch_cuda_kernels.resampling.arguments import padding_by_axis as _parse_padding

# StyleGAN3's conv2d_resample imports the two private names.
__all__ = [
    "_get_filter_size",
    "_parse_padding",
    "downsample2d",
    "filter2d",
    "setup_filter",
    "upfirdn2d",
    "upsample2d",
]
