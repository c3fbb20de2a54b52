from hatch_cuda_kernels.activation import activation_funcs, bias_act

__all__ = ["activation_funcs", "bias_act"]
