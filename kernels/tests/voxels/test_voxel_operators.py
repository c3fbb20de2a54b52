"""What holds for every operator of the family, tried on its samples."""

import itertools

import pytest
import torch

from hatch_cuda_kernels import voxels
from hatch_cuda_kernels.compat import dvgo
from hatch_cuda_kernels.voxels import _ops

OPERATORS = _ops.__library__.operators
each_operator = pytest.mark.parametrize("name", _ops.__all__)


def small_sample(name, device):
    """The first sample is empty or tiny, and the last is large."""
    samples = OPERATORS[name].samples(device, torch.float32)
    return next(
        itertools.islice(
            samples, 3 if name.startswith(("opacity", "raw2", "weights_")) else 1, None
        )
    )


def map_tensors(function, arguments):
    return [function(x) if isinstance(x, torch.Tensor) else x for x in arguments]


def outcome(function, arguments):
    """Return the results, or the arguments of an in-place operator."""
    results = function(*arguments)
    results = [results] if isinstance(results, torch.Tensor) else results or arguments
    return [x for x in results if isinstance(x, torch.Tensor)]


def unaligned(x):
    return x.new_empty(x.numel() + 1)[1:].view(x.shape).copy_(x)


def strided(x):
    return x.new_empty((*x.shape[::-1], 2))[..., 0].permute(*range(x.ndim)[::-1]).copy_(x)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@each_operator
def test_kernel_matches_reference(name, dtype, assert_close):
    samples = list(OPERATORS[name].samples("cuda", dtype))
    if not samples:
        arguments = small_sample(name, "cuda")
        arguments = map_tensors(lambda x: x.to(dtype) if x.is_floating_point() else x, arguments)
        with pytest.raises(RuntimeError, match="is not supported; use one of"):
            getattr(_ops, name)(*arguments)
    for arguments in samples:
        expected = outcome(OPERATORS[name].reference, map_tensors(torch.clone, arguments))
        for actual, wanted in zip(outcome(getattr(_ops, name), arguments), expected, strict=True):
            assert actual.dtype == wanted.dtype
            assert_close(actual, wanted)


@pytest.mark.parametrize("layout", [unaligned, strided])
@each_operator
def test_layout_changes_nothing(name, layout, device, assert_close):
    arguments = small_sample(name, device)
    actual = outcome(getattr(_ops, name), map_tensors(layout, arguments))
    for moved, plain in zip(actual, outcome(getattr(_ops, name), arguments), strict=True):
        assert_close(moved, plain)


@each_operator
def test_registration(name, device):
    arguments = map_tensors(strided, small_sample(name, device))
    if OPERATORS[name].differentiable:
        arguments[0].requires_grad_()
    checks = ["test_schema", "test_autograd_registration", "test_faketensor"]
    results = torch.library.opcheck(OPERATORS[name].op, tuple(arguments), test_utils=checks)
    assert set(results.values()) == {"SUCCESS"}


@each_operator
def test_each_wrong_tensor_is_refused(name, device):
    arguments = small_sample(name, device)
    positions = [n for n, x in enumerate(arguments) if isinstance(x, torch.Tensor)]
    for n, spoil in itertools.product(positions, (torch.Tensor.int, lambda x: x[..., None])):
        spoilt = [*arguments[:n], spoil(arguments[n]), *arguments[n + 1 :]]
        with pytest.raises(RuntimeError, match=r"must (be|have) |is not supported"):
            getattr(_ops, name)(*spoilt)


@pytest.mark.parametrize(
    ("name", "position", "value", "message"),
    [
        ("adam_upd", 4, 0, "step counts from 1"),
        ("adam_upd", 5, 1.0, "beta1 and beta2"),
        ("infer_n_samples", 3, -1.0, "stepdist must be positive"),
        ("sample_pts_on_rays", 6, 0.0, "stepdist must be positive"),
        ("sample_ndc_pts_on_rays", 4, -1, "must be from 0"),
        ("sample_bg_pts_on_rays", 4, -1, "must be from 0"),
        ("alpha2weight", 2, 0, "too few for 50 points"),
    ],
)
def test_wrong_numbers_are_refused(name, position, value, message, device):
    arguments = list(small_sample(name, device))
    arguments[position] = value
    with pytest.raises(RuntimeError, match=message):
        getattr(voxels, name)(*arguments)


@pytest.mark.gpu
@each_operator
def test_current_stream_is_used(name, assert_close):
    arguments = small_sample(name, "cuda")
    late = map_tensors(torch.zeros_like, arguments)
    expected = outcome(getattr(_ops, name), map_tensors(torch.clone, arguments))
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**7)
        for target, source in zip(late, arguments, strict=True):
            if isinstance(target, torch.Tensor):
                target.copy_(source)
        actual = outcome(getattr(_ops, name), late)
    torch.cuda.synchronize()
    for delayed, plain in zip(actual, expected, strict=True):
        assert_close(delayed, plain)


def test_a_renderer_compiles_into_one_graph(device, assert_close):
    def render(weights, *scene):
        points, _, ray_id, *_ = dvgo.render_utils_cuda.sample_pts_on_rays(*scene, 0, 9, 0.1)
        alpha = dvgo.Raw2Alpha.apply((points * weights).sum(1), -2, 0.5)
        weight, last = dvgo.Alphas2Weights.apply(alpha, ray_id, len(scene[0]))
        return weight.square().sum() + last.sum()

    scene = next(itertools.islice(OPERATORS["infer_t_minmax"].samples(device, torch.float32), 1, 2))
    weights = torch.randn(3, device=device, requires_grad=True)
    compiled = torch.compile(render, backend="aot_eager", fullgraph=True)
    losses = [function(weights, *scene[:4]) for function in (compiled, render)]
    assert_close(*losses)
    assert_close(*(torch.autograd.grad(loss, weights)[0] for loss in losses))


def test_compat_offers_every_name_once():
    extensions = [vars(getattr(dvgo, name)) for name in dvgo.__all__ if name.endswith("_cuda")]
    classes = {name: getattr(dvgo, name) for name in dvgo.__all__ if name[0].isupper()}
    offered = [item for names in (*extensions, classes) for item in names.items()]
    assert sorted(offered) == sorted((name, getattr(voxels, name)) for name in voxels.__all__)
