import itertools
import random

import pytest
import torch

import hatch_cuda_kernels as hck
from hatch_cuda_kernels.resampling import samples

DTYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]


def coarse(*shape, device):
    """Values with so few bits that t is exact, and rounding cannot move it across a jump."""
    return torch.randint(-3, 4, shape, device=device) / 4


def with_gradients(x, b, grad=None, **settings):
    x, b = x.detach().requires_grad_(), b.detach().requires_grad_()
    y = hck.filtered_lrelu(x, b=b, **settings)
    grad = torch.randn_like(y) if grad is None else grad.to(y.dtype)
    return grad, y, *torch.autograd.grad(y, (x, b), grad)


@pytest.fixture
def compare(assert_close):
    """Checks the result and the gradients against autograd through the reference, in fp64."""

    def run(x, b, **settings):
        settings = {"slope": 0.25, "clamp": 1.41} | settings
        grad, y, grad_x, grad_b = with_gradients(x, b, **settings)
        expected = with_gradients(x.double(), b.double(), grad, **settings, impl="ref")[1:]
        assert y.dtype == x.dtype and y.is_contiguous()
        # In fp16 the taps and the values between the filters are rounded too.
        slack = 2 if x.dtype == torch.float16 else 1
        assert_close(y, expected[0], slack)
        assert_close(grad_x, expected[1], slack)
        # A sum that cancels has the error of its terms.
        terms = expected[1].abs().sum([0, 2, 3])
        assert ((grad_b - expected[2]).abs() <= 4 * torch.finfo(x.dtype).eps * terms).all()

    return run


def test_known_values(device):
    x, b = torch.tensor([[[[-5.0, 0, 4]]]], device=device), torch.ones(1, device=device)
    _, y, grad_x, grad_b = with_gradients(x, b, torch.ones_like(x), gain=2, slope=0.25, clamp=8)
    assert y.flatten().tolist() == [-2, 2, 8]
    assert grad_x.flatten().tolist() == [0.5, 2, 0]
    assert grad_b.tolist() == [2.5]


def test_the_border_gets_no_bias(device):
    x, b = torch.zeros(1, 1, 1, 1, device=device), torch.ones(1, device=device)
    y = hck.filtered_lrelu(x, b=b, up=2, padding=(1, 0, 0, 0), gain=1)
    assert y[0, 0].tolist() == [[0, 4, 0], [0, 0, 0]]


def test_is_the_composition(device, assert_close):
    x, b = torch.randn(2, 3, 9, 8, device=device), torch.randn(3, device=device)
    fu, fd = torch.randn(6, device=device), torch.randn(3, 4, device=device)
    t = hck.upfirdn2d(x + b[:, None, None], fu, 3, 1, (2, 1), True, gain=9)
    a = (1.5 * torch.where(t > 0, t, 0.3 * t)).clamp(-4, 4)
    expected = hck.upfirdn2d(a, fd, down=2, flip_filter=True)
    assert_close(hck.filtered_lrelu(x, fu, fd, b, 3, 2, (2, 1), 1.5, 0.3, 4, True), expected)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(
    ("fu", "up", "fd", "down", "padding", "slope"),
    [
        (None, 1, None, 1, 0, 1),
        (None, 1, None, 1, (1, -2), 0),
        ((12,), 2, (12,), 2, (9, 8, 7, 6), 0.25),
        ((12,), 2, (12,), 2, 9, 2),
        ((4, 3), 2, (5,), 3, 2, 0.25),
        ((9,), 3, None, 1, (-1, 4), 0.25),
        (None, 2, None, 2, 0, 0.25),
    ],
    ids=str,
)
def test_settings(device, compare, dtype, fu, up, fd, down, padding, slope):
    x, b = coarse(2, 3, 17, 19, device=device).to(dtype), coarse(3, device=device).to(dtype)
    fu, fd = fu and coarse(*fu, device=device) / 2, fd and torch.randn(fd, device=device)
    compare(x, b, fu=fu, fd=fd, up=up, down=down, padding=padding, slope=slope)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
@pytest.mark.parametrize(
    ("up", "taps"), [(2, 12), (2, 7), (4, 16), (2, 14), (2, 15), (2, 16), (4, 24), (4, 28), (4, 32)]
)
@pytest.mark.parametrize(
    ("down", "fd"),
    [(2, fd) for fd in [(8,), (12,), (14,), (16,), (12, 12), (5, 14), (3, 2)]]
    + [(4, (24,)), (4, (9,)), (4, (32,))],
    ids=str,
)
def test_fused_kernels(compare, dtype, up, taps, down, fd):
    """Every phase and alignment, over one tile and over several, up to the longest filters."""
    sizes = [(18, 21), (38, 38), (171, 70), (23, 133), (40, 164), (41, 163)]
    for before, size in zip([-6, -1, 0, 9, 11, 10], sizes, strict=True):
        x, b = coarse(2, 3, *size, device="cuda").to(dtype), coarse(3, device="cuda").to(dtype)
        filters = {"fu": coarse(taps, device="cuda") / up, "fd": torch.randn(fd, device="cuda")}
        padding = before, 4 * down**2 - 8, before + 1, 4 * down**2 - 9
        compare(x, b, **filters, up=up, down=down, padding=padding, flip_filter=before > 0)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
@pytest.mark.parametrize(("up", "down"), list(itertools.product([1, 2, 4], repeat=2))[1:])
def test_small_images_side_by_side(compare, dtype, up, down):
    """A warp of the streamed kernel holds several images, and parts of others."""
    draw = random.Random(0)
    for reach, up_axes, down_axes in itertools.product([3, 4, 6, 8], [1, 2], [1, 2]):
        size = draw.randint(5, 30), draw.randint(5, 30)
        x, b = coarse(3, 11, *size, device="cuda").to(dtype), coarse(11, device="cuda").to(dtype)
        fu = coarse(*[reach * up] * up_axes, device="cuda") / up**up_axes if up > 1 else None
        fd = torch.randn([reach * down] * down_axes, device="cuda") if down > 1 else None
        padding = [reach * (up + down) // 2 + draw.randint(-2, 1) for _ in range(4)]
        compare(x, b, fu=fu, fd=fd, up=up, down=down, padding=padding, flip_filter=reach == 6)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
@pytest.mark.parametrize(("up", "down"), list(itertools.product([1, 2, 4], repeat=2)))
def test_a_filter_of_one_tap_still_scales(compare, dtype, up, down):
    x, b = coarse(2, 3, 20, 24, device="cuda").to(dtype), coarse(3, device="cuda").to(dtype)
    one, four = torch.full([1], 0.5, device="cuda"), torch.full([4], 0.25, device="cuda")
    for fu, fd in (one, four), (four, one), (one, one):
        compare(x, b, fu=fu, fd=fd, up=up, down=down, padding=[2, 1, 2, 1])


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
def test_any_filters_and_factors(compare, dtype):
    draw = random.Random(0)

    def shape(most):
        return draw.choice(
            [None, [draw.randint(2, most)], [draw.randint(1, 7), draw.randint(1, 7)]]
        )

    for _ in range(40):
        size = draw.randint(45, 150), draw.randint(45, 150)
        x, b = coarse(2, 3, *size, device="cuda").to(dtype), coarse(3, device="cuda").to(dtype)
        fu, fd = shape(20), shape(20)
        filters = {"fu": fu and coarse(*fu, device="cuda") / 4, "fd": fd and torch.randn(fd).cuda()}
        factors = {"up": draw.randint(1, 4), "down": draw.randint(1, 4)}
        compare(x, b, **filters, **factors, padding=[draw.randint(-2, 9) for _ in range(4)])


@pytest.mark.parametrize("side", [1, 2, 30])
@pytest.mark.parametrize(("up", "taps"), [(2, 12), (2, 16), (4, 24), (4, 32)])
def test_the_bias_ends_at_the_border_in_half_precision(device, side, up, taps):
    """The filter has taps that float16 rounds, so a border of minus the bias would not cancel."""
    x, b = (
        torch.rand(1, 2, side, side, device=device).half(),
        torch.tensor([9.0, 50], device=device),
    )
    f = hck.setup_filter(torch.hann_window(taps + 2, False)[1:-1], device)
    settings = {"fu": f, "fd": f[:: up // 2], "up": up, "down": 2, "padding": 2 * taps}
    y = hck.filtered_lrelu(x, b=b.half(), **settings)
    exact = hck.filtered_lrelu(x.double(), b=b.double(), **settings)
    assert (exact == 0).any() and not y[exact == 0].any()
    torch.testing.assert_close(y.double(), exact, rtol=5e-3, atol=1e-6)


@pytest.mark.gpu
@pytest.mark.parametrize("up", [2, 4])
@pytest.mark.parametrize("clamp", [None, 1, 4])
@pytest.mark.parametrize("scale", [1, 0.1, 1e3])
def test_half_precision_with_smooth_filters(up, clamp, scale):
    """The errors that the docs state. On such data, rounding t would move points across jumps."""

    def lowpass(taps):
        position = (torch.arange(taps, device="cuda") - (taps - 1) / 2) * 6 / taps
        return position, torch.kaiser_window(taps, False, 5, device="cuda")

    position, window = lowpass(6 * up)
    fu = hck.setup_filter(position.sinc() * window, "cuda")
    position, window = lowpass(12)
    radius = torch.pi * torch.hypot(position, position[:, None])
    fd = hck.setup_filter(torch.special.bessel_j1(radius) / radius * window.outer(window), "cuda")
    x, b = ((scale * torch.randn(shape, device="cuda")).half() for shape in [(2, 8, 99, 99), 8])
    limit = clamp and clamp * scale
    settings = {"fu": fu, "fd": fd, "up": up, "down": 2, "padding": 10, "clamp": limit}
    grad = 1e-3 * torch.randn_like(hck.filtered_lrelu(x, **settings))
    _, y, grad_x, _ = with_gradients(x, b, grad, **settings)
    _, exact_y, exact_grad_x, _ = with_gradients(x.double(), b.double(), grad, **settings)
    assert (y - exact_y).norm() < 1.5e-3 * exact_y.norm()
    assert (grad_x - exact_grad_x).norm() < 2e-3 * exact_grad_x.norm()


@pytest.mark.gpu
@pytest.mark.parametrize("up", [2, 4])
@pytest.mark.parametrize("fd", [(12,), (12, 12)], ids=str)
@pytest.mark.parametrize(("top", "bottom"), [(-23, -23), (-19, -19), (-24, 4), (-2, -12)])
def test_subnormal_gradients_are_rounded_once(up, fd, top, bottom):
    """The gradient's size goes from 2**top to 2**bottom down the image."""
    x, b = coarse(2, 3, 70, 50, device="cuda").half(), coarse(3, device="cuda").half()
    settings = {"fu": coarse(6 * up, device="cuda") / up, "up": up, "down": 2, "padding": 10}
    settings["fd"] = hck.setup_filter(torch.rand(fd), "cuda")
    y = hck.filtered_lrelu(x, **settings)
    sizes = torch.logspace(top, bottom, y.shape[2], base=2, device="cuda")
    grad = (torch.randn_like(y) * sizes[:, None]).half()
    actual = with_gradients(x, b, grad, **settings)[2]
    exact = with_gradients(x.double(), b.double(), grad, **settings)[2]
    rows = torch.stack([actual - exact, exact.half() - exact, exact])
    error, least, size = torch.linalg.vector_norm(rows, dim=(1, 2, 4))
    assert (error <= 1.1 * least + 5e-3 * size).all()


@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
def test_views(device, compare, dtype):
    flat = coarse(1 + 2 * 4 * 20 * 22, device=device).to(dtype)
    x, last = flat[1:].view(2, 4, 20, 22), flat[1:].view(2, 20, 22, 4).permute(0, 3, 1, 2)
    fu, fd = (coarse(24, device=device) / 2)[::2], torch.randn(12, 12, device=device).t()
    for view in [x, last, x.transpose(2, 3), x[:, :, 1:, 3:]]:
        compare(view, flat[:8:2], fu=fu, fd=fd, up=2, down=2, padding=9)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_nan_passes_the_clamp(device, dtype):
    x, f = torch.zeros(1, 1, 64, 64, device=device, dtype=dtype), torch.rand(12, device=device)
    x[0, 0, 8, 8] = torch.nan
    y = hck.filtered_lrelu(x, f, f, up=2, down=2, padding=(11, 10, 11, 10), clamp=1)
    assert y[0, 0, 8, 8].isnan()
    assert not y[0, 0, 40:].any() and not y[0, 0, :, 40:].any()


@pytest.mark.parametrize("shape", [(0, 3, 5, 5), (2, 0, 5, 5)])
def test_empty(device, shape):
    x, b = torch.randn(shape, device=device), torch.randn(shape[1], device=device)
    _, y, grad_x, grad_b = with_gradients(x, b, fu=torch.ones(4, device=device), up=2)
    assert y.shape == (*shape[:2], 7, 7)
    assert grad_x.shape == shape
    assert torch.equal(grad_b, torch.zeros_like(b))


def test_second_order(device):
    x = torch.randn(1, 2, 4, 5, device=device, dtype=torch.float64, requires_grad=True)
    b = torch.randn(2, device=device, dtype=torch.float64, requires_grad=True)
    fu, fd = torch.rand(4, device=device), torch.rand(3, 2, device=device)

    def function(x, b):
        return hck.filtered_lrelu(x, fu, fd, b, up=2, down=2, padding=(2, 1, 0, 1), clamp=2)

    assert torch.autograd.gradcheck(function, (x, b))
    assert torch.autograd.gradgradcheck(function, (x, b))


def test_only_the_arguments_are_kept_for_the_backward_pass(device):
    x, f = torch.randn(1, 2, 8, 8, device=device, requires_grad=True), torch.ones(4, device=device)
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
        hck.filtered_lrelu(x, f, f, up=2, down=2)
    assert {tensor.data_ptr() for tensor in saved} == {x.data_ptr(), f.data_ptr()}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": torch.ones(2, 8, 8)}, "x must have 4 dimensions"),
        ({"b": torch.ones(3)}, r"b must have shape \[2\]"),
        ({"b": torch.ones(2).half()}, "b must be .*float32"),
        ({"fd": torch.ones(9)}, "less than the filter's 9 taps"),
        ({"fu": torch.ones(2, 2, 2)}, "must be a vector or a matrix"),
        ({"up": 0}, "must be at least 1"),
        ({"gain": 0}, "gain must be positive"),
        ({"slope": -1}, "slope must not be negative"),
        ({"clamp": -1}, "clamp must be None or at least 0"),
    ],
)
def test_errors(device, change, message):
    arguments = {"x": torch.ones(1, 2, 8, 8)} | change
    arguments = {k: v.to(device) if torch.is_tensor(v) else v for k, v in arguments.items()}
    with pytest.raises(RuntimeError, match=message):
        hck.filtered_lrelu(**arguments)


@pytest.mark.parametrize("name", ["filtered_lrelu", "filtered_lrelu_backward"])
def test_opcheck(device, name):
    first, *rest = list(getattr(samples, name)(device, torch.float32))[2]
    operator = getattr(torch.ops.hatch_cuda_kernels_resampling__ops, name)
    torch.library.opcheck(operator, (first.requires_grad_(), *rest))


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
def test_streams_do_not_share_filters(dtype):
    x = torch.randn(2, 16, 150, 150, device="cuda", dtype=dtype)
    filters = [torch.randn(12, device="cuda") / 4 for _ in range(2)]
    expected = [hck.filtered_lrelu(x, f, f, up=2, down=2) for f in filters]
    streams, results = [torch.cuda.Stream() for _ in filters], []
    torch.cuda.synchronize()
    for stream, f in list(zip(streams, filters, strict=True)) * 5:
        with torch.cuda.stream(stream):
            results.append(hck.filtered_lrelu(x, f, f, up=2, down=2))
    torch.cuda.synchronize()
    assert all(map(torch.equal, results, expected * 5))


@pytest.mark.gpu
@pytest.mark.slow
@pytest.mark.parametrize("dtype", DTYPES[:2], ids=str)
def test_more_elements_than_an_int_holds(dtype):
    x, f = torch.randn(1, 17, 11_600, 11_600, device="cuda", dtype=dtype), torch.rand(12).cuda()
    last = hck.filtered_lrelu(x[:, -1:], f, f, up=2, down=2)
    assert torch.equal(hck.filtered_lrelu(x, f, f, up=2, down=2)[:, -1:], last)
