import copy

import pytest
import torch

from hatch_cuda_kernels import voxels
from hatch_cuda_kernels.voxels.reference import steps

ADAM_DTYPES = [torch.bfloat16, torch.float32, torch.float64]
FORMS = ["adam_upd", "masked_adam_upd", "adam_upd_with_perlr"]
SCALARS = (3, 0.9, 0.99, 0.1, 1e-8)


def adam_tensors(form, shape, device, dtype=torch.float32):
    tensors = [torch.rand(shape, device=device).to(dtype) for _ in range(4 + ("perlr" in form))]
    tensors[1] = torch.randn(shape, device=device).relu().to(dtype)
    return tensors


def test_first_adam_step_moves_by_the_rate(device):
    param, grad = torch.zeros(3, device=device), torch.tensor([2.0, -4, 0], device=device)
    mean, square = torch.zeros_like(param), torch.zeros_like(param)
    assert voxels.adam_upd(param, grad, mean, square, 1, 0.9, 0.99, 0.5, 1e-8) is None
    assert param.tolist() == pytest.approx([-0.5, 0.5, 0])
    assert mean.tolist() == pytest.approx([0.2, -0.4, 0])
    assert square.tolist() == pytest.approx([0.04, 0.16, 0])


def test_adam_is_torchs_with_a_corrected_eps(device, assert_close):
    ours = torch.randn(50, dtype=torch.float64, device=device, requires_grad=True)
    theirs = ours.detach().clone().requires_grad_()
    optimizer = voxels.MaskedAdam([ours], lr=0.1, eps=0.01)
    oracle = torch.optim.Adam([theirs], lr=0.1, betas=(0.9, 0.99))
    for step in range(1, 5):
        ours.grad = theirs.grad = torch.randn_like(ours)
        oracle.param_groups[0]["eps"] = 0.01 / (1 - 0.99**step) ** 0.5
        optimizer.step()
        oracle.step()
    assert_close(ours, theirs)


def test_masked_adam_skips_exactly_the_zeros(device):
    before = adam_tensors("masked", 1001, device)
    masked, plain = copy.deepcopy(before), copy.deepcopy(before)
    voxels.masked_adam_upd(*masked, *SCALARS)
    voxels.adam_upd(*plain, *SCALARS)
    zero = before[1] == 0
    for old, new, unmasked in zip(before, masked, plain, strict=True):
        assert torch.equal(new[zero], old[zero])
        torch.testing.assert_close(new[~zero], unmasked[~zero])


def test_rates_scale_each_change(device, assert_close):
    *before, rates = adam_tensors("perlr", 99, device, torch.float64)
    scaled, plain = copy.deepcopy(before), copy.deepcopy(before)
    voxels.adam_upd_with_perlr(*scaled, rates, *(torch.tensor([value]) for value in SCALARS))
    voxels.adam_upd(*plain, *(torch.tensor([value]) for value in SCALARS))
    assert_close(scaled[0] - before[0], rates * (plain[0] - before[0]))


def test_optimizer_picks_a_form_for_each_parameter(device):
    shapes = [(2, 3), (4,), (5,), (1,)]
    rated, masked, plain, unused = (torch.zeros(s, device=device).requires_grad_() for s in shapes)
    groups = [{"params": [rated, masked], "skip_zero_grad": True}, {"params": [plain, unused]}]
    optimizer = voxels.MaskedAdam(groups, lr=1)
    optimizer.set_pervoxel_lr(torch.arange(6).view(2, 3))
    assert optimizer.step(lambda: (rated.sum() + masked.sum() + plain.sum()).backward() or 7) == 7
    assert rated.flatten().tolist() == pytest.approx([0, -0.2, -0.4, -0.6, -0.8, -1])
    optimizer.zero_grad(set_to_none=False)
    optimizer.step()
    assert masked.tolist() == pytest.approx([-1] * 4)
    assert plain.max() < -1.5 and rated.min() < -1.5
    assert unused not in optimizer.state
    assert torch.equal(copy.deepcopy(optimizer).per_lr, optimizer.per_lr)


def test_optimizer_resumes_from_its_state(device):
    first = torch.randn(9, device=device, requires_grad=True)
    first.grad = torch.randn_like(first)
    optimizer = voxels.MaskedAdam([first], lr=0.1)
    optimizer.step()
    second = copy.deepcopy(first)
    resumed = voxels.MaskedAdam([second])
    resumed.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    first.grad = second.grad = torch.randn_like(first)
    optimizer.step()
    resumed.step()
    assert torch.equal(first, second)


def test_optimizer_refuses_bad_settings():
    params = [torch.zeros(3, requires_grad=True)]
    with pytest.raises(ValueError, match="must not be negative"):
        voxels.MaskedAdam(params, lr=-1)
    with pytest.raises(ValueError, match="betas"):
        voxels.MaskedAdam(params, betas=(0.9, 1))
    with pytest.raises(ValueError, match="shaped like"):
        voxels.MaskedAdam(params).set_pervoxel_lr(torch.ones(4))
    with pytest.raises(ValueError, match="no positive entry"):
        voxels.MaskedAdam(params).set_pervoxel_lr(torch.zeros(3))


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ADAM_DTYPES)
@pytest.mark.parametrize("form", FORMS)
def test_adam_kernel(form, dtype, assert_close):
    for count in (0, 1, 7, 1024, 70_001):
        tensors = adam_tensors(form, count, "cuda", dtype)
        expected = [x.double().clone() for x in tensors]
        getattr(voxels, form)(*tensors, *SCALARS)
        getattr(steps, form)(*expected, *SCALARS)
        for actual, wanted in zip(tensors, expected, strict=True):
            assert_close(actual, wanted)


@pytest.mark.parametrize("shape", [(1, 2, 3, 4, 5), (2, 1, 1, 3, 8), (1, 1, 1, 1, 1)])
def test_total_variation_is_the_gradient_of_a_huber_penalty(shape, device, assert_close):
    param = torch.randn(shape, dtype=torch.float64, device=device, requires_grad=True)
    weights = (0.5, 2.0, 3.0)
    penalty = 0
    for axis, weight in enumerate(weights, 2):
        step = param.diff(dim=axis)
        penalty += weight / 6 * torch.nn.functional.huber_loss(step, 0 * step.detach(), "sum")
    (expected,) = torch.autograd.grad(penalty, param)
    start = torch.randn_like(param).relu()
    dense, sparse = start.clone(), start.clone()
    voxels.total_variation_add_grad(param, dense, *weights, True)
    voxels.total_variation_add_grad(param, sparse, *weights, False)
    assert_close(dense, start + expected)
    assert_close(sparse, start + expected * (start != 0))


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", [torch.float16, *ADAM_DTYPES])
@pytest.mark.parametrize("dense", [False, True])
def test_total_variation_kernel(dtype, dense, assert_close):
    shapes = [
        (1, 0, 2, 2, 2),
        (1, 2, 2, 0, 2),
        (1, 3, 7, 33, 41),
        (2, 3, 5, 70, 48),
        (1, 9, 1, 1, 8),
    ]
    for shape in shapes:
        param = torch.randn(shape, device="cuda").to(dtype)
        param.view(-1)[100:101] = torch.nan
        param.view(-1)[4000:4001] = torch.inf
        grad = (torch.randn_like(param) - 1).relu()
        expected = grad.double().clone()
        voxels.total_variation_add_grad(param, grad, 0.5, 2, 3, dense)
        steps.total_variation_add_grad(param.double(), expected, 0.5, 2, 3, dense)
        assert_close(grad, expected)


@pytest.mark.gpu
def test_total_variation_refuses_one_tensor_in_both_roles():
    grid = torch.ones(1, 1, 2, 2, 2, device="cuda")
    with pytest.raises(RuntimeError, match="two tensors"):
        voxels.total_variation_add_grad(grid, grid, 1, 1, 1, True)
