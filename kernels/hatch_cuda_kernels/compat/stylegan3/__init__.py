"""Stand-ins for three modules of StyleGAN3's `torch_utils.ops`."""

from hatch_cuda_kernels.compat.stylegan3 import bias_act, filtered_lrelu, upfirdn2d

__all__ = ["bias_act", "filtered_lrelu", "upfirdn2d"]
