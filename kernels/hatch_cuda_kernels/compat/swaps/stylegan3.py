"""StyleGAN3, and stylegan2-ada, which has the same operators and discriminator."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from hatch_cuda_kernels import activation, resampling
from hatch_cuda_kernels.compat.swaps.stylegan2 import COLOURS
from hatch_cuda_kernels.layers import modulation
from hatch_cuda_kernels.layers.activated_convolution import (
    Blur,
    Layer,
    LeakyReLU,
    activated_convolution,
    is_count,
)
from hatch_cuda_kernels.layers.convolution import Pair, convolve, is_transformed
from hatch_cuda_kernels.layers.reference import convolution_weight
from hatch_cuda_kernels.resampling.arguments import centred_padding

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
    # The training script turns TF32 off, and without tensor cores cuDNN prefers planes.
    channels_last = x.element_size() == 2
    if demodulate:
        # With rows of length 1, the convolution's result has its input's size, and fits float16.
        weight, s, output_scale = modulation.demodulate(x, w, s, True, shrink, channels_last)
    else:
        weight = convolution_weight(w, x.dtype, channels_last)
        s, output_scale = s * shrink, s.new_full((len(s), len(w)), 1 / shrink)
    return modulation.modulated(
        x,
        weight,
        s if input_gain is None else s * input_gain,
        output_scale,
        functools.partial(convolve, padding=padding),
        len(w),
        computes_channels_last=channels_last,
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
    module.DiscriminatorBlock.forward = _in_channels_last(module.DiscriminatorBlock.forward)
    module.Conv2dLayer.forward = _in_one_node(module.Conv2dLayer.forward)


def _in_channels_last(original: Callable[..., Any]) -> Callable[..., Any]:
    """Turn on a block's own option for channels-last, but not in what is pickled."""

    def forward(self: Any, *args: Any, **kwargs: Any) -> Any:
        chosen, self.channels_last = self.channels_last, self.use_fp16
        try:
            return original(self, *args, **kwargs)
        finally:
            self.channels_last = chosen

    return forward


def _in_one_node(original: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def forward(self: Any, x: Tensor, gain: float = 1) -> Tensor:
        layer = _layer(self, float(gain)) if _is_plain(x) else None
        if layer is None:
            return original(self, x, gain)
        return activated_convolution(x, self.weight, self.bias, layer)

    return forward


def _is_plain(x: Tensor) -> bool:
    if is_transformed() or torch.is_autocast_enabled(x.device.type):
        return False
    # The swapped `conv2d` pads colours for the tensor cores.
    return x.ndim == 4 and x.shape[1] > COLOURS and x.numel() > 0


def _layer(module: Any, gain: float) -> Layer | None:
    """Describe a Conv2dLayer, if it is of a kind that the discriminator has."""
    down, padding, taps = module.down, module.padding, module.resample_filter
    if module.up != 1 or not is_count(padding) or taps is None:
        return None
    weight_gain, relu = float(module.weight_gain), None
    if module.activation == "lrelu":
        clamp = None if module.conv_clamp is None else module.conv_clamp * gain
        slope = activation.activation_funcs["lrelu"].def_alpha
        relu = LeakyReLU(slope, float(module.act_gain) * gain, clamp)
    elif module.activation == "linear" and module.bias is None and module.conv_clamp is None:
        weight_gain *= float(module.act_gain) * gain
    else:
        return None
    if down == 1:
        return Layer(None, weight_gain, 1, padding, relu)
    pads = centred_padding(padding, taps, [(1 - down, -down)] * 2)
    if module.weight.shape[2:] == (1, 1):  # reads only the pixels that the blur keeps
        return Layer(Blur(taps, down, pads), weight_gain, 1, 0, relu)
    return Layer(Blur(taps, 1, pads), weight_gain, down, 0, relu)
