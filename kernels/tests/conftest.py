import os

import pytest
import torch

# Bounds on the relative L2 error of a result that is computed in fp32 or better and rounded once.
TOLERANCES = {torch.float16: 1e-3, torch.bfloat16: 8e-3, torch.float32: 1e-5, torch.float64: 1e-12}


def pytest_configure():
    # TF32 would make the references' convolutions and products less exact than the kernels.
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_tf32 = False
    if torch.cuda.is_available():
        # Otherwise a wheel that does not fit this GPU would compare the reference with itself.
        os.environ["HATCH_CUDA_MODE"] = "require"


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs an NVIDIA GPU")


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    """Runs a test on the reference, and again on the kernel."""
    return torch.device(request.param)


@pytest.fixture
def assert_close():
    """`assert_close(actual, expected, slack=1)`, with the tolerance of `actual`'s dtype.

    `expected` may be wider, or on another device. Infinities and NaNs must be in the same places.
    """

    def compare(actual, expected, slack=1):
        __tracebackhide__ = True
        assert actual.shape == expected.shape
        actual, expected = actual.detach(), expected.detach().to(actual.device)
        if not actual.is_floating_point():
            torch.testing.assert_close(actual, expected)
            return
        tolerance = slack * TOLERANCES[actual.dtype]
        actual, expected = actual.double(), expected.double()
        finite = expected.nan_to_num(0, 0, 0)
        scale = finite.abs().max().item() if finite.numel() else 0
        # The norm alone would hide one wrong element among many.
        torch.testing.assert_close(
            actual, expected, rtol=0, atol=4 * tolerance * scale, equal_nan=True
        )
        error, size = (actual.nan_to_num(0, 0, 0) - finite).norm().item(), finite.norm().item()
        assert error <= tolerance * size, f"relative error {error / size:.2e} > {tolerance:.2e}"

    return compare


@pytest.fixture
def with_penalty():
    """`with_penalty(y, leaves)` returns y, a loss's gradients, and those of their squares."""

    def differentiate(y, leaves):
        first = torch.autograd.grad(y.sin().sum(), leaves, create_graph=True)
        return y, *first, *torch.autograd.grad(sum(each.square().sum() for each in first), leaves)

    return differentiate
