from hatch_cuda_kernels.resampling import filtered_lrelu

__all__ = ["filtered_lrelu"]
