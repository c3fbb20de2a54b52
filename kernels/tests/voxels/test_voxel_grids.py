import pytest
import torch

from hatch_cuda_kernels.voxels import _ops


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
@pytest.mark.parametrize("shape", [(12, 5, 6, 7), (1, 9, 2, 3)])
def test_trilinear_is_grid_sample(device, assert_close, dtype, shape):
    """Half of the points lie outside the box."""
    grid = torch.randn(1, *shape, device=device, dtype=dtype, requires_grad=True)
    low, high = grid.new_tensor([[-1, 0, 2], [1, 0.5, 6]])
    shares = 1.3 * torch.rand(999, 3, device=device, dtype=dtype) - 0.15
    values = _ops.trilinear(grid, low + shares * (high - low), low, high)
    places = (2 * shares - 1).flip(1).view(1, 1, 1, -1, 3)
    expected = torch.nn.functional.grid_sample(grid, places, align_corners=True)[0, :, 0, 0].T
    assert_close(values, expected)
    grad = torch.randn_like(values)
    assert_close(*(torch.autograd.grad(y, grid, grad)[0] for y in (values, expected)))


def test_trilinear_refuses_a_gradient_for_the_points(device):
    xyz, corner = torch.rand(2, 3, device=device, requires_grad=True), torch.ones(3, device=device)
    values = _ops.trilinear(torch.ones(1, 1, 2, 2, 2, device=device), xyz, -corner, corner)
    with pytest.raises(RuntimeError, match="for the grid alone"):
        values.sum().backward()


def test_trilinear_takes_a_batch_of_gradients(device, assert_close):
    grid = torch.randn(1, 3, 2, 3, 4, device=device, requires_grad=True)
    xyz, corner = torch.rand(5, 3, device=device), torch.ones(3, device=device)
    values, grads = _ops.trilinear(grid, xyz, -corner, corner), torch.randn(2, 5, 3, device=device)
    (last,) = torch.autograd.grad(values, grid, grads[-1], retain_graph=True)
    assert_close(torch.autograd.grad(values, grid, grads, is_grads_batched=True)[0][-1], last)
