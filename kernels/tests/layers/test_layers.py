import itertools

import pytest
import torch
from torch.nn import functional

from hatch_cuda_kernels.layers import _ops, reference
from hatch_cuda_kernels.layers.convolution import convolve

DTYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
LAYOUTS = {False: torch.contiguous_format, True: torch.channels_last}


def leaf(*shape, device, dtype=torch.float64):
    return torch.randn(shape, device=device, dtype=dtype, requires_grad=True)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(("first", "second"), list(itertools.product(LAYOUTS, repeat=2)))
@pytest.mark.parametrize(
    ("given", "wanted", "side"), [(51, 56, 70), (56, 51, 9), (3, 8, 6), (300, 300, 4)]
)
def test_modulate(device, assert_close, dtype, first, second, given, wanted, side):
    x = leaf(2, given, side, side, device=device, dtype=dtype).contiguous(
        memory_format=LAYOUTS[first]
    )
    common = min(given, wanted)
    scale = leaf(2, common, device=device, dtype=torch.promote_types(dtype, torch.float32))
    y = _ops.modulate(x, scale, None, wanted, second)[0]
    expected = x[:, :common].double() * scale[:, :, None, None]
    assert y.is_contiguous(memory_format=LAYOUTS[second]) and y.shape[1] == wanted
    assert_close(y[:, :common], expected)
    assert not y[:, common:].any()
    grad = torch.randn_like(y)
    found = torch.autograd.grad(y, (x, scale), grad)
    for pair in zip(
        found, torch.autograd.grad(expected, (x, scale), grad[:, :common].double()), strict=True
    ):
        assert_close(*pair)


def test_modulate_has_second_derivatives(device):
    tensors = (
        leaf(2, 3, 2, 3, device=device),
        leaf(2, 3, device=device),
        leaf(2, 4, 2, 3, device=device),
    )
    assert torch.autograd.gradcheck(lambda *x: _ops.modulate(*x, 4, True), tensors)
    assert torch.autograd.gradgradcheck(lambda *x: _ops.modulate(*x, 4, True), tensors)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(("normalise", "last"), list(itertools.product([False, True], repeat=2)))
@pytest.mark.parametrize("size", [(4, 51, 323, 3), (21, 300, 9, 1), (1, 1, 2, 2), (0, 3, 5, 3)])
def test_demodulate(device, assert_close, dtype, normalise, last, size):
    images, outputs, inputs, side = size
    wide = torch.promote_types(dtype, torch.float32)
    weight = leaf(inputs, outputs, side, side, device=device, dtype=wide).transpose(0, 1)
    styles = leaf(images, inputs, device=device, dtype=wide)
    found = _ops.demodulate(weight, styles, normalise, 0.25, dtype, last)
    exact = weight.double(), styles.double()
    expected = reference.demodulate(*exact, normalise, 0.25, torch.float64, last)
    assert found[0].dtype == dtype and found[0].is_contiguous(memory_format=LAYOUTS[last])
    grads = [torch.randn(each.shape, device=device, dtype=each.dtype) for each in found]
    found += torch.autograd.grad(found, (weight, styles), grads)
    expected += torch.autograd.grad(expected, exact, [grad.double() for grad in grads])
    for pair in zip(found, expected, strict=True):
        assert_close(*pair)


@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
@pytest.mark.parametrize(
    "shape", [(0, 8), (3, 7, 4), (30_001, 64), (70, 100), (9, 256), (9, 260), (9, 1024)]
)
def test_layer_norm(device, assert_close, dtype, shape):
    tensors = [
        leaf(*s, device=device, dtype=torch.float32) for s in (shape, shape[-1:], shape[-1:])
    ]
    y = _ops.layer_norm(*tensors, 1e-5, dtype)
    x, weight, bias = (tensor.double() for tensor in tensors)
    expected = functional.layer_norm(x, shape[-1:], weight, bias)
    assert y.dtype == dtype
    assert_close(y, expected)
    grad = torch.randn_like(y)
    found = torch.autograd.grad(y, tensors, grad)
    for pair in zip(found, torch.autograd.grad(expected, tensors, grad.double()), strict=True):
        assert_close(*pair)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"stride": 2, "padding": (1, 0)},
        {"stride": (3, 1), "dilation": 2, "groups": 2},
        {"transposed": True, "stride": 2, "output_padding": (1, 0), "padding": 1},
        {"transposed": True, "dilation": 2, "output_padding": 1},
    ],
    ids=str,
)
def test_convolve_is_torchs_to_the_second_order(device, assert_close, settings):
    rest = {key: value for key, value in settings.items() if key != "transposed"}
    torchs = functional.conv_transpose2d if "transposed" in settings else functional.conv2d
    shapes = (1, 2, 6, 7), (2, 2 // settings.get("groups", 1), 3, 2), (2,)
    tensors = [leaf(*shape, device=device) for shape in shapes]
    assert_close(convolve(*tensors, **settings), torchs(*tensors, **rest))
    for check in torch.autograd.gradcheck, torch.autograd.gradgradcheck:
        assert check(lambda *x: convolve(*x, **settings), tensors, fast_mode=True, nondet_tol=1e-9)


def test_a_penalty_reaches_the_weight_although_its_first_gradient_was_skipped(device, assert_close):
    x, weight = leaf(1, 2, 5, 5, device=device), leaf(3, 2, 3, 3, device=device)
    found = []
    for function in convolve, functional.conv2d:
        y = function(x, weight).tanh().sum()
        (slope,) = torch.autograd.grad(y, x, create_graph=True)
        found += torch.autograd.grad(slope.square().sum(), weight)
    assert_close(*found)


@pytest.mark.parametrize("is_leaf", [True, False])
def test_a_weight_s_gradient_is_computed_only_if_it_is_asked_for(is_leaf):
    x, weight = leaf(1, 2, 5, 5, device="cpu"), leaf(3, 2, 3, 3, device="cpu")

    def passes(differentiate):
        y = convolve(x, weight if is_leaf else 2 * weight).sum()
        with torch.profiler.profile() as profile:
            differentiate(y)
        return sum(event.name == "aten::convolution_backward" for event in profile.events())

    assert passes(lambda y: torch.autograd.grad(y, x)) == 0
    assert passes(lambda y: torch.autograd.grad(y, [x, weight])) == 1
    assert passes(lambda y: y.backward()) == 1


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_convolution_can_be_transformed_and_traced(assert_close):
    x, weight = leaf(1, 2, 5, 5, device="cpu"), leaf(3, 2, 3, 3, device="cpu")
    (expected,) = torch.autograd.grad(functional.conv2d(x, weight).sum(), x)
    assert_close(torch.func.grad(lambda x: convolve(x, weight).sum())(x), expected)
    assert "PythonOp" not in str(torch.jit.trace(lambda x, w: convolve(x, w), (x, weight)).graph)
