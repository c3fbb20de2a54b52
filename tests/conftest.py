"""The settings and fixtures that all tests share."""

import os
import re
import shutil
import signal
import sys

import hypothesis
import pytest
from mirror import Mirror
from programs import Clone, light_torch
from support import ROOT, build, copy_project, run

from hatch_cuda.guest.runtime._gpus import find_gpus
from hatch_cuda.settings import read_settings
from hatch_cuda.toolchain import solve

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

# A background job ignores SIGINT, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

GPUS = find_gpus().capabilities
# One architecture. All tests share the user's cache, and so one toolchain.
os.environ["TORCH_CUDA_ARCH_LIST"] = "{}.{}".format(*GPUS[0]) if GPUS else "9.0"


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not GPUS:
        pytest.skip("needs a GPU")


@pytest.fixture
def plain(tmp_path):
    """A copy of the quickest project: a .cpp, a .cu, a header and a reference."""
    return copy_project("plain", tmp_path / "plain")


def _wheel_fixture(name):
    @pytest.fixture(scope="session", name=f"{name}_wheel")
    def wheel(tmp_path_factory):
        return build(copy_project(name, tmp_path_factory.mktemp(name) / name))

    return wheel


plain_wheel, bound_wheel, declared_wheel = map(_wheel_fixture, ("plain", "bound", "declared"))


@pytest.fixture(scope="session")
def hook_wheel(tmp_path_factory):
    """hatch-cuda's own wheel, for front ends that isolate the build."""
    folder = tmp_path_factory.mktemp("hook")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def light_site(tmp_path_factory):
    return light_torch(tmp_path_factory.mktemp("site"))


@pytest.fixture
def clone(tmp_path, light_site):
    return Clone(tmp_path, light_site)


@pytest.fixture
def real_clone(tmp_path):
    """Like `clone`, with the real torch, which takes seconds to import."""
    return Clone(tmp_path, "")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """An empty mirror, which is the only place that the test's empty cache downloads from."""
    (tmp_path / "mirror").mkdir()
    (tmp_path / "home").mkdir()
    mirror = Mirror(tmp_path / "mirror")
    for name in list(os.environ):
        if re.match(r"CONDA|MAMBA|HATCH_CUDA_|XDG_CONFIG|NETRC|.*_(PROXY|CA_BUNDLE)", name.upper()):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HATCH_CUDA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", mirror.url)
    monkeypatch.setenv("CONDA_REMOTE_MAX_RETRIES", "1")
    yield mirror
    mirror.stop()


@pytest.fixture(scope="session")
def micromamba():
    """The pinned program. One in a conda environment would trust only conda's own certificates."""
    return solve.micromamba(read_settings())


@pytest.fixture
def solver(micromamba, mirror, tmp_path):
    """The toolchain with micromamba, copied to the cache that `mirror` gives the test."""
    prefix = micromamba.parents[1]
    copy = tmp_path / "cache/toolchains" / prefix.name
    # micromamba downloads to `pkgs` in its own prefix, unless MAMBA_ROOT_PREFIX names another.
    return shutil.copytree(prefix, copy, symlinks=True, ignore=shutil.ignore_patterns("pkgs"))
