"""The discriminators' swapped layers, against their definitions."""

from types import SimpleNamespace

import pytest
import torch
from torch import nn
from torch.nn import functional

import hatch_cuda_kernels as hck
from hatch_cuda_kernels.compat.swaps import stylegan3
from hatch_cuda_kernels.compat.swaps.stylegan2_block import residual_block


@pytest.fixture
def swapped_forward():
    layer, block = SimpleNamespace(forward=lambda *_: "own"), SimpleNamespace(forward=None)
    stylegan3.swap_discriminator(SimpleNamespace(Conv2dLayer=layer, DiscriminatorBlock=block))
    return layer.forward


def convolution_layer(device, side, down, activation, bias, clamp):
    """The attributes of StyleGAN3's Conv2dLayer, in float64."""
    options = {"device": device, "dtype": torch.float64, "requires_grad": True}
    return SimpleNamespace(
        weight=torch.randn(3, 4, side, side, **options),
        bias=torch.randn(3, **options) if bias else None,
        resample_filter=hck.setup_filter([[1, 2, 4], [3, 1, 1]], device),
        up=1,
        down=down,
        padding=side // 2,
        activation=activation,
        conv_clamp=clamp,
        weight_gain=0.3,
        act_gain=1.5,
    )


@pytest.mark.parametrize(("side", "down"), [(3, 1), (1, 1), (3, 2), (1, 2), (3, 3)])
@pytest.mark.parametrize(
    "kind", [("lrelu", True, 1), ("lrelu", False, None), ("linear", False, None)]
)
def test_stylegan3_s_discriminator_layer(
    device, assert_close, with_penalty, swapped_forward, side, down, kind
):
    layer = convolution_layer(device, side, down, *kind)
    x = torch.randn(2, 4, 12, 6, device=device, dtype=torch.float64, requires_grad=True)
    blurred = functional.pad(x, [layer.padding] * 4)
    if down > 1:  # the filter is 3 wide and 2 high
        pads = [(4 - down) // 2, (3 - down) // 2, (3 - down) // 2, (2 - down) // 2]
        blurred = hck.upfirdn2d(blurred, layer.resample_filter, padding=pads, impl="ref")
    y = functional.conv2d(blurred, 0.3 * layer.weight, stride=down)
    clamp = layer.conv_clamp and 0.7 * layer.conv_clamp
    expected = hck.bias_act(y, layer.bias, act=kind[0], gain=1.5 * 0.7, clamp=clamp, impl="ref")
    actual = swapped_forward(layer, x, gain=0.7)
    leaves = [each for each in (x, layer.weight, layer.bias) if each is not None]
    for pair in zip(with_penalty(actual, leaves), with_penalty(expected, leaves), strict=True):
        assert_close(*pair, slack=10)


@pytest.mark.parametrize(
    "change",
    [
        {"activation": "tanh"},
        {"activation": "linear"},
        {"activation": "linear", "bias": None, "conv_clamp": 1},
        {"up": 2},
        {"padding": [1, 0]},
        {"padding": -1},
        {"resample_filter": None},
    ],
    ids=str,
)
def test_stylegan3_s_other_layers_keep_their_own_code(swapped_forward, change):
    layer = convolution_layer("cpu", 3, 2, "lrelu", True, None)
    vars(layer).update(change)
    assert swapped_forward(layer, torch.ones(1, 4, 4, 4)) == "own"


def test_stylegan3_s_layer_keeps_its_own_code_under_autocast(swapped_forward):
    with torch.autocast("cpu"):
        layer = convolution_layer("cpu", 3, 2, "lrelu", True, None)
        assert swapped_forward(layer, torch.ones(1, 4, 4, 4)) == "own"


class Blur(nn.Module):
    def __init__(self, pad):
        super().__init__()
        self.pad, self.kernel = pad, nn.Buffer(torch.rand(4, 4))

    def forward(self, x):
        return hck.upfirdn2d_stylegan2(x, self.kernel, pad=self.pad)


class EqualConv2d(nn.Module):
    def __init__(self, side, stride, padding):
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.randn(4, 4, side, side)), None
        self.scale, self.stride, self.padding = 0.2, stride, padding

    def forward(self, x):
        return functional.conv2d(x, self.scale * self.weight, self.bias, self.stride, self.padding)


class ResBlock(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1 = nn.Sequential(EqualConv2d(3, 1, 1), hck.FusedLeakyReLU(4))
        self.conv2 = nn.Sequential(Blur((2, 2)), EqualConv2d(3, 2, 0), hck.FusedLeakyReLU(4))
        self.skip = nn.Sequential(Blur((1, 1)), EqualConv2d(1, 2, 0))

    def forward(self, x):
        return (self.conv2(self.conv1(x)) + self.skip(x)) / 2**0.5


@pytest.fixture
def block_forward():
    parts = {"Blur": Blur, "EqualConv2d": EqualConv2d, "FusedLeakyReLU": hck.FusedLeakyReLU}
    return residual_block(SimpleNamespace(ResBlock=ResBlock, **parts))


@pytest.mark.parametrize("learns_blur", [False, True])
def test_stylegan2_s_residual_block(device, assert_close, with_penalty, block_forward, learns_blur):
    block = ResBlock().to(device)
    x = torch.randn(2, 4, 8, 8, device=device, requires_grad=True)
    leaves = [x, *block.parameters()]
    if learns_blur:
        leaves.append(block.conv2[0].kernel.requires_grad_())
    actual = block_forward(block, x)
    nodes = [node.name() for node, _ in actual.grad_fn.next_functions]
    assert nodes == ["_ActivatedConvolutionBackward"] * 2
    for pair in zip(with_penalty(actual, leaves), with_penalty(block(x), leaves), strict=True):
        assert_close(*pair, slack=10)


@pytest.mark.parametrize(
    "change",
    [
        lambda block, patch: block.conv1.append(nn.Tanh()),
        lambda block, patch: patch(block, "conv1", nn.Tanh()),
        lambda block, patch: patch(block.conv1[0], "forward", torch.sin),
        lambda block, patch: patch(block.conv1[0], "padding", "same"),
        lambda block, patch: patch(block.conv2[1], "stride", (2, 2)),
        lambda block, patch: patch(block.conv2[2], "negative_slope", -0.5),
        lambda block, patch: patch(block.skip[1], "bias", torch.randn(4)),
        lambda block, patch: patch(hck.FusedLeakyReLU, "forward", lambda _, x: x.tanh()),
    ],
)
def test_a_changed_stylegan2_block_keeps_its_modules(block_forward, monkeypatch, change):
    block, x = ResBlock(), torch.randn(2, 4, 8, 8)
    change(block, monkeypatch.setattr)
    assert block_forward(block, x).equal(block(x))
