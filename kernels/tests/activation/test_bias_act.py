import math

import pytest
import torch
from torch.fx import symbolic_trace

from hatch_cuda_kernels.activation import (
    FusedLeakyReLU,
    _ops,
    activation_funcs,
    bias_act,
    functional,
    fused_leaky_relu,
    samples,
)

DTYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
ROOT2 = math.sqrt(2)


def leaves(device, *shapes, dtype=torch.float64):
    return [torch.randn(s, device=device, dtype=dtype, requires_grad=True) for s in shapes]


def compare(assert_close, x, b, grad=None, **settings):
    """Compare values and gradients with torch's own autograd on the reference in fp64."""
    inputs = [item.detach().requires_grad_() for item in (x, b) if item is not None]
    wide = [item.detach().double().requires_grad_() for item in inputs]
    y, expected = bias_act(*inputs, **settings), bias_act(*wide, **settings, impl="ref")
    assert y.dtype == x.dtype
    assert_close(y, expected)
    # With a mean of zero, the bias gradient could cancel to mere rounding errors.
    grad = 1 + torch.randn_like(y) if grad is None else grad
    if clamp := settings.get("clamp"):
        # Rounding decides on which side of the clamp these fall.
        free = bias_act(*wide, **settings | {"clamp": None}, impl="ref")
        grad = grad.masked_fill((free.abs() - clamp).abs() < 0.01 * clamp, 0)
    gradients = torch.autograd.grad(y, inputs, grad), torch.autograd.grad(expected, wide, grad)
    for ours, theirs in zip(*gradients, strict=True):
        assert_close(ours, theirs)
    return y


@pytest.mark.parametrize(
    ("act", "below", "above"),
    [
        ("linear", -1, 2),
        ("relu", 0, 2 * ROOT2),
        ("lrelu", -0.2 * ROOT2, 2 * ROOT2),
        ("tanh", math.tanh(-1), math.tanh(2)),
        ("sigmoid", 1 / (1 + math.e), 1 / (1 + math.exp(-2))),
        ("elu", math.expm1(-1), 2),
        ("selu", -1.1113307378125625, 2.101401974710961),
        ("softplus", math.log1p(1 / math.e), math.log1p(math.exp(2))),
        ("swish", -ROOT2 / (1 + math.e), 2 * ROOT2 / (1 + math.exp(-2))),
    ],
)
def test_known_values(device, act, below, above):
    x = torch.tensor([[-1.5, 3.0]], device=device, dtype=torch.float64)
    y = bias_act(x, x.new_tensor([0.5, -1.0]), act=act)
    assert y[0].tolist() == pytest.approx([below, above], rel=1e-14)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("act", activation_funcs)
def test_activations(device, assert_close, act, dtype):
    for shape in (2, 3, 17, 19), (37, 6), (9, 40):
        x, b = leaves(device, shape, shape[1], dtype=dtype)
        compare(assert_close, 3 * x, b, act=act)
        compare(assert_close, x, b, act=act, gain=-1.3, alpha=0.4, clamp=0.7)
        compare(assert_close, x, None, act=act, gain=0.5, alpha=-0.3)


# Every mapping, with and without whole vectors, and with one, a few and many partial sums.
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("act", ["lrelu", "swish"])
@pytest.mark.parametrize(
    ("shape", "dim"),
    [
        ((1,), 0),
        ((1031,), 0),
        ((4, 512), 1),
        ((4, 512), 0),
        ((32, 45), 1),
        ((33, 45), 1),
        ((2, 8193), 1),
        ((300, 264), 1),
        ((5001, 3), -1),
        ((3, 5, 1), 1),
        ((3, 1, 50), 1),
        ((5, 7, 4, 4), 1),
        ((1, 3, 257), 1),
        ((3, 5, 255), 1),
        ((2, 3, 65, 67), 1),
        ((2, 3, 4, 5, 6), 2),
    ],
)
def test_shapes(device, assert_close, shape, dim, act, dtype):
    compare(assert_close, *leaves(device, shape, shape[dim], dtype=dtype), dim=dim, act=act)


@pytest.mark.parametrize("dim", range(4))
def test_channels_last_is_kept(device, assert_close, dim):
    x = torch.randn(2, 9, 31, 12, device=device).half().permute(0, 3, 1, 2)
    b = torch.randn(x.shape[dim], device=device).half()
    grad = torch.randn(x.shape, device=device).half()
    assert compare(assert_close, x, b, grad, dim=dim, act="lrelu").stride() == x.stride()
    assert fused_leaky_relu(x).is_contiguous()


@pytest.mark.parametrize("act", ["linear", "relu", "tanh"])
def test_views(device, assert_close, act):
    base, b = torch.randn(4, 6, 10, 10, device=device), torch.randn(13, device=device)[1::2]
    unaligned = torch.randn(base.numel() + 1, device=device)[1:].view_as(base)
    for x in base.transpose(2, 3), base[:, :, ::2], base[:1].expand_as(base), unaligned:
        grad = torch.ones((), device=device).expand_as(x)
        assert compare(assert_close, x, b, grad, act=act, gain=2).is_contiguous()


def test_empty_and_scalar(device, assert_close):
    for shape in (0, 3), (2, 0, 4), (2, 3, 0, 5):
        compare(assert_close, *leaves(device, shape, shape[1]), act="lrelu")
    compare(assert_close, *leaves(device, ()), None, act="tanh")


@pytest.mark.parametrize("clamp", [None, 0.8])
@pytest.mark.parametrize("act", activation_funcs)
def test_gradients_to_second_order(device, act, clamp):
    def call(x, b):
        return bias_act(x, b, act=act, clamp=clamp)

    inputs = leaves(device, (2, 3, 2), 3)
    assert torch.autograd.gradcheck(call, inputs)
    assert torch.autograd.gradgradcheck(call, inputs)


def test_third_order_is_refused(device):
    (x,) = leaves(device, 4)
    (first,) = torch.autograd.grad(bias_act(x, act="tanh").sum(), x, create_graph=True)
    (second,) = torch.autograd.grad(first.sum(), x, create_graph=True)
    with pytest.raises(RuntimeError, match="no third-order gradient; pass impl='ref'"):
        second.sum().backward()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("act", ["linear", "lrelu"])
def test_clamp_stops_the_gradient(device, act, dtype):
    for clamp in 0.1, 0.3, 0.7:  # Some round down, and some up.
        x = torch.tensor([-9, 0.05, 9], device=device, dtype=dtype, requires_grad=True)
        bias_act(x, act=act, gain=1, clamp=clamp).sum().backward()
        assert x.grad.tolist() == [0, 1, 0]


@pytest.mark.parametrize("clamp", [None, 2.0])
@pytest.mark.parametrize("act", activation_funcs)
def test_extreme_values(device, act, clamp):
    x = torch.tensor([math.nan, math.inf, -math.inf, 200, -200, 0], device=device)
    y = bias_act(x, act=act, clamp=clamp)
    assert y[0].isnan()
    torch.testing.assert_close(y, bias_act(x, act=act, clamp=clamp, impl="ref"), equal_nan=True)


@pytest.mark.parametrize(("act", "keeps_output"), [("linear", 0), ("relu", 1), ("lrelu", 1)])
def test_little_is_kept_for_backward(device, act, keeps_output):
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
        y = bias_act(*leaves(device, (2, 3), 3), act=act)
    assert [item.data_ptr() for item in saved] == [y.data_ptr()] * keeps_output


def both_orders(call, x, b, grad):
    """Return the result, its gradients, and the gradients of a penalty on those."""
    x, b, grad = (item.detach().requires_grad_() for item in (x, b, grad))
    y = call(x, b)
    first = torch.autograd.grad(y, (x, b), grad, create_graph=True)
    penalty = sum(item.float().square().mean() for item in first)
    return y, *first, *torch.autograd.grad(penalty, (x, b, grad))


@pytest.mark.parametrize("dtype", DTYPES[:3], ids=str)
@pytest.mark.parametrize(
    "settings", [("lrelu", 0.2, 1.4, 0.7), ("lrelu", 0.0, -2.0, None), ("relu", 0.0, 1.0, 0.0)]
)
@pytest.mark.parametrize(
    ("shape", "dim", "channels_last"),
    [
        ((8,), 0, False),
        ((5, 40), 1, False),
        ((3, 5, 8), 1, False),
        ((2, 3, 37, 72), 1, False),
        ((2, 24, 9, 31), 1, True),
        ((2, 24, 9, 31), 2, True),
        ((0, 3, 8), 1, False),
    ],
)
def test_marks_change_no_result(device, assert_close, shape, dim, channels_last, settings, dtype):
    x, b, grad = leaves(device, shape, shape[dim], shape, dtype=dtype)
    x = x.to(memory_format=torch.channels_last) if channels_last else x
    marked = both_orders(lambda *t: _ops.bias_act_marked(*t, dim, *settings)[0], x, b, grad)
    plain = both_orders(lambda *t: _ops.bias_act(*t, dim, *settings), x, b, grad)
    for ours, expected in zip(marked[:2], plain[:2], strict=True):
        assert torch.equal(ours, expected) and ours.stride() == expected.stride()
    for ours, expected in zip(marked[2:], plain[2:], strict=True):
        assert_close(ours, expected)


def test_marks_are_refused_where_they_cannot_tell(device):
    x = torch.zeros(4, 8, device=device)
    for tensor, act in (x, "tanh"), (x.double(), "relu"), (x[:, :6], "relu"), (x[0, 0], "relu"):
        with pytest.raises(RuntimeError, match="marks"):
            _ops.bias_act_marked(tensor, None, 1, act, 0.2, 1.0, None)


@pytest.mark.gpu
def test_a_large_result_is_kept_as_two_bits_an_element(assert_close):
    x, b = leaves("cuda", (2, 16, 256, 256), 16, dtype=torch.float16)
    assert x.numel() == functional.MARKED_SIZE
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
        bias_act(x, b, act="lrelu")
    assert sum(item.nbytes for item in saved) == x.numel() / 4
    compare(assert_close, x / 64, b / 64, torch.full_like(x, 0.01), act="lrelu", clamp=256)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"act": "gelu"}, "act must be one of linear, relu"),
        ({"impl": "fast"}, "impl must be 'cuda' or 'ref'"),
        ({"clamp": -1}, "clamp must be None or at least 0"),
        ({"dim": 2}, r"dim 2 is not an axis of x, whose shape is \[2, 3\]"),
        ({"dim": 0}, r"the bias must have shape \[2\], not \[3\]"),
        ({"b": torch.zeros(3).double()}, "the bias must be .*float32, not .*float64"),
        ({"x": torch.zeros(2, 3).long(), "b": None}, "int64 is not supported"),
    ],
)
def test_bad_arguments(device, settings, message):
    arguments = {"x": torch.zeros(2, 3), "b": torch.zeros(3)} | settings
    moved = {key: v.to(device) if torch.is_tensor(v) else v for key, v in arguments.items()}
    with pytest.raises((ValueError, RuntimeError), match=message):
        bias_act(**moved)


def test_module(device):
    layer = FusedLeakyReLU(2, negative_slope=0.5, scale=2).to(device)
    x = torch.tensor([[-1.0, 3.0]], device=device)
    assert layer(x).tolist() == [[-1, 6]]
    with torch.autocast(device.type, torch.bfloat16):
        y = layer(x.bfloat16())
    y.sum().backward()
    assert y.dtype == torch.bfloat16
    assert layer.bias.grad.tolist() == [1, 2]
    assert list(layer.state_dict()) == ["bias"]
    assert not FusedLeakyReLU(2, bias=False).state_dict()


@pytest.mark.parametrize("name", _ops.__all__)
def test_opcheck(device, name):
    operator = getattr(getattr(torch.ops, _ops.__name__.replace(".", "_")), name).default
    for sample in list(getattr(samples, name)(device, torch.float32))[-7:-1:2]:
        for item in filter(torch.is_tensor, sample[:2]):
            item.requires_grad_(item.is_floating_point())
        torch.library.opcheck(operator, sample)


@pytest.mark.parametrize("tracer", ["export", "compile", "jit", "fx"])
@pytest.mark.filterwarnings("error::torch.jit.TracerWarning")
def test_a_trace_serves_other_shapes(device, monkeypatch, tracer):
    monkeypatch.setattr(functional, "MARKED_SIZE", 20)

    class Block(torch.nn.Module):
        def forward(self, x):
            return bias_act(x, act="lrelu")

    large, small = leaves(device, (4, 8), (4, 3), dtype=torch.float32)
    if tracer == "export":
        shapes = ({1: torch.export.Dim("width", max=16)},)
        traced = torch.export.export(Block(), (large,), dynamic_shapes=shapes).module()
    elif tracer == "compile":
        torch._dynamo.mark_dynamic(large, 1, min=2, max=16)
        traced = torch.compile(Block(), fullgraph=True, backend="aot_eager")
    else:
        traced = torch.jit.trace(Block(), large) if tracer == "jit" else symbolic_trace(Block())
    for x in large, small:
        assert torch.equal(traced(x), bias_act(x, act="lrelu"))


def test_compiles_to_one_graph(device, assert_close):
    def block(x, b):
        return fused_leaky_relu(bias_act(2 * x, b, act="swish", clamp=1), b).square().sum()

    inputs = leaves(device, (2, 4, 5, 8), 4, dtype=torch.float32)
    backend = "inductor" if device.type == "cuda" else "aot_eager"
    compiled = torch.compile(block, fullgraph=True, backend=backend)
    gradients = (torch.autograd.grad(f(*inputs), inputs) for f in (compiled, block))
    for ours, expected in zip(*gradients, strict=True):
        assert_close(ours, expected)


@pytest.mark.gpu
def test_cuda_graph(assert_close):
    x, b = leaves("cuda", (4, 8, 32, 32), 8, dtype=torch.float32)

    def step():
        return torch.autograd.grad(bias_act(x, b, act="lrelu").square().sum(), (x, b))

    graph = torch.cuda.CUDAGraph()
    step()
    with torch.cuda.graph(graph):
        replayed = step()
    x.detach().normal_()
    graph.replay()
    for ours, expected in zip(replayed, step(), strict=True):
        assert torch.equal(ours, expected)


@pytest.mark.gpu
@pytest.mark.parametrize("shape", [(4, 32, 300, 301), (1_500_001, 24)])
def test_large_bias_gradient_repeats_exactly(assert_close, shape):
    x, b = leaves("cuda", shape, shape[1], dtype=torch.float32)
    compare(assert_close, x, b, act="lrelu")
    y, grad = bias_act(x, b, act="lrelu"), torch.randn_like(x)
    first, second = (torch.autograd.grad(y, b, grad, retain_graph=True)[0] for _ in range(2))
    assert torch.equal(first, second)


@pytest.mark.gpu
@pytest.mark.parametrize("shape", [(3, 2, 2**29 - 1), (2**30 + 1, 2)])
def test_more_than_2_to_the_31_elements(shape):
    if torch.cuda.mem_get_info()[0] < 32e9:
        pytest.skip("needs 32 GB of free GPU memory")
    x = torch.ones(shape, device="cuda", dtype=torch.bfloat16)
    b = x.new_tensor([1, -3]).requires_grad_()
    y = fused_leaky_relu(x, b, 0.5, 1)
    for channel, value in enumerate([2, -1]):
        assert (y[:, channel] == value).all()
    y.backward(x)
    assert b.grad.tolist() == pytest.approx([x.numel() / 2, x.numel() / 4], rel=1e-2)
    del x, y
    torch.cuda.empty_cache()
