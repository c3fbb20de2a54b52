"""`hatch-cuda matrix`. The quick tests get stand-ins for torch from an index in a directory."""

import json
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from environments import torch_venv
from stand_ins import own_cache, publish, stand_in_torch
from support import (
    append,
    command_error,
    copy_project,
    edit,
    fake_torch,
    hatch_cuda,
    python,
    unpack,
)

from hatch_cuda.commands.matrix import wheels
from hatch_cuda.commands.matrix.plan import plan_matrix
from hatch_cuda.commands.matrix.torches import PublishedTorch, TorchRequest, find_release
from hatch_cuda.config.load import load_project
from hatch_cuda.platforms.model import LINUX_X86_64
from hatch_cuda.settings import read_settings
from hatch_cuda.target.discover import find_target

REQUIRE = {"HATCH_CUDA_MODE": "require"}
PYTHON = "{}.{}".format(*sys.version_info)
TAG = "cp{}{}".format(*sys.version_info)


@pytest.fixture(scope="module")
def indexes(tmp_path_factory):
    """`default` is like PyPI, whose versions do not name their CUDA; `cu128` like PyTorch's own."""
    folder = tmp_path_factory.mktemp("indexes")
    publish(folder / "default", "nvidia-cuda-runtime", "13.0.96")
    for version in "1.6.0", "2.9.0", "2.9.1", "2.10.0", "2.11.0", "2.12.0":
        content = stand_in_torch(folder / "content", f"{version}+cu130")
        tag = f"{TAG}-none-any" if version == "2.9.1" else "py3-none-any"
        publish(folder / "default", "torch", version, tag, ["nvidia-cuda-runtime"], content)
    publish(folder / "cu128", "torch", "2.10.0+cu128")
    return folder


@pytest.fixture
def env(indexes, tmp_path, monkeypatch):
    """uv sees no other index, whatever this machine's settings are."""
    monkeypatch.setenv("UV_DEFAULT_INDEX", (indexes / "default").as_uri())
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_NO_CONFIG", "1")
    for name in "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS":
        monkeypatch.delenv(name, raising=False)
    return {"HATCH_CUDA_CACHE": own_cache(tmp_path / "cache")}


def matrix(project, *arguments, env=None):
    lines = hatch_cuda("matrix", *arguments, cwd=project, env=env).stdout.splitlines()
    return [Path(line) for line in lines if line.endswith(".whl")]


def test_one_wheel_follows_the_torch_and_its_advice_adds_another(plain, tmp_path, env):
    def loaded(version):
        code = "import plain._C as m; print(m.answer(), m.__build__.path.parent.name)"
        return python(code, fake_torch(site, f"{version}+cu130"), REQUIRE, check=False)

    (wheel,) = matrix(plain, "--torch", "2.9", "2.10.0", "2.11", env=env)
    assert wheel == plain / f"dist/plain-1.0-{TAG}-{TAG}-manylinux_2_28_x86_64.whl"
    site = unpack(wheel, tmp_path / "site")
    for version in "2.9.1", "2.10.0", "2.11.0":
        assert loaded(version) == f"42 torch{version}-cuda13.0"
    (bill,) = site.glob("*.dist-info/sboms/*")
    torches = [c for c in json.loads(bill.read_text())["components"] if c["name"] == "torch"]
    assert len(torches) == 3

    message = loaded("2.12.0")
    assert "[no-build-fits]" in message and "3 builds" in message
    assert re.findall(r"- torch (\S+)\+cu130", message) == ["2.9.1", "2.10.0", "2.11.0"]
    arguments = shlex.split(re.search("`hatch-cuda matrix (.*)`", message)[1])
    unpack(*matrix(plain, *arguments, env=env), site)
    assert [loaded(version)[:2] for version in ("2.9.1", "2.12.0")] == ["42", "42"]


def test_architecture_that_is_too_new_becomes_ptx_of_an_older_one(plain, tmp_path, env):
    env["TORCH_CUDA_ARCH_LIST"] = "9.0;13.0+PTX"
    (wheel,) = matrix(plain, "--torch", "2.11", "--out", tmp_path / "out", env=env)
    manifest = json.loads((unpack(wheel, tmp_path / "site") / "plain/_C/manifest.json").read_text())
    assert wheel.parent == tmp_path / "out"
    assert manifest["builds"][0]["archs"] == ["sm_90", "compute_90"]


def test_versions_that_are_not_published_together_are_passed_over(plain, indexes, env):
    def find(wanted, python):
        index = f"{indexes.as_uri()}/{{cuda}}"
        return find_release(wanted, python, index, read_settings(), LINUX_X86_64)

    torches, other = (
        [TorchRequest("2.9.1"), TorchRequest("2.10")],
        "3.10" if PYTHON != "3.10" else "3.11",
    )
    planned = plan_matrix(load_project(plain), torches, ["12.8", "13.0"], [PYTHON, other], find)
    assert {key: [release.version for release in value] for key, value in planned.items()} == {
        PYTHON: ["2.9.1", "2.10.0", "2.10.0+cu128"],
        other: ["2.10.0", "2.10.0+cu128"],
    }


@pytest.mark.parametrize(
    ("arguments", "old", "new", "code", "expected"),
    [
        ("--torch 2.11 2.99", "", "", "no-such-torch", "torch 2.99"),
        ("--torch 1.6", "", "", "unsupported-torch", "torch>=1.7"),
        (
            "--torch 2.11 --python 3.10",
            "version",
            'requires-python = ">=3.11"\nversion',
            "unsupported-python",
            ">=3.11",
        ),
        (
            "--torch 2.11",
            "version",
            'requires-python = "3"\nversion',
            "bad-pyproject",
            "Invalid specifier",
        ),
        (
            "--torch 2.11",
            "[tool.hatch.build.hooks.cuda]",
            "",
            "hook-not-enabled",
            "[tool.hatch.build.hooks.cuda]",
        ),
        ("--torch 2.11", 'version = "1.0"', "", "bad-pyproject", "`project.version`"),
        (
            "--torch 2.10 2.11",
            'reference = "plain.reference"',
            "loader = false",
            "needs-loader",
            "`loader = false`",
        ),
    ],
)
def test_mistake_is_named_before_torch_is_downloaded(
    plain, env, arguments, old, new, code, expected
):
    edit(plain / "pyproject.toml", old, new)
    assert expected in command_error(code, "matrix", *arguments.split(), cwd=plain, env=env)
    assert not (env["HATCH_CUDA_CACHE"] / "torches").exists()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--torch latest", "`latest` is not a version"),
        ("--torch 2.11 --python 2.7", "`2.7` is not a Python"),
    ],
)
def test_malformed_version_is_a_usage_error(plain, env, arguments, expected):
    result = hatch_cuda("matrix", *arguments.split(), cwd=plain, env=env, check=False)
    assert result.returncode == 2 and expected in result.stdout and "Traceback" not in result.stdout
    assert not (env["HATCH_CUDA_CACHE"] / "torches").exists()


@pytest.mark.slow
def test_pybind11_wheel_under_three_real_torches_and_a_fourth(tmp_path):
    project = copy_project("bound", tmp_path / "bound")
    (wheel,) = matrix(project, "--torch", "2.1", "2.6", "2.11", "--python", "3.11")
    assert wheel.name == "bound-1.0-cp311-cp311-manylinux_2_28_x86_64.whl"
    site = unpack(wheel, tmp_path / "site")
    code = (
        "import bound._C as m, torch\n"
        "try: m.shift(torch.ones(3))\n"
        "except RuntimeError as error: print(m.answer(), m.__build__.build['torch'], error)"
    )
    for version in "2.1.2", "2.6.0", "2.11.0":
        user = torch_venv(tmp_path / version, f"torch=={version}", "3.11")
        output = python(code, site, REQUIRE, executable=user)
        assert output.startswith(f"42 {version}+") and "has 3 elements elsewhere" in output
    user = torch_venv(tmp_path / "newest", "torch", "3.11")
    message = python(code, site, REQUIRE, check=False, executable=user)
    assert "[no-build-fits]" in message and "3 builds" in message
    assert "`hatch-cuda matrix --torch 2.1.2+cu121 2.6.0+cu124 2.11.0+cu130 " in message


@pytest.mark.slow
def test_each_python_gets_a_wheel_and_declared_operators_are_built_once(tmp_path, plain):
    project = copy_project("declared", tmp_path / "declared")
    (wheel,) = matrix(project, "--torch", "2.11", "--python", "3.11", "3.12")
    assert "-cp310-abi3-" in wheel.name
    (plain / "csrc").rename(project / "other")
    table = '[tool.cuda-kernels.modules."declared._C"]\nsources = ["other/*.c*"]'
    append(project / "pyproject.toml", table)
    wheels = matrix(project, "--torch", "2.11", "--python", "3.11", "3.12")
    sites = [unpack(wheel, tmp_path / wheel.name.split("-")[2]) for wheel in wheels]
    assert [site.name for site in sites] == ["cp311", "cp312"]
    assert len({next(site.glob("declared/ops/*/*.so")).read_bytes() for site in sites}) == 1
    user = torch_venv(tmp_path / "venv", "torch==2.11.0", "3.11")
    code = "from declared import _C, ops; print(_C.answer(), ops.__build__.kernel)"
    assert python(code, sites[0], REQUIRE, executable=user) == "42 True"


@pytest.mark.slow
def test_module_for_another_gpu_is_skipped_beside_declared_operators(tmp_path, monkeypatch):
    """`matrix` builds the two kinds apart, and one kind with nothing to build is no error."""
    root = copy_project("declared", tmp_path / "declared")
    (root / "hopper.cu").write_text("#error it was compiled")
    table = '[tool.cuda-kernels.modules."declared.hopper"]\nsources = ["hopper.cu"]'
    append(root / "pyproject.toml", f'{table}\narchs = ["10.0a"]')
    project = load_project(root)
    settings = replace(read_settings(), archs="9.0")
    target = find_target(root, settings)
    monkeypatch.setattr(wheels, "fetch_torch", lambda *_: target.torch)
    release = PublishedTorch("2.11.0", TorchRequest("2.11"), ())
    outcome = wheels._Builds(project, {PYTHON: [release]}, settings).for_python(PYTHON)
    assert list(outcome.skipped) == ["declared.hopper"] and len(outcome.binaries) == 1
