"""Tensors of more than 2^31 elements, checked at their far end."""

import pytest
import torch

from hatch_cuda_kernels import voxels
from hatch_cuda_kernels.voxels.reference import compositing, sampling, steps

pytestmark = [pytest.mark.gpu, pytest.mark.slow]
COUNT = 2**31 + 2**20


@pytest.fixture(autouse=True)
def memory():
    torch.cuda.empty_cache()
    if torch.cuda.mem_get_info()[0] < 40e9:
        pytest.skip("needs 40 GB of free GPU memory")
    yield
    torch.cuda.empty_cache()


def uniform(*shape, dtype=torch.bfloat16):
    return torch.rand(shape, device="cuda", dtype=dtype)


def test_adam(assert_close):
    tensors = [uniform(COUNT) for _ in range(4)]
    expected = [x[-99:].clone() for x in tensors]
    voxels.adam_upd(*tensors, 1, 0.9, 0.99, 1, 1e-8)
    steps.adam_upd(*expected, 1, 0.9, 0.99, 1, 1e-8)
    assert_close(tensors[0][-99:], expected[0])


def test_total_variation(assert_close):
    param, grad = (uniform(1, COUNT // 2**20, 64, 128, 128) for _ in range(2))
    expected = grad[:, -1:].clone()
    voxels.total_variation_add_grad(param, grad, 1, 2, 3, True)
    steps.total_variation_add_grad(param[:, -1:], expected, 1, 2, 3, True)
    assert_close(grad[:, -1:], expected)


def test_compositing(assert_close):
    density = uniform(COUNT)
    alpha = voxels.Raw2Alpha.apply(density, -7, 0.5)
    assert_close(alpha[-99:], compositing.opacity(density[-99:], -7, 0.5, None))
    del density
    rays = COUNT // 1024
    ray_id = torch.arange(COUNT, device="cuda").floor_divide_(1024)
    weight, _ = voxels.Alphas2Weights.apply(alpha.requires_grad_(), ray_id, rays)
    end = alpha[-1024:].detach().double().requires_grad_()
    expected = compositing.alpha2weight(end, ray_id[:1024], 1)[0]
    assert_close(weight[-1024:], expected)
    (grad,) = torch.autograd.grad(weight, alpha, weight)
    assert_close(grad[-1024:], torch.autograd.grad(expected, end, expected)[0], slack=2)


def test_points_and_lookup(assert_close):
    origins, directions = uniform(2, COUNT // 3000, 3, dtype=torch.float32)
    low, high = origins.new_zeros(3), origins.new_full((3,), 3)
    points, _ = voxels.sample_ndc_pts_on_rays(origins, directions, low, high, 1001)
    expected, _ = sampling.sample_ndc_pts_on_rays(origins[-1:], directions[-1:], low, high, 1001)
    assert_close(points[-1:], expected)
    world, scale = uniform(9, 9, 9) < 0.5, origins.new_full((3,), 4)
    found = voxels.maskcache_lookup(world, points.view(-1, 3), scale, low)
    assert torch.equal(found[-1001:], sampling.maskcache_lookup(world, points[-1], scale, low))


def test_cumdist():
    dist = uniform(COUNT // 64, 64, dtype=torch.float32)
    assert torch.equal(voxels.cumdist_thres(dist, 2)[-9:], sampling.cumdist_thres(dist[-9:], 2))
