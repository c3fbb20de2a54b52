"""The layers that the swaps put in, against their definitions."""

import pickle
from types import SimpleNamespace

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

import hatch_cuda_kernels as hck
from hatch_cuda_kernels.compat.swaps import dvgo, nat, stylegan2, stylegan3


def with_gradients(y, leaves):
    return y, *torch.autograd.grad(y.sin().sum(), leaves)


def convolve_each(x, weights, **options):
    return torch.cat(
        [functional.conv2d(a[None], w, **options) for a, w in zip(x, weights, strict=True)]
    )


def unit_rows(weights):
    return weights / (weights.square().sum([2, 3, 4], keepdim=True) + 1e-8).sqrt()


@pytest.mark.parametrize("demodulate", [True, False])
def test_stylegan3_s_modulation_gives_each_image_its_weight(device, assert_close, demodulate):
    shapes = (2, 5, 6, 7), (3, 5, 3, 3), (2, 5)
    x, w, s = leaves = [torch.randn(size, device=device).requires_grad_() for size in shapes]
    gain = torch.tensor(0.7, device=device)
    y = stylegan3.modulated_conv2d(x, w, s, demodulate, 2, gain)
    weights = w * s[:, None, :, None, None]
    expected = convolve_each(x, gain * (unit_rows(weights) if demodulate else weights), padding=2)
    assert y.is_contiguous()
    for pair in zip(with_gradients(y, leaves), with_gradients(expected, leaves), strict=True):
        assert_close(*pair, slack=5)


def test_stylegan3_s_modulation_has_gradients_of_two_orders(device):
    shapes = (2, 3, 3, 2), (4, 3, 3, 3), (2, 3)
    x, w, s = (torch.randn(size, device=device, dtype=torch.float64) for size in shapes)
    leaves = [each.requires_grad_() for each in (x, w, s)]

    def modulate(x, w, s):
        return stylegan3.modulated_conv2d(x, w, s, True, 1)

    options = {"fast_mode": True, "nondet_tol": 1e-10}
    assert torch.autograd.gradcheck(modulate, leaves, **options)
    assert torch.autograd.gradgradcheck(modulate, leaves, **options)


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32], ids=["weights", "autocast"])
def test_stylegan3_s_gradients_fit_float16_at_its_width(device, dtype):
    shapes = (4, 512, 1, 1), (8, 512, 1, 1), (4, 512)
    x, w, s = (torch.randn(size, device=device) for size in shapes)
    grad = 32 * torch.randn(4, 8, 1, 1, device=device)

    def gradients(dtype, is_cast):
        leaves = [each.to(dtype).requires_grad_() for each in (w.clone(), s.clone())]
        y = stylegan3.modulated_conv2d(x, *leaves)
        with torch.autocast(x.device.type, torch.float16, enabled=is_cast):
            return torch.autograd.grad(y, leaves, grad)

    exact = gradients(torch.float32, False)
    for got, expected in zip(gradients(dtype, dtype == torch.float32), exact, strict=True):
        assert (got - expected).norm() < 0.01 * expected.norm()


def test_stylegan3_s_epsilon_damps_an_image_with_faint_styles(device, assert_close):
    shapes = (2, 5, 4, 4), (3, 5, 3, 3), (2, 5)
    x, w, s = (torch.randn(size, device=device, dtype=torch.float64) for size in shapes)
    s[0] *= 1e-5
    leaves = [w.requires_grad_(), s.requires_grad_()]
    rows = w / w.square().mean([1, 2, 3], keepdim=True).sqrt()
    weights = rows * (s / s.square().mean().sqrt())[:, None, :, None, None]
    expected = convolve_each(x, unit_rows(weights))
    actual = stylegan3.modulated_conv2d(x, w, s)
    for pair in zip(with_gradients(actual, leaves), with_gradients(expected, leaves), strict=True):
        assert_close(*pair, slack=1000)


@pytest.mark.parametrize("demodulate", [True, False])
def test_stylegan2_s_modulation_gives_each_image_its_weight(
    device, assert_close, with_penalty, demodulate
):
    shapes = (2, 5, 4, 3), (1, 6, 5, 3, 3), (2, 5)
    x, w, s = leaves = [
        torch.randn(size, device=device, dtype=torch.float64, requires_grad=True) for size in shapes
    ]
    settings = {"scale": 0.3, "padding": 1, "out_channel": 6, "demodulate": demodulate}
    layer = SimpleNamespace(weight=w, modulation=abs, upsample=False, downsample=False, **settings)
    weights = 0.3 * w * abs(s)[:, None, :, None, None]
    expected = convolve_each(x, unit_rows(weights) if demodulate else weights, padding=1)
    actual = stylegan2._modulated_convolution(layer, x, s)
    for pair in zip(with_penalty(actual, leaves), with_penalty(expected, leaves), strict=True):
        assert_close(*pair, slack=10)


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight, self.last = nn.Parameter(torch.randn(8, 8, 3, 3)), nn.Identity()

    def plain_forward(self, x):
        return self.last(stylegan2.fused_leaky_relu(stylegan2.conv2d(x, self.weight, padding=1)))

    forward = stylegan2._in_channels_last(plain_forward)


def test_stylegan2_s_layout_is_private_to_its_networks(device, assert_close):
    network, x = Network().to(device), torch.randn(2, 8, 9, 9, device=device, requires_grad=True)
    inside, outside = network(x), network.plain_forward(x)
    assert outside.is_contiguous() and not inside.is_contiguous()
    assert_close(inside, outside)
    assert torch.autograd.grad(inside.sum(), x)[0].is_contiguous()


def test_stylegan2_s_own_layers_run_with_hooks_and_in_16_bits():
    x = torch.randn(2, 8, 9, 9)
    assert Network().bfloat16()(x.bfloat16()).is_contiguous()
    network = Network()
    network.last.register_forward_hook(lambda *_: None)
    assert network(x).is_contiguous()


def test_a_stylegan2_model_with_other_operators_is_refused():
    ours = SimpleNamespace(conv2d=stylegan2.conv2d)
    model = SimpleNamespace(
        upfirdn2d=print, fused_leaky_relu=stylegan2.fused_leaky_relu, conv2d_gradfix=ours
    )
    assert "other operators" in stylegan2.swap_networks(model)


def test_a_hook_sees_the_attention_weights(device, assert_close):
    layer, x = (
        hck.NeighborhoodAttention(16, 3, 2).to(device),
        torch.randn(1, 4, 5, 16, device=device),
    )
    expected, seen = layer(x), []
    layer.attn_drop.register_forward_hook(lambda _, __, weights: seen.append(weights.shape))
    assert_close(layer(x), expected)
    assert seen == [(1, 2, 4, 5, 9)]


@pytest.mark.parametrize("is_direct", [True, False])
@pytest.mark.parametrize("learns_views", [True, False])
def test_dvgo_s_colours(device, assert_close, is_direct, learns_views):
    features = torch.randn(9, 7, device=device, requires_grad=True)
    views = torch.randn(4, 3, device=device, requires_grad=learns_views)
    ray_id, skipped = torch.randint(4, (9,), device=device), 0 if is_direct else 3
    hidden = nn.Sequential(nn.Linear(8, 8), nn.ReLU())
    net = nn.Sequential(nn.Linear(22 - skipped, 8), nn.ReLU(), hidden, nn.Linear(8, 3)).to(device)
    frequencies = torch.tensor([1.0, 2], device=device)
    model = SimpleNamespace(rgbnet=net, rgbnet_direct=is_direct, viewfreq=frequencies)

    angles = (views[:, :, None] * frequencies).flatten(1)
    codes = torch.cat([views, angles.sin(), angles.cos()], 1)
    logits = net(torch.cat([features[:, skipped:], codes[ray_id]], 1))
    expected = (logits if is_direct else logits + features[:, :3]).sigmoid()
    leaves = [features, *net.parameters(), *[views] * learns_views]
    actual = dvgo._colours(model, features, views, ray_id)
    for pair in zip(with_gradients(actual, leaves), with_gradients(expected, leaves), strict=True):
        assert_close(*pair, slack=5)


def test_dvgo_s_grid_lets_the_caller_overwrite_points_and_box(device):
    class DenseGrid(SimpleNamespace):
        def forward(self, xyz):
            return "own"

    dvgo.swap_grid(SimpleNamespace(DenseGrid=DenseGrid))
    values = torch.randn(1, 2, 3, 3, 3, device=device, requires_grad=True)
    xyz, corner = torch.rand(7, 3, device=device), torch.ones(3, device=device)
    grid = DenseGrid(grid=values, channels=2, xyz_min=-corner, xyz_max=corner)
    found = grid.forward(xyz)
    xyz += 9
    corner /= 9
    torch.testing.assert_close(
        torch.autograd.grad(found.sum(), values)[0].sum().item(), 14.0, rtol=1e-5, atol=0
    )
    corner.requires_grad_()
    assert grid.forward(xyz) == "own"


def test_dvgo_s_total_variation_keeps_the_original_s_weights(device):
    grid = torch.randn(1, 1, 3, 4, 5, device=device)
    actual, expected = torch.zeros(2, *grid.shape, device=device)
    dvgo.total_variation().total_variation_add_grad(grid, actual, 1, 2, 3, True)
    hck.total_variation_add_grad(grid, expected, 3, 2, 3, True)
    assert actual.any() and actual.equal(expected)


class Mlp(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc1, self.act, self.fc2 = nn.Linear(16, 40), nn.GELU(), nn.Linear(40, 16)
        self.drop = nn.Dropout(0)

    def forward(self, x):
        return self.fc2(self.drop(self.act(self.fc1(x))))


class DropPath(nn.Module):
    def forward(self, x):
        return x * x.new_empty(len(x), 1, 1, 1).bernoulli_(0.5) * 2


class Layer(nn.Module):
    def __init__(self, drop_path=DropPath):
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(16), nn.LayerNorm(16, eps=0.1)
        self.attn, self.mlp = hck.NeighborhoodAttention(16, 3, 2), Mlp()
        self.drop_path, self.layer_scale = drop_path(), False
        for parameter in self.parameters():
            nn.init.normal_(parameter, std=0.3)

    def forward(self, x):
        x = x + self.drop_path(self.attn(self.norm1(x)))
        return x + self.drop_path(self.mlp(self.norm2(x)))


@pytest.fixture
def swap_nat(monkeypatch):
    monkeypatch.setattr(Layer, "forward", Layer.forward)  # undoes the swap afterwards
    return lambda: nat.swap_classifier(SimpleNamespace(NATLayer=Layer, Mlp=Mlp))


def is_one_node(y):
    return y.grad_fn.name() == "_LayerBackward"


@pytest.mark.parametrize("drop_path", [DropPath, nn.Identity])
@pytest.mark.parametrize("checkpointed", [False, True])
def test_nat_s_layer_in_one_node(device, assert_close, swap_nat, drop_path, checkpointed):
    layer = Layer(drop_path).to(device)
    x = torch.randn(6, 16, 4, 5, device=device).permute(0, 2, 3, 1).requires_grad_()

    def run():
        torch.manual_seed(1)
        with torch.autocast(device.type, torch.float16):
            y = checkpoint(layer, x, use_reentrant=False) if checkpointed else layer(x)
        return with_gradients(y, [x, *layer.parameters()])

    expected = run()
    swap_nat()
    actual = run()
    assert is_one_node(actual[0]) and actual[0].dtype == torch.float32
    for ours, theirs in zip(actual, expected, strict=True):
        assert_close(ours.half(), theirs, slack=4)


@pytest.mark.parametrize(
    "change",
    [
        lambda layer: layer.mlp.fc1.register_forward_hook(lambda *_: None),
        lambda layer: layer.attn.qkv.requires_grad_(False),
        lambda layer: setattr(layer.attn.qkv, "bias", None),
        lambda layer: setattr(layer.mlp, "act", nn.ReLU()),
        lambda layer: setattr(layer.mlp.drop, "p", 0.5),
        lambda layer: setattr(layer.attn, "dilation", 2),
        lambda layer: setattr(layer, "layer_scale", True),
    ],
)
def test_a_changed_nat_layer_keeps_its_modules(swap_nat, change):
    layer = Layer()
    swap_nat()
    change(layer)
    with torch.autocast("cpu", torch.float16):
        assert not is_one_node(layer(torch.randn(2, 6, 6, 16)))


def test_a_global_hook_or_a_patched_class_keeps_nat_s_modules(swap_nat, monkeypatch):
    layer, x = Layer(), torch.randn(2, 6, 6, 16)
    swap_nat()
    with torch.autocast("cpu", torch.float16):
        with nn.modules.module.register_module_forward_hook(lambda *_: None):
            assert not is_one_node(layer(x))
        assert is_one_node(layer(x))
        monkeypatch.setattr(Mlp, "forward", lambda self, x: x)
        assert not is_one_node(layer(x))


def test_a_nat_layer_refuses_a_gradient_penalty(swap_nat):
    layer, x = Layer(), torch.randn(2, 6, 6, 16, requires_grad=True)
    swap_nat()
    with torch.autocast("cpu", torch.float16):
        y = layer(x)
    assert is_one_node(y)
    with pytest.raises(RuntimeError, match="no second-order gradient"):
        torch.autograd.grad(y.sum(), x, create_graph=True)


def test_nat_s_layers_compute_and_pickle_as_before(device, assert_close, swap_nat):
    layer, x = Layer(nn.Identity).to(device), torch.randn(3, 4, 5, 16, device=device)
    with torch.autocast(device.type), torch.no_grad():
        expected = layer(x)
        swap_nat()
        assert_close(layer(x).half(), expected, slack=4)
    layer.attn = None  # which is ours
    assert b"hatch_cuda" not in pickle.dumps(layer)
