import pytest
import torch
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

import hatch_cuda_kernels as hck
from hatch_cuda_kernels.activation.functional import MARKED_SIZE
from hatch_cuda_kernels.layers.activated_convolution import (
    Blur,
    Layer,
    LeakyReLU,
    activated_convolution,
)


def problem(device, channels=2, side=5, dtype=torch.float64):
    shapes = (2, channels, side, side), (channels, channels, 3, 3), (channels,)
    leaves = [torch.randn(size, device=device, dtype=dtype, requires_grad=True) for size in shapes]
    blur = Blur(torch.rand(4, 3, device=device) / 4, 1, [2, 1, 2, 2])
    return leaves, Layer(blur, 0.25, 2, 0, LeakyReLU(0.2, 1.5, 2))


def separately(x, weight, bias, layer):
    x = hck.upfirdn2d(x, layer.blur.taps, padding=layer.blur.padding)
    y = functional.conv2d(x, (layer.weight_gain * weight).to(x.dtype), stride=layer.stride)
    return hck.bias_act(y, bias.to(x.dtype), 1, "lrelu", *layer.activation)


def penalty(y, x):
    (slope,) = torch.autograd.grad(y.sum(), x, create_graph=True)
    return slope.float().square().sum()


@pytest.mark.parametrize("frozen", [None, 0, 1, 2])
def test_gradients_of_two_orders(device, assert_close, frozen):
    leaves, layer = problem(device)
    if frozen is not None:
        leaves[frozen].requires_grad_(False)
    assert_close(activated_convolution(*leaves, layer), separately(*leaves, layer))
    for check in torch.autograd.gradcheck, torch.autograd.gradgradcheck:
        assert check(
            lambda *x: activated_convolution(*x, layer), leaves, fast_mode=True, nondet_tol=1e-9
        )


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32], ids=str)
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)
def test_a_result_that_is_large_enough_for_marks(assert_close, dtype, layout):
    (x, *parameters), layer = problem("cuda", 16, 512, torch.float32)
    x = x.to(dtype, memory_format=layout)
    found = []
    for function in activated_convolution, separately:
        y = function(x, *parameters, layer)
        loss = (y.float().square().sum() + penalty(y, x)) / 1024
        found.append((y, *torch.autograd.grad(loss, [x, *parameters])))
    assert y.numel() >= MARKED_SIZE
    for ours, theirs in zip(*found, strict=True):
        assert_close(ours.to(dtype), theirs, slack=10)


def test_a_penalty_alone_gives_the_bias_a_gradient_of_zero(device, assert_close):
    (x, weight, bias), layer = problem(device)
    expected = torch.autograd.grad(penalty(separately(x, weight, bias, layer), x), weight)[0]
    penalty(activated_convolution(x, weight, bias, layer), x).backward()
    assert_close(weight.grad, expected)
    assert not bias.grad.any()


def test_an_optimiser_may_step_before_the_backward_pass(device, assert_close):
    leaves, layer = problem(device)
    expected = torch.autograd.grad(separately(*leaves, layer).sum(), leaves)
    y = activated_convolution(*leaves, layer)
    with torch.no_grad():
        leaves[1] += 1
        leaves[2] += 1
    for pair in zip(torch.autograd.grad(y.sum(), leaves), expected, strict=True):
        assert_close(*pair)


@pytest.mark.parametrize("is_reentrant", [True, False])
def test_under_a_checkpoint(device, assert_close, is_reentrant):
    leaves, layer = problem(device)
    expected = torch.autograd.grad(separately(*leaves, layer).sum(), leaves)
    checkpoint(activated_convolution, *leaves, layer, use_reentrant=is_reentrant).sum().backward()
    for leaf, grad in zip(leaves, expected, strict=True):
        assert_close(leaf.grad, grad)
