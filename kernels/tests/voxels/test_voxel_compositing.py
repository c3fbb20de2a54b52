import math

import pytest
import torch

from hatch_cuda_kernels import voxels
from hatch_cuda_kernels.voxels.reference import compositing

DTYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]


def test_opacity_and_slope_of_known_densities(device):
    density = torch.tensor([math.log(3) + 1, -torch.inf, 1000, torch.inf], device=device)
    exp, alpha = voxels.raw2alpha(density, torch.tensor([-1.0], device=device), 0.5)
    assert exp.tolist() == pytest.approx([3, 0, math.inf, math.inf])
    assert alpha.tolist() == pytest.approx([0.5, 0, 1, 1])
    slopes = pytest.approx([0.5 * 3 / 8, 0, 0, 0])
    assert voxels.raw2alpha_backward(exp, torch.ones_like(exp), 0.5).tolist() == slopes
    voxels.Raw2Alpha.apply(density.requires_grad_(), -1, 0.5).sum().backward()
    assert density.grad.tolist() == slopes


@pytest.mark.parametrize("interval", [0.01, 0.5, 7])
def test_every_opacity_and_slope_keeps_its_digits(interval, device):
    density = torch.linspace(-60, 100, 20_001, device=device, requires_grad=True)
    wide = density.detach().double()
    log = wide.exp().log1p()
    slope = interval * (wide - (interval + 1) * log).exp()
    alpha = voxels.Raw2Alpha.apply(density, 0, interval)
    alpha.sum().backward()
    torch.testing.assert_close(alpha.double(), -(-interval * log).expm1(), rtol=3e-6, atol=0)
    torch.testing.assert_close(density.grad.double(), slope, rtol=3e-5, atol=1e-35)
    exp, _ = voxels.raw2alpha(density, 0, interval)
    grad = voxels.raw2alpha_backward(exp, torch.ones_like(exp), interval)
    torch.testing.assert_close(grad.double(), slope * exp.isfinite(), rtol=3e-5, atol=1e-35)


def test_nan_density_stays_nan(device):
    density = torch.full((5,), torch.nan, device=device, requires_grad=True)
    alpha = voxels.Raw2Alpha.apply(density, 0, 0.5)
    alpha.sum().backward()
    assert alpha.isnan().all() and density.grad.isnan().all()


def test_opacity_gradients(device, assert_close):
    density = torch.randn(9, dtype=torch.float64, device=device, requires_grad=True)
    intervals = torch.rand_like(density)
    assert torch.autograd.gradcheck(lambda x: voxels.Raw2Alpha.apply(x, -1, 0.5), density)
    assert torch.autograd.gradcheck(
        lambda x: voxels.Raw2Alpha_nonuni.apply(x, 1, intervals), density
    )
    exp, alpha = voxels.raw2alpha_nonuni(density, 1, intervals)
    expected = 1 - (1 + (density + 1).exp()) ** -intervals
    assert_close(alpha, expected)
    grad = voxels.raw2alpha_nonuni_backward(exp, alpha, intervals)
    assert_close(grad, torch.autograd.grad(expected, density, alpha)[0])


def test_weights_of_a_plain_an_empty_and_a_cut_ray(device):
    alpha = torch.tensor([0.5, 0.5, 1 - 2**-5, 1 - 2**-5, 0.5, 0.5], device=device)
    ray_id = torch.tensor([0, 0, 2, 2, 2, 2], device=device)
    weight, light, last, start, end = (x.tolist() for x in voxels.alpha2weight(alpha, ray_id, 4))
    assert weight == [0.5, 0.25, 31 / 32, 31 / 1024, 0, 0]
    assert light == [1, 0.5, 1, 1 / 32, 1, 1]
    assert (last, start, end) == ([0.25, 1, 1 / 1024, 1], [0, 0, 2, 0], [2, 0, 4, 0])


def test_an_opaque_point_has_the_true_gradient(device):
    alpha = torch.tensor([0.25, 1, 0.5], device=device, requires_grad=True)
    _, last = voxels.Alphas2Weights.apply(alpha, torch.zeros(3, device=device).long(), 1)
    last.sum().backward()
    assert alpha.grad.tolist() == [0, -0.75, 0]


def test_points_of_no_ray_are_nan_and_get_no_gradient(device):
    alpha = torch.rand(4, device=device, requires_grad=True)
    weight, _ = voxels.Alphas2Weights.apply(alpha, torch.tensor([-1, 0, 1, 2], device=device), 2)
    assert weight.isnan().tolist() == [True, False, False, True]
    weight.sum().backward()
    assert alpha.grad.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("rays", [0, 3])
def test_no_points(rays, device):
    density = torch.zeros(0, device=device, requires_grad=True)
    alpha = voxels.Raw2Alpha.apply(density, 0, 0.5)
    weight, last = voxels.Alphas2Weights.apply(alpha, density.long(), rays)
    (weight.sum() + last.sum()).backward()
    assert last.tolist() == [1] * rays and density.grad.shape == (0,)


def test_weight_gradients(device, assert_close):
    alpha = torch.rand(30, dtype=torch.float64, device=device, requires_grad=True)
    ray_id = torch.tensor([0] * 3 + [2] * 26 + [3], device=device)
    assert torch.autograd.gradcheck(lambda x: voxels.Alphas2Weights.apply(x, ray_id, 5), alpha)
    weight, light, last, start, end = results = voxels.alpha2weight(alpha, ray_id, 5)
    assert end[2] - start[2] < 26 and not light.requires_grad
    grads = torch.randn_like(weight), torch.randn_like(last)
    expected = torch.autograd.grad(compositing.alpha2weight(alpha, ray_id, 5)[0:3:2], alpha, grads)
    assert_close(voxels.alpha2weight_backward(alpha, *results, 5, *grads), expected[0])


def test_second_order_is_refused(device):
    x = torch.rand(4, device=device, requires_grad=True)
    weight, _ = voxels.Alphas2Weights.apply(x, torch.zeros_like(x).long(), 1)
    for result in (voxels.Raw2Alpha.apply(x, 0, 0.5), weight):
        (grad,) = torch.autograd.grad(result.sum(), x, create_graph=True)
        with pytest.raises(RuntimeError, match="first-order gradients only"):
            (grad + x).sum().backward()


def test_autocast_composites_in_float32(device):
    density = torch.randn(8, device=device, dtype=torch.bfloat16, requires_grad=True)
    with torch.autocast(device.type, torch.bfloat16):
        alpha = voxels.Raw2Alpha.apply(density, -2, 0.5)
        weight, _ = voxels.Alphas2Weights.apply(alpha.bfloat16(), torch.zeros_like(alpha).long(), 1)
    weight.sum().backward()
    assert (alpha.dtype, weight.dtype) == (torch.float32, torch.float32)
    assert (density.grad > 0).all()


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("count", "rays"), [(1, 1), (40, 900), (5000, 1), (90_001, 300), (9001, 700)]
)
@pytest.mark.parametrize("largest", [0.002, 0.1, 1])
def test_weight_kernels(count, rays, largest, dtype, assert_close):
    alpha = (largest * torch.rand(count, device="cuda")).to(dtype).requires_grad_()
    ray_id = (torch.rand(count, device="cuda").square() * rays).long().sort().values
    wide = alpha.detach().double().requires_grad_()
    ours = voxels.alpha2weight(alpha, ray_id, rays)
    expected = compositing.alpha2weight(wide, ray_id, rays)
    for actual, wanted in zip(ours, expected, strict=True):
        assert_close(actual, wanted)
    grads = torch.randn_like(ours[0]), torch.randn_like(ours[2])
    (wanted,) = torch.autograd.grad(expected[0:3:2], wide, [x.double() for x in grads])
    assert_close(voxels.alpha2weight_backward(alpha, *ours, rays, *grads), wanted)
    tracked = voxels.Alphas2Weights.apply(alpha, ray_id, rays)
    assert all(map(torch.equal, tracked, ours[0:3:2]))
    assert_close(torch.autograd.grad(tracked, alpha, grads)[0], wanted)


@pytest.mark.gpu
@pytest.mark.parametrize("rays", [50, 500])
def test_wrong_indices_stay_within_the_tensors(rays):
    alpha = torch.rand(5000, device="cuda") / 100
    results = voxels.alpha2weight(alpha, torch.randint(rays, (5000,), device="cuda"), rays)
    weight, light, last, start, end = results
    assert start.min() >= 0 and end.max() <= 5000
    grad = voxels.alpha2weight_backward(
        alpha, weight, light, last, start - 10**9, end + 10**9, rays, alpha, last
    )
    assert grad.isfinite().all()


@pytest.mark.gpu
def test_compositing_never_waits_for_the_gpu(assert_close):
    density = torch.randn(1000, device="cuda")
    ray_id = torch.arange(1000, device="cuda") // 100

    def render():
        return voxels.Alphas2Weights.apply(voxels.Raw2Alpha.apply(density, -3, 0.5), ray_id, 10)[0]

    render()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        weight = render()
    density.normal_()
    graph.replay()
    assert_close(weight, render())
