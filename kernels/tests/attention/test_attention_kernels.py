"""The kernels against the reference in fp64, whose gradients come from autograd."""

import math
import random

import pytest
import torch

from hatch_cuda_kernels.attention import _ops, neighborhood_attention, reference

pytestmark = pytest.mark.gpu

DTYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]


def leaves(shape, size, dtype):
    """Return query, key, value, rpb and attn."""
    rank = len(shape) - 3
    shapes = [shape] * 3 + [(shape[1], *[2 * size - 1] * rank), (*shape[:-1], size**rank)]
    return [torch.randn(s, device="cuda", dtype=dtype) for s in shapes]


def outcomes(operators, tensors, size, scale, grads, dilation=None):
    """Return each operator's result and gradients, by name."""
    query, key, value, rpb, attn = (x.detach().requires_grad_() for x in tensors)
    calls = {
        "qk": (lambda *x: operators.qk(*x, size, dilation), (query, key, rpb), grads[1]),
        "av": (lambda *x: operators.av(*x, size, dilation), (attn, value), grads[0]),
        "fused": (
            lambda *x: operators.fused(*x, size, scale, False, dilation)[0],
            (query, key, value, rpb),
            grads[0],
        ),
        "unbiased": (
            lambda *x: operators.fused(*x, None, size, scale, False, dilation)[0],
            (query, key, value),
            grads[0],
        ),
    }
    found = {}
    for name, (call, inputs, grad) in calls.items():
        found[name] = out = call(*inputs)
        for index, gradient in enumerate(torch.autograd.grad(out, inputs, grad)):
            found[f"{name} gradient {index}"] = gradient
    return found


@pytest.fixture
def compare(assert_close):
    def run(tensors, size, scale=None, slack=1, arrange=lambda x: x, dilation=None):
        scale = scale or tensors[0].shape[-1] ** -0.5
        grads = [torch.randn_like(tensors[0]), torch.randn_like(tensors[4])]
        actual = outcomes(
            _ops, map(arrange, tensors), size, scale, [*map(arrange, grads)], dilation
        )
        wide = [x.double() for x in (*tensors, *grads)]
        for name, expected in outcomes(
            reference, wide[:5], size, scale, wide[5:], dilation
        ).items():
            print(list(tensors[0].shape), size, name)
            assert actual[name].is_contiguous()
            assert_close(actual[name], expected, slack)

    return run


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((3, 2, 14, 14, 32), 7),
        ((2, 3, 7, 7, 32), 7),
        ((1, 2, 23, 31, 32), 7),
        ((2, 2, 3, 3, 8), 3),
        ((1, 2, 17, 30, 24), 13),
        ((1, 2, 12, 19, 64), 5),
        ((1, 2, 12, 19, 48), 9),
        ((1, 2, 9, 10, 128), 3),
        ((1, 2, 9, 10, 72), 7),
        ((1, 1, 26, 27, 16), 23),
        ((1, 1, 34, 33, 8), 33),
        ((1, 1, 47, 48, 8), 47),
        ((2, 2, 8, 9, 7), 5),
        ((1, 2, 6, 5, 200), 3),
        ((2, 2, 3, 32), 3),
        ((2, 2, 5, 5), 3),
        ((2, 3, 100, 32), 7),
        ((1, 2, 333, 64), 63),
        ((1, 1, 300, 16), 255),
        ((1, 1, 900, 8), 801),
        ((2, 2, 9, 10, 20), 7),
        ((2, 1, 14, 15, 30), 7),
        ((1, 2, 18, 17, 160), 15),
        ((1, 1, 22, 23, 136), 21),
        ((2, 1, 40, 270), 9),
        ((2, 1, 40, 270), 15),
        ((1, 1, 16, 17, 72), 15),
        ((1, 2, 9, 10, 127), 3),
        ((1, 2, 13, 17, 8), 13),
        ((2, 1, 11, 17, 10), 11),
        ((3, 1, 9, 10, 2), 9),
        ((2, 2, 41, 12), 13),
        ((1, 2, 14, 15, 152), 13),
        ((20, 4, 20, 21, 48), 5),
    ],
)
def test_shapes(shape, size, dtype, compare):
    compare(leaves(shape, size, dtype), size)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("shape", "size", "dilation"),
    [
        ((2, 2, 14, 21, 32), 7, [2, 3]),
        ((2, 2, 23, 31, 32), 7, [3, 4]),
        ((1, 2, 13, 17, 20), 3, [4, 1]),
        ((1, 2, 9, 26, 64), 5, [1, 5]),
        ((1, 1, 43, 65, 16), 21, [2, 3]),
        ((2, 2, 50, 16), 5, [7]),
        ((1, 2, 400, 64), 129, [3]),
    ],
)
def test_dilation(shape, size, dilation, dtype, compare):
    compare(leaves(shape, size, dtype), size, dilation=dilation)


@pytest.mark.parametrize("dtype", DTYPES[:2])
@pytest.mark.parametrize("dim", [24, 32, 64, 72, 128])
def test_large_windows_at_any_place_in_a_square(dim, dtype, compare):
    """Without a bias, these reach the blocked kernels on Hopper."""
    choose = random.Random(dim)
    for size in 17, 21, 25:
        image = [size + choose.randrange(20) for _ in range(2)]
        compare(leaves((1, 2, *image, dim), size, dtype), size, arrange=heads_inside)
    compare(leaves((2, 1, 255 + choose.randrange(300), dim), 255, dtype), 255)


@pytest.mark.parametrize("rank", [1, 2])
def test_borders_at_any_place_in_a_tile(rank, compare):
    choose = random.Random(rank)
    for _ in range(20):
        size = choose.choice([3, 5, 7, 9, 11, 13])
        image = [size + choose.randrange(48 // rank) for _ in range(rank)]
        compare(leaves((2, 2, *image, 15), size, torch.float32), size)


@pytest.mark.parametrize("size", [3, 5, 7])
def test_short_windows_at_any_length(size, compare):
    for length in range(size, size + 10):
        compare(leaves((2, 3, length, 8 * (1 + length % 3)), size, torch.float16), size)


@pytest.mark.parametrize("dtype", DTYPES[:3])
@pytest.mark.parametrize("size", [3, 5, 7, 9, 11, 13])
@pytest.mark.parametrize("rank", [1, 2])
def test_short_windows_with_any_head_size(rank, size, dtype, compare):
    """Many of these reach the direct and paired kernels, with crews and bands of all sizes."""
    for extra, dim in enumerate([2, 8, 6, 12, 32, 76, 144, 186]):
        image = [size + extra, size + 9 - extra][:rank]
        compare(leaves((3, 2, *image, dim), size, dtype), size)


@pytest.mark.parametrize(
    "shape", [(2, 2, 1, 1, 8), (2, 2, 1, 20, 8), (2, 2, 5, 1, 8), (1, 1, 1, 3)]
)
def test_a_window_of_one_copies_the_values(shape):
    query, key, value, rpb, _ = leaves(shape, 1, torch.float16)
    assert torch.equal(neighborhood_attention(query, key, value, rpb), value)


@pytest.mark.parametrize("dim", [7, 8])
@pytest.mark.parametrize(("shape", "size"), [((48, 3, 40, 41), 3), ((9, 7, 9001), 5)])
def test_several_tiles_to_a_warp(shape, size, dim, compare):
    """An odd head size keeps a call on the tensor cores. With 8, a crew takes several tokens."""
    compare(leaves((*shape, dim), size, torch.float16), size)


def test_staged_kernels_at_any_image_size(compare):
    choose = random.Random(0)
    sides = [*range(7, 24), 29, 30, 43]
    for height, width in zip(sides, choose.sample(sides, len(sides)), strict=True):
        compare(leaves((2, 2, height, width, 32), 7, torch.float16), 7)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("shape", [(211, 7, 7, 8, 32), (37, 3, 17, 19, 32)])
def test_several_images_to_a_block(shape, dtype, compare):
    compare(leaves(shape, 7, dtype), 7)


@pytest.mark.parametrize("size", [5, 7])
@pytest.mark.parametrize("bias", ["none", "frozen", "masking"])
def test_bias_without_a_gradient(bias, size, assert_close):
    *tokens, rpb, _ = leaves((2, 2, 15, 18, 32), size, torch.float16)
    if bias == "masking":
        rpb[:, size:] = -math.inf
    found = []
    for operators, dtype in ((_ops, torch.float16), (reference, torch.float64)):
        inputs = [x.to(dtype).detach().requires_grad_() for x in tokens]
        table = None if bias == "none" else rpb.to(dtype)
        out, _ = operators.fused(*inputs, table, size, 0.2, False)
        found.append((out, *torch.autograd.grad(out, inputs, tokens[0].flip(0).to(dtype))))
    for actual, expected in zip(*found, strict=True):
        assert_close(actual, expected)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("size", [7, 17])
def test_steep_logits(size, dtype, compare):
    compare(leaves((2, 2, 19, 18, 32), size, dtype), size, scale=3.0, slack=4)


def unaligned(x):
    return x.new_empty(x.numel() + 1)[1:].view(x.shape).copy_(x)


def padded_tokens(x):
    return torch.nn.functional.pad(x, (0, 3), value=math.nan)[..., :-3]


def aligned_slice(x):
    return torch.nn.functional.pad(x, (8, 8, 1, 1), value=math.nan)[..., 1:-1, 8:-8]


def heads_inside(x):
    return x.movedim(1, -2).contiguous().movedim(-2, 1)


def channels_outside(x):
    return x.mT.contiguous().mT


@pytest.mark.parametrize(("dim", "size"), [(5, 5), (40, 5), (32, 7), (6, 3), (16, 3)])
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32])
@pytest.mark.parametrize(
    "arrange", [unaligned, padded_tokens, aligned_slice, heads_inside, channels_outside]
)
def test_strides(arrange, dtype, dim, size, compare):
    compare(leaves((2, 3, 9, 11, dim), size, dtype), size, arrange=arrange)


@pytest.mark.parametrize(("dim", "size"), [(32, 7), (20, 3)])
def test_results_repeat_exactly(dim, size):
    tensors = leaves((16, 2, 28, 28, dim), size, torch.float16)
    grads = tensors[0], tensors[4]
    first, second = (outcomes(_ops, tensors, size, 0.2, grads) for _ in range(2))
    assert all(torch.equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize("size", [3, 7])
def test_a_nan_key_reaches_only_its_queries(size):
    query, key, value, rpb, _ = leaves((1, 1, 20, 20, 32), size, torch.float16)
    key[0, 0, 9, 9, 0] = math.nan
    spoiled = neighborhood_attention(query, key, value, rpb)[0, 0].isnan()
    near = slice(9 - size // 2, 10 + size // 2)
    assert spoiled[near, near].all()
    assert spoiled.sum() == size**2 * 32


def test_cuda_graph():
    """Capture fails for any launch outside the current stream."""
    tensors = leaves((2, 2, 9, 9, 32), 5, torch.float16)
    arguments = (_ops, tensors, 5, 0.2, (tensors[0], tensors[4]))
    outcomes(*arguments)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = outcomes(*arguments)
    tensors[0].normal_()
    graph.replay()
    assert all(torch.equal(captured[name], x) for name, x in outcomes(*arguments).items())


def test_the_kernels_check_their_own_arguments():
    query, key, value, rpb, attn = leaves((1, 2, 6, 6, 8), 3, torch.float16)
    with pytest.raises(RuntimeError, match="shorter than the kernel size"):
        _ops.qk(query, key, None, 7)
    with pytest.raises(RuntimeError, match="attn must have shape"):
        _ops.av(attn, value, 5)
    with pytest.raises(RuntimeError, match="rpb must be float16"):
        _ops.fused(query, key, value, rpb.float(), 3, 1.0, False)


@pytest.mark.parametrize("size", [5, 7])
def test_offsets_beyond_32_bits(size, compare):
    storage = torch.empty(2**31 + 2**20, device="cuda", dtype=torch.float16)
    starts = iter(range(0, 2**20, 2**16))

    def far_apart(x):
        return storage.as_strided(x.shape, (2**31, *x.stride()[1:]), next(starts)).copy_(x)

    compare(leaves((2, 2, 9, 9, 32), size, torch.float16), size, arrange=far_apart)


@pytest.mark.slow
def test_results_beyond_32_bits():
    """Needs 20 GB."""
    tensors = leaves((1, 2, 64, 64, 32), 7, torch.float16)
    batch = 2**31 // tensors[0].numel() + 1
    many = [x if x.ndim == 3 else x.expand(batch, *x.shape[1:]) for x in tensors]
    for name, (forward, backward) in {
        "qk": (
            lambda x: [_ops.qk(*x[:2], x[3], 7)],
            lambda x, _: _ops.qk_backward(x[4], *x[:2], 7, False)[:2],
        ),
        "fused": (
            lambda x: _ops.fused(*x[:4], 7, 0.2, False),
            lambda x, y: _ops.fused_backward(x[0], *x[:4], *y, 7, 0.2, False, False)[:3],
        ),
    }.items():
        last = []
        for arguments in (tensors, many):
            results = forward(arguments)
            last.append([x[-1].clone() for x in (*results, *backward(arguments, results))])
            del results
        assert all(map(torch.equal, *last)), name
