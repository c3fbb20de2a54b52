import itertools
import random

import pytest
import torch

import hatch_cuda_kernels as hck
from hatch_cuda_kernels.resampling import _ops, samples

DTYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
LAST = torch.channels_last


def by_definition(x, f, up, down, padding, flip_filter=False, gain=1):
    """The sum over all pixels, in fp64. It shares no step with the reference."""
    f = torch.ones(1, 1) if f is None else f.double()
    f = (torch.outer(f, f) if f.ndim == 1 else f).to(x.device, torch.float64)
    f = f.flip(0, 1) if flip_filter else f

    def meets(axis):
        length, taps = x.shape[3 - axis], f.shape[1 - axis]
        before, after = padding[2 * axis : 2 * axis + 2]
        outputs = (length * up[axis] + before + after - taps) // down[axis] + 1
        o, i = torch.arange(outputs)[:, None], torch.arange(length)
        tap = o * down[axis] - i * up[axis] + taps - 1 - before
        return (tap == torch.arange(taps)[:, None, None]).to(f)

    rows = torch.einsum("nchw,lpw->nchlp", x.double(), meets(0))
    return gain * torch.einsum(
        "nchkp,koh->ncop", torch.einsum("nchlp,kl->nchkp", rows, f), meets(1)
    )


@pytest.fixture
def compare(assert_close):
    """Checks the result and the gradient of one call against the definition."""

    def run(x, *arguments):
        x, wide = x.detach().requires_grad_(), x.detach().double().requires_grad_()
        y, expected = hck.upfirdn2d(x, *arguments), by_definition(wide, *arguments)
        assert y.dtype == x.dtype
        assert_close(y, expected)
        grad = torch.randn_like(y)
        assert_close(
            torch.autograd.grad(y, x, grad)[0],
            torch.autograd.grad(expected, wide, grad.double())[0],
        )
        return y

    return run


def test_an_impulse_gives_the_filter(device):
    x, f = torch.ones(1, 1, 1, 1, device=device), torch.arange(6.0, device=device).view(2, 3)
    assert torch.equal(hck.upfirdn2d(x, f, padding=(2, 1))[0, 0], f)
    assert torch.equal(hck.upfirdn2d(x, f, padding=(2, 1), flip_filter=True)[0, 0], f.flip(0, 1))


def test_known_values(device):
    x = torch.tensor([[[[1.0, 2, 3, 4]]]], device=device)
    f = torch.tensor([[1.0, 2, 1]], device=device)
    assert hck.upfirdn2d(x, None, up=(2, 1)).flatten().tolist() == [1, 0, 2, 0, 3, 0, 4, 0]
    assert hck.upfirdn2d(x, None, padding=(-1, 2, 0, 0)).flatten().tolist() == [2, 3, 4, 0, 0]
    assert hck.upfirdn2d(x, f, down=(2, 1), padding=(1, 0), gain=2).flatten().tolist() == [8, 24]


def test_random_settings(device, compare):
    draw = random.Random(0)
    for dtype in DTYPES * 15:
        up, down = ([draw.randint(1, 3), draw.randint(1, 3)] for _ in range(2))
        shape = draw.choice([None, [draw.randint(1, 9)], [draw.randint(1, 6), draw.randint(1, 6)]])
        f = shape and torch.randn(shape, device=device)
        x = torch.randn(2, 3, draw.randint(13, 20), draw.randint(13, 20), device=device).to(dtype)
        x = x.to(memory_format=draw.choice([torch.contiguous_format, torch.channels_last]))
        padding = [draw.randint(-2, 5) for _ in range(4)]
        compare(x, f, up, down, padding, draw.random() < 0.5, draw.uniform(0.5, 2))


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
@pytest.mark.parametrize(
    ("taps", "up"),
    [
        ((4, 4), (1, 1)),
        ((3, 2), (1, 1)),
        ((4,), (1, 1)),
        ((3,), (1, 1)),
        ((4, 4), (2, 2)),
        ((3,), (2, 2)),
        ((12,), (2, 2)),
        ((9,), (2, 2)),
        ((1, 12), (2, 1)),
        ((12, 1), (1, 2)),
    ],
    ids=str,
)
def test_tiled_kernels(compare, dtype, taps, up):
    """Every phase and alignment, over one tile and over several. The gradient downsamples."""
    sizes = [(14, 15), (67, 32), (33, 257), (70, 700)]
    for (height, width), before in itertools.product(sizes, [-1, 0, 3, 6]):
        f = torch.randn(taps, device="cuda")
        x = torch.randn(2, 8, height, width, device="cuda", dtype=dtype)
        arguments = f, up, (1, 1), (before, 2, before + 1, 3), before == 3, 1.5
        assert compare(x, *arguments).is_contiguous()
        y = compare(x.to(memory_format=torch.channels_last), *arguments)
        assert y.is_contiguous(memory_format=torch.channels_last)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
def test_long_filters_over_many_tiles(compare, dtype):
    draw = random.Random(1)
    for _ in range(40):
        up, down = ([draw.choice([1, 1, 2, 3, 4]) for _ in "xy"] for _ in range(2))
        long, short = draw.randint(5, 40), draw.randint(2, 17)
        f = torch.randn(draw.choice([[long], [1, long], [long, 1], [short, 19 - short]])).cuda()
        size = draw.choice([1, 3, 8, 51]), draw.randint(42, 130), draw.randint(42, 130)
        x = torch.randn(2, *size, device="cuda", dtype=dtype)
        x = x.to(memory_format=draw.choice([torch.contiguous_format, torch.channels_last]))
        compare(x, f, up, down, [draw.randint(-1, 20) for _ in range(4)], draw.random() < 0.5)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
@pytest.mark.parametrize(("up", "down"), [(2, 1), (3, 1), (4, 1), (3, 2), (2, 2), (1, 4), (1, 5)])
def test_every_short_filter(compare, dtype, up, down):
    """These and their gradients reach the gathered and the streamed kernel."""
    draw = random.Random(0)
    for taps in [(n, n) for n in range(2, 9)] + [(3,), (14,), (16,), (29,)]:
        for channels, layout in (3, torch.contiguous_format), (draw.choice([3, 8]), LAST):
            size = draw.choice([9, 30, 75]), draw.randint(9, 70)
            x = torch.randn(5, channels, *size, device="cuda", dtype=dtype).to(memory_format=layout)
            padding = [taps[0] // 2 + draw.randint(-2, 3) for _ in range(4)]
            f = torch.randn(taps, device="cuda")
            compare(x, f, (up, up), (down, down), padding, draw.random() < 0.5, -1.5)


@pytest.mark.parametrize("layout", [torch.contiguous_format, LAST], ids=str)
@pytest.mark.parametrize("down", [2, 3, 4])
def test_a_filter_that_is_longer_than_the_image(device, compare, layout, down):
    x, f = torch.randn(3, 4, 7, 9, device=device), torch.randn(25, device=device)
    compare(x.to(memory_format=layout), f, (1, 1), (down, down), (12, 13, 30, 28))


@pytest.mark.parametrize(("taps", "up"), [([300], 1), ([3, 2], 40)])
def test_filters_and_factors_that_no_tile_holds(device, compare, taps, up):
    x, f = torch.randn(1, 2, 5, 6, device=device), torch.randn(taps, device=device)
    compare(x, f, (up, 1), (1, 2), [150] * 4)


@pytest.mark.parametrize("corner", [0, 1e-30, 1, 1.001])
def test_matrices_near_an_outer_product(device, compare, corner):
    f = torch.outer(*torch.tensor([[1.0, 3, 3, 1], [1, -2, 0, 1]], device=device))
    f[0, 0] = corner
    for flip in False, True:
        compare(torch.randn(1, 2, 40, 40, device=device), f, (1, 1), (1, 1), (1, 1, 2, 2), flip, 4)


def test_views(device, compare):
    f = torch.randn(4, 8, device=device)[:, ::2].t()
    flat = torch.randn(1 + 2 * 8 * 24 * 26, device=device, dtype=torch.float16)
    x, last = flat[1:].view(2, 8, 24, 26), flat[1:].view(2, 24, 26, 8).permute(0, 3, 1, 2)
    views = [x, x[:, ::2, 1:, ::2], x.transpose(2, 3), x[:1, :1].expand(2, 3, -1, -1)]
    for view in [*views, last, last[:1], last[:, :4, 2:, 1:]]:
        compare(view, f, (1, 1), (1, 1), (1, 2, 2, 1))


def test_cropping_everything_leaves_the_padding(device):
    y = hck.upfirdn2d(torch.ones(1, 1, 20, 20, device=device), None, padding=(-30, 40, 0, 0))
    assert torch.equal(y, torch.zeros(1, 1, 20, 30, device=device))


@pytest.mark.parametrize("shape", [(0, 3, 5, 5), (2, 0, 5, 5), (2, 3, 0, 5)])
def test_empty(device, shape):
    x = torch.randn(shape, device=device, requires_grad=True)
    y = hck.upfirdn2d(x, torch.ones(8, device=device), padding=10)
    assert y.shape == (*shape[:2], shape[2] + 13, 18)
    assert not y.any()
    grad = torch.ones_like(y, requires_grad=True)
    (grad_x,) = torch.autograd.grad(y, x, grad, create_graph=True)
    assert grad_x.shape == shape
    assert torch.equal(torch.autograd.grad(grad_x.sum(), grad)[0], torch.zeros_like(y))


def test_second_order(device):
    x = torch.randn(1, 2, 4, 5, device=device, dtype=torch.float64, requires_grad=True)
    f = torch.randn(3, 4, device=device)

    def function(x):
        return hck.upfirdn2d(x, f, (2, 3), (3, 2), (2, 1, -1, 3), gain=2)

    assert torch.autograd.gradcheck(function, x)
    assert torch.autograd.gradgradcheck(function, x)


def test_a_learned_filter_gets_its_gradient(device):
    x = torch.randn(1, 2, 4, 5, device=device, dtype=torch.float64, requires_grad=True)
    f = torch.randn(2, 3, device=device, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x, f: hck.upfirdn2d_stylegan2(x, f, up=2), (x, f))
    with pytest.raises(RuntimeError, match="no gradient for a filter"):
        _ops.upfirdn2d(x, f, [1, 1], [1, 1], [0] * 4, False, 1).sum().backward()


def test_x_is_not_kept_for_the_backward_pass(device):
    x, f = torch.randn(1, 2, 8, 8, device=device, requires_grad=True), torch.ones(4, device=device)
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
        hck.upfirdn2d(x, f)
    assert [tensor.shape for tensor in saved] == [f.shape]


def test_autocast_keeps_the_dtype(device, assert_close):
    x, f = torch.randn(1, 2, 8, 8, device=device), torch.randn(4, 4, device=device)
    with torch.autocast(device.type, torch.bfloat16):
        y = hck.upfirdn2d(x, f)
    assert y.dtype == torch.float32
    assert_close(y, hck.upfirdn2d(x, f))


@pytest.mark.parametrize(
    ("wrapper", "factor", "padding", "gain"),
    [
        (hck.filter2d, {}, (2, 1, 2, 2), 1),
        (hck.upsample2d, {"up": (2, 3)}, (2, 1, 3, 1), 6),
        (hck.downsample2d, {"down": (2, 3)}, (1, 1, 1, 1), 1),
    ],
)
def test_wrappers(device, assert_close, wrapper, factor, padding, gain):
    x, f = torch.randn(1, 2, 12, 12, device=device), torch.randn(5, 4, device=device)
    assert_close(wrapper(x, f, **factor), hck.upfirdn2d(x, f, **factor, padding=padding, gain=gain))


def test_setup_filter():
    taps = torch.tensor([1.0, 3, 3, 1])
    assert torch.equal(hck.setup_filter([1, 3, 3, 1]), torch.outer(taps, taps) / 64)
    assert torch.equal(hck.setup_filter(taps, separable=True, gain=4), taps / 4)
    assert taps.tolist() == [1, 3, 3, 1]
    assert hck.setup_filter(None).tolist() == [[1]]
    assert hck.setup_filter(range(8), normalize=False, flip_filter=True).tolist()[:2] == [7, 6]
    assert hck.setup_filter([[1, 3]], flip_filter=True, gain=4).tolist() == [[3, 1]]
    with pytest.raises(ValueError, match="as a vector"):
        hck.setup_filter([[1, 3]], separable=True)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_stylegan2_convention(device, assert_close, dtype):
    x = torch.randn(1, 8, 12, 12, device=device, dtype=dtype).to(memory_format=torch.channels_last)
    kernel = torch.randn(4, 4, device=device, dtype=dtype)
    y = hck.upfirdn2d_stylegan2(x.requires_grad_(), kernel, up=2, pad=(2, 1))
    expected = by_definition(x, kernel, (2, 2), (1, 1), (2, 1, 2, 1))
    assert y.is_contiguous()
    assert_close(y, expected)
    assert_close(*(torch.autograd.grad(result.sum(), x)[0] for result in (y, expected)), slack=2)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"x": torch.ones(3, 8, 8)}, RuntimeError, "x must have 4 dimensions"),
        ({"x": torch.ones(1, 1, 8, 8).int()}, RuntimeError, "int32 is not supported"),
        ({"f": torch.ones(2, 2, 2)}, RuntimeError, "f must be a vector or a matrix"),
        ({"f": torch.ones(0)}, RuntimeError, "at least one tap"),
        ({"f": torch.ones(2).int()}, RuntimeError, "must be floating-point"),
        ({"f": torch.ones(9, 1)}, RuntimeError, "height after upsampling and padding is 8"),
        ({"up": 0}, ValueError, "up must be at least 1"),
        ({"down": 1.5}, TypeError, "down must be an int"),
        ({"padding": (1, 2, 3)}, ValueError, "padding must be"),
        ({"impl": "fast"}, ValueError, "impl must be"),
    ],
)
def test_errors(device, change, error, message):
    arguments = {"x": torch.ones(1, 1, 8, 8), "f": None} | change
    arguments = {k: v.to(device) if torch.is_tensor(v) else v for k, v in arguments.items()}
    with pytest.raises(error, match=message):
        hck.upfirdn2d(**arguments)


def test_opcheck(device):
    for x, *rest in list(samples.upfirdn2d(device, torch.float32))[3:5]:
        operator = torch.ops.hatch_cuda_kernels_resampling__ops.upfirdn2d
        torch.library.opcheck(operator, (x.requires_grad_(), *rest))


def test_compiles_whole(device, assert_close):
    x, f = torch.randn(1, 2, 8, 8, device=device), hck.setup_filter([1, 3, 3, 1], device)
    compiled = torch.compile(hck.upsample2d, fullgraph=True, backend="aot_eager")
    assert_close(compiled(x, f), hck.upsample2d(x, f))


@pytest.mark.gpu
def test_more_planes_than_a_grid_holds(compare):
    x = torch.randn(70_000, 1, 11, 11, device="cuda")
    compare(x, torch.randn(2, 2, device="cuda"), (1, 1), (1, 1), (0, 0, 0, 0))


@pytest.mark.gpu
@pytest.mark.slow
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)
@pytest.mark.parametrize("taps", [(4, 4), (1, 5)], ids=str)
def test_more_elements_than_an_int_holds(layout, taps):
    shape = 2, 8, 11_600, 11_600
    x = torch.empty(shape, device="cuda", dtype=torch.float16, memory_format=layout).normal_()
    f = torch.randn(taps, device="cuda")
    corner = hck.upfirdn2d(x[1:, :, -40:, -40:], f)
    assert torch.equal(hck.upfirdn2d(x, f)[1:, :, -30:, -30:], corner[:, :, -30:, -30:])
