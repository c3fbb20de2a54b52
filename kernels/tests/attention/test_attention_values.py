"""What the operators compute, on the reference and on the kernels."""

import itertools
import math

import pytest
import torch

from hatch_cuda_kernels.attention import (
    _ops,
    neighborhood_attention,
    neighborhood_av,
    neighborhood_qk,
    reference,
    samples,
)
from hatch_cuda_kernels.compat import natten


def inputs(device, shape=(2, 2, 5, 6, 8), size=3, dtype=torch.float32):
    shapes = [shape] * 3 + [(shape[1], *[2 * size - 1] * (len(shape) - 3))]
    return [torch.randn(s, device=device, dtype=dtype, requires_grad=True) for s in shapes]


@pytest.mark.parametrize("dim", [1, 8])
def test_windows_slide_inwards(device, dim):
    query = torch.full((1, 1, 5, dim), 1 / dim, device=device)
    key = torch.arange(5.0, device=device)[:, None].expand(1, 1, 5, dim)
    rpb = torch.tensor([[10.0, 20, 30, 40, 50]], device=device)
    logits = natten.NATTEN1DQKRPBFunction.apply(query, key, rpb)
    assert logits[0, 0].tolist() == [
        [30, 41, 52],
        [20, 31, 42],
        [21, 32, 43],
        [22, 33, 44],
        [12, 23, 34],
    ]
    attn = torch.tensor([100.0, 10, 1], device=device).expand(1, 1, 5, 3)
    assert natten.NATTEN1DAVFunction.apply(attn, key)[0, 0, :, 0].tolist() == [
        12,
        12,
        123,
        234,
        234,
    ]


def test_images_follow_the_formula(device, assert_close):
    query, key, value, rpb = inputs(device, (1, 2, 4, 5, 8))
    attn = torch.randn(1, 2, 4, 5, 9, device=device)
    logits, out = torch.zeros_like(attn), torch.zeros_like(value)
    with torch.no_grad():
        for i, j, a, b in itertools.product(range(4), range(5), range(3), range(3)):
            y, x = min(max(i - 1, 0), 1) + a, min(max(j - 1, 0), 2) + b
            product = (query[:, :, i, j] * key[:, :, y, x]).sum(-1)
            logits[:, :, i, j, 3 * a + b] = product + rpb[:, y - i + 2, x - j + 2]
            out[:, :, i, j] += attn[:, :, i, j, 3 * a + b, None] * value[:, :, y, x]
    assert_close(natten.NATTENQKRPBFunction.apply(query, key, rpb), logits)
    assert_close(natten.NATTENAVFunction.apply(attn, value), out)


def test_a_window_as_large_as_the_image_is_full_attention(device, assert_close):
    tokens = inputs(device, (2, 3, 5, 5, 16))[:3]
    expected = torch.nn.functional.scaled_dot_product_attention(
        *(x.double().flatten(2, 3) for x in tokens)
    )
    assert_close(neighborhood_attention(*tokens, kernel_size=5).flatten(2, 3), expected)


@pytest.mark.parametrize("scale", [0.3, 0.0, -1.0])
def test_fused_is_the_three_steps(device, scale, assert_close):
    query, key, value, rpb = inputs(device)
    expected = neighborhood_av(neighborhood_qk(scale * query, key, rpb).softmax(-1), value)
    assert_close(neighborhood_attention(query, key, value, rpb, scale=scale), expected)
    moved = [x.movedim(1, -2) for x in (query, key, value)]
    out = neighborhood_attention(*moved, rpb, scale=scale, heads_last=True)
    assert out.is_contiguous()
    assert_close(out.movedim(-2, 1), expected)


@pytest.mark.parametrize("dim", [3, 8])
def test_a_bias_of_minus_infinity_hides_keys(device, dim, assert_close):
    query, key, value, _ = inputs(device, (1, 1, 40, dim), 21)
    rpb = torch.full((1, 41), -math.inf, device=device)
    rpb[0, 20] = 0
    out = neighborhood_attention(query, key, value, rpb)
    assert_close(out, value)
    assert_close(torch.autograd.grad(out.sum(), value)[0], torch.ones_like(value))


@pytest.mark.parametrize("shape", [(1, 2, 6, 2), (2, 1, 3, 5, 2)])
def test_gradients(device, shape):
    query, key, value, rpb = inputs(device, shape, dtype=torch.float64)
    attn = torch.randn_like(neighborhood_qk(query, key, rpb), requires_grad=True)
    assert torch.autograd.gradcheck(neighborhood_qk, (query, key, rpb))
    assert torch.autograd.gradcheck(neighborhood_av, (attn, value))
    assert torch.autograd.gradcheck(neighborhood_attention, (query, key, value, rpb))
    assert torch.autograd.gradcheck(
        lambda *x: neighborhood_attention(*x, kernel_size=3, heads_last=True),
        [x.detach().movedim(1, -2).requires_grad_() for x in (query, key, value)],
    )


def test_second_order_is_refused(device):
    query, key, value, rpb = inputs(device)
    with pytest.raises(RuntimeError, match="no second-order gradient"):
        out = neighborhood_attention(query, key, value, rpb)
        torch.autograd.grad(out.sum(), query, create_graph=True)


def test_fused_keeps_no_weights(device):
    query, *others = inputs(device, (1, 1, 9, 9, 8), 7)
    sizes = []
    with torch.autograd.graph.saved_tensors_hooks(lambda x: sizes.append(x.numel()), lambda x: x):
        neighborhood_attention(query, *others)
    assert sum(sizes) == 4 * query.numel() + 13 * 13 + 9 * 9


@pytest.mark.parametrize("shape", [(0, 2, 4, 4, 8), (2, 0, 4, 8), (1, 2, 4, 0)])
def test_empty(device, shape):
    query, key, value, rpb = leaves = inputs(device, shape)
    steps = neighborhood_av(neighborhood_qk(query, key, rpb).softmax(-1), value)
    for out in (steps, neighborhood_attention(*leaves)):
        assert out.shape == shape
        for leaf, grad in zip(leaves, torch.autograd.grad(out.sum(), leaves), strict=True):
            assert torch.equal(grad, torch.zeros_like(leaf))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_autocast_keeps_its_own_dtype(device, dtype, assert_close):
    query, key, value, rpb = inputs(device)
    with torch.autocast(device.type, dtype):
        logits = neighborhood_qk(query.to(dtype), key, rpb)
        steps = neighborhood_av(logits.float().softmax(-1), value)
        out = neighborhood_attention(query.to(dtype), key, value, rpb, scale=1.0)
    assert logits.dtype == steps.dtype == out.dtype == dtype
    assert_close(out, reference.fused(query, key, value, rpb, 3, 1.0, False)[0], slack=3)
    assert torch.autograd.grad(out.sum(), rpb)[0].dtype == torch.float32


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x, b: neighborhood_qk(x[0, 0], x[0, 0], b), ValueError, "4 dimensions"),
        (lambda x, b: neighborhood_qk(x, x[:1], b), ValueError, "key must have shape"),
        (lambda x, b: neighborhood_qk(x, x), ValueError, "pass kernel_size"),
        (lambda x, b: neighborhood_qk(x, x, b[:1]), ValueError, r"shape \[2, 5, 5\], not \[1,"),
        (lambda x, b: neighborhood_qk(x, x, b, 5), ValueError, r"rpb must have shape \[2, 9, 9\]"),
        (lambda x, b: neighborhood_qk(x, x, None, 4), ValueError, "odd and positive, not 4"),
        (lambda x, b: neighborhood_qk(x, x, None, 7), ValueError, "shorter than the kernel size"),
        (lambda x, b: neighborhood_qk(x, x, b.half()), TypeError, "rpb must be torch.float32"),
        (lambda x, b: neighborhood_qk(x.int(), x.int(), b), TypeError, "not torch.int32"),
        (lambda x, b: neighborhood_av(x, x), ValueError, "squared, not 8"),
        (lambda x, b: neighborhood_av(x[0], x), ValueError, "attn must have shape"),
        (lambda x, b: neighborhood_attention(x, x, x[..., :4], b), ValueError, "value must have"),
    ],
)
def test_errors(device, call, error, message):
    x, _, _, rpb = inputs(device)
    with pytest.raises(error, match=message):
        call(x, rpb)


@pytest.mark.parametrize("name", _ops.__all__)
def test_registration(device, name):
    operator = getattr(torch.ops.hatch_cuda_kernels_attention__ops, name).default
    for arguments in itertools.islice(getattr(samples, name)(device, torch.float32), 2, 4):
        if not name.endswith("backward"):
            arguments = [x.clone().requires_grad_() if torch.is_tensor(x) else x for x in arguments]
        torch.library.opcheck(operator, tuple(arguments))


@pytest.mark.parametrize(("shape", "dilation"), [((2, 2, 7, 11, 8), (2, 3)), ((2, 2, 14, 8), 4)])
def test_each_phase_of_a_dilation_is_an_image_of_its_own(device, shape, dilation, assert_close):
    query, key, value, rpb = inputs(device, shape)
    out = neighborhood_attention(query, key, value, rpb, scale=1, dilation=dilation)
    steps = dilation if isinstance(dilation, tuple) else [dilation]
    for phase in itertools.product(*map(range, steps)):
        part = (..., *map(slice, phase, [None] * 2, steps), slice(None))
        assert_close(
            out[part], neighborhood_attention(query[part], key[part], value[part], rpb, scale=1)
        )
    weights = neighborhood_qk(query, key, rpb, dilation=dilation).softmax(-1)
    assert_close(neighborhood_av(weights, value, dilation=dilation), out)


@pytest.mark.parametrize(
    ("dilation", "error", "message"),
    [
        (2, ValueError, "kernel size 3 times the dilation"),
        (0, ValueError, "dilation must be a positive int"),
        ((1, 1, 1), ValueError, "each of the 2 spatial axes"),
        (1.5, TypeError, "dilation must be a positive int"),
    ],
)
def test_a_bad_dilation(device, dilation, error, message):
    with pytest.raises(error, match=message):
        neighborhood_attention(*inputs(device), dilation=dilation)


def test_a_dilated_layer_pads_a_short_axis(device, assert_close):
    layer = natten.NeighborhoodAttention(8, 3, 2, dilation=(2, 1)).to(device)
    x = torch.randn(1, 4, 5, 8, device=device)
    assert_close(layer(x), layer(torch.nn.functional.pad(x, [0, 0, 0, 0, 0, 2]))[:, :4])
