"""StyleGAN3, and stylegan2-ada, which has the same operators and discriminator."""

import functools
from typing import Any

import torch
from torch import Tensor

from hatch_cuda_kernels import activation, resampling
from hatch_cuda_kernels.layers.convolution import Pair, convolve
from hatch_cuda_kernels.layers.modulation import modulated
from hatch_cuda_kernels.layers.unit_modulation import unit_modulation

# StyleGAN3 trains without loss scaling, so its gradients are mostly subnormal in float16. Smaller
# values round the convolution have larger gradients, which then lose no more than the original's.
_SHRINK = 2.0**-6


def swap_bias_act(module: Any) -> None:
    module.bias_act = activation.bias_act


def swap_upfirdn2d(module: Any) -> None:
    """The module's other functions call this one."""
    module.upfirdn2d = resampling.upfirdn2d


def swap_filtered_lrelu(module: Any) -> None:
    module.filtered_lrelu = resampling.filtered_lrelu


def modulated_conv2d(
    x: Tensor,
    w: Tensor,
    s: Tensor,
    demodulate: bool = True,
    padding: Pair = 0,
    input_gain: Tensor | None = None,
) -> Tensor:
    shrink = _SHRINK if x.dtype == torch.float16 else 1
    if demodulate:
        # With rows of length 1, the convolution's result has its input's size, and fits float16.
        w, s, output_scale = unit_modulation(w, s)
    else:
        output_scale = s.new_ones(len(s), len(w))
    return modulated(
        x,
        w,
        s * (shrink if input_gain is None else shrink * input_gain),
        output_scale / shrink,
        functools.partial(convolve, padding=padding),
        # The training script turns TF32 off, and without tensor cores cuDNN prefers planes.
        computes_channels_last=x.element_size() == 2,
        returns_channels_last=False,
    )


def swap_generator(module: Any) -> None:
    module.modulated_conv2d = modulated_conv2d
    original = module.SynthesisLayer.forward

    def forward(
        self: Any,
        x: Tensor,
        w: Tensor,
        noise_mode: str = "random",
        force_fp32: bool = False,
        update_emas: bool = False,
    ) -> Any:
        if update_emas:  # in one pass over x, and without a copy in float32
            wide = torch.promote_types(x.dtype, torch.float32)
            power = torch.linalg.vector_norm(x.detach(), dtype=wide).square() / x.numel()
            self.magnitude_ema.lerp_(power.to(self.magnitude_ema), 1 - self.magnitude_ema_beta)
        return original(self, x, w, noise_mode, force_fp32)

    module.SynthesisLayer.forward = forward


def swap_discriminator(module: Any) -> None:
    """Turn on the blocks' own option for channels-last, but not in what is pickled."""
    original = module.DiscriminatorBlock.forward

    def forward(self: Any, *args: Any, **kwargs: Any) -> Any:
        chosen, self.channels_last = self.channels_last, self.use_fp16
        try:
            return original(self, *args, **kwargs)
        finally:
            self.channels_last = chosen

    module.DiscriminatorBlock.forward = forward
