"""The tool, the hook and built wheels on Windows, under Wine. No kernel runs: see `wine.py`."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from support import ROOT, append, edit, error_message, hatch_cuda
from wine import make_bed, make_venv, windows_path, wine

pytestmark = pytest.mark.windows

ODD = "my ä 測試"
ARCHS = {"TORCH_CUDA_ARCH_LIST": "8.6"}

LAUNCH = """
import ctypes, json, torch, fake_cuda
from softcap import ops

print(ops.__build__)
fake_cuda.take_cpu_for_cuda(ops.__build__.path)
launches = []

def record(name, shape, arguments):
    kinds = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_double, ctypes.c_int64
    values = [kind.from_address(arguments[i]).value for i, kind in enumerate(kinds)]
    launches.append([name, list(shape.grid), list(shape.block), shape.stream, *values])

fake_cuda.observe(record)
softcap = torch.ops.softcap_ops.softcap
x = torch.ones(1000)
y = fake_cuda.call(softcap, x, 2.5)
name = "_Z14softcap_kernelIfEvPT_PKS0_dx"
expected = [name, [4, 1, 1], [256, 1, 1], 0xABC0, y.data_ptr(), x.data_ptr(), 2.5, 1000]
assert launches == [expected], launches
y = fake_cuda.call(softcap, torch.ones(3, 4, dtype=torch.half).t(), 1.0)
assert (y.shape, y.dtype) == ((4, 3), torch.half) and "6__half" in launches[1][0], launches
too_large = torch.ones(1).expand(2**50)
for arguments in (x, -1.0), (x.long(), 1.0), (too_large, 1.0):
    try:
        fake_cuda.call(softcap, *arguments)
    except RuntimeError as error:
        print("RuntimeError:", str(error).splitlines()[0])
print("still alive")
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    make_bed()
    folder = tmp_path_factory.mktemp("w") / ODD
    folder.mkdir()
    return folder


@pytest.fixture(scope="module")
def env(home):
    return {"HATCH_CUDA_CACHE": windows_path(home / "cache"), **ARCHS}


@pytest.fixture(scope="module")
def python(home):
    """A user's venv: torch and pip, and no hatch-cuda."""
    return make_venv(home / "venv")


@pytest.fixture(scope="module")
def tool(home, hook_wheel):
    """A venv with torch and hatch-cuda."""
    return make_venv(home / "tool", hook_wheel, "editables", "setuptools")


def tutorial(folder, hook_wheel):
    project = Path(shutil.copytree(ROOT / "docs/tutorial", folder))
    edit(project / "pyproject.toml", "/PATH/TO/hatch-cuda", f"/Z:{hook_wheel}")
    return project


def check_launches(python):
    output = wine(python, "-c", LAUNCH).stdout
    assert "kernel: built for torch 2.10 or newer (CUDA 13.0, sm_86)" in output
    assert "softcap: cap must be positive, not -1" in output
    assert "softcap: dtype int64 is not supported" in output
    assert output.count("RuntimeError:") == 3 and "still alive" in output


def binary_in(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".dll"))
        return archive.read(name)


def test_pip_builds_the_tutorial_and_linux_builds_the_same(home, python, hook_wheel, env):
    project = tutorial(home / "tutorial", hook_wheel)
    wine(python, "-m", "pip", "install", "--no-deps", ".", cwd=project, env=env)
    check_launches(python)

    (installed,) = home.glob("venv/Lib/site-packages/softcap/ops/*/ops.dll")
    (build,) = json.loads((installed.parents[1] / "manifest.json").read_bytes())["builds"]
    assert (build["system"], build["machine"], build["cuda"]) == ("Windows", "AMD64", "13.0")
    hatch_cuda("matrix", "--torch", "2.11", "--platform", "win_amd64", cwd=project, env=ARCHS)
    (wheel,) = project.glob("dist/*")
    assert wheel.name == "softcap-0.1.0-cp310-abi3-win_amd64.whl"
    assert binary_in(wheel) == installed.read_bytes()


def test_editable_install_rebuilds_and_explains_an_error(tmp_path, tool, hook_wheel, env):
    # Before 3.12.4, Python misreads the .pth file that Hatchling writes for a path beyond ASCII.
    project = tutorial(tmp_path / "my project", hook_wheel)
    install = "-m", "pip", "install", "--no-deps", "--no-build-isolation", "-e", "."
    source, header = project / "csrc/softcap.cu", project / "csrc/rule.h"
    header.write_text('#define RULE "positive"\n')
    edit(source, "\n\nusing", '\n#include "rule.h"\nusing')
    edit(source, 'must be positive, not "', 'must be " RULE ", not "')
    wine(tool, *install, cwd=project, env=env)
    edit(header, "positive", "above zero")
    assert "softcap: cap must be above zero" in wine(tool, "-c", LAUNCH, env=env).stdout
    report = wine(tool, "-m", "hatch_cuda", "doctor", "softcap.ops", env=env).stdout
    assert "kernel: built for" in report
    append(source, "int broken = missing;")
    output = wine(tool, "-c", "import softcap", env=env, check=False).stdout
    assert "softcap.cu:23:14: error: use of undeclared identifier 'missing'" in output
    wine(tool, "-m", "pip", "uninstall", "-y", "softcap")


def test_doctor_explains_a_cpu_only_torch(home, hook_wheel):
    python = make_venv(home / "cpu", hook_wheel, cuda=False)
    result = wine(python, "-m", "hatch_cuda", "doctor", "--json", check=False)
    report = json.loads(result.stdout)
    assert [gpu["capability"] for gpu in report["gpus"]] == ["8.6"]
    (problem,) = report["problems"]
    assert problem["code"] == "torch-without-cuda" and "all that PyPI has" in problem["cause"]
    assert "--torch-backend=auto" in problem["next"]


def test_handwritten_bindings_point_to_run(tool, plain, env):
    edit(plain / "pyproject.toml", 'reference = "plain.reference"', "")
    result = wine(tool, "-m", "hatchling", "build", "-t", "wheel", cwd=plain, env=env, check=False)
    message = error_message(result.stdout, "unsupported-platform")
    assert "WSL2" in message and "hatch-cuda run" in message


def test_init_needs_unconfined_and_writes_tables(home, tool, env):
    project = home / "setup project"
    (project / "csrc").mkdir(parents=True)
    (project / "csrc/a.cu").touch()
    (project / "setup.py").write_text(
        "from setuptools import setup\n"
        "from torch.utils.cpp_extension import CUDAExtension\n"
        "open('written', 'w').close()\n"
        "extension = CUDAExtension('a', ['csrc/a.cu'], include_dirs=['csrc'])\n"
        "setup(name='a', version='1', ext_modules=[extension])\n"
    )
    init = tool, "-m", "hatch_cuda", "init"
    error_message(wine(*init, cwd=project, env=env, check=False).stdout, "no-sandbox")
    wine(*init, "--unconfined", cwd=project, env=env)
    text = (project / "pyproject.toml").read_text(encoding="utf-8")
    assert 'sources = ["csrc/a.cu"]' in text and 'include-dirs = ["csrc"]' in text
    assert "link-flags" not in text and not (project / "written").exists()


def test_fetch_and_cache(home, tool, env):
    command = tool, "-m", "hatch_cuda"
    assert wine(*command, "fetch", env=env).stdout.count("is ready in") == 2
    assert "toolchains" in wine(*command, "cache", env=env).stdout
    busy = (
        "import subprocess, sys; from hatch_cuda.cache.locks import hold\n"
        "from hatch_cuda.settings import read_settings; hold(read_settings().cache)\n"
        "subprocess.run([sys.executable, '-m', 'hatch_cuda', 'cache', 'clean', '--all'])"
    )
    error_message(wine(tool, "-c", busy, env=env).stdout, "cache-in-use")
    (home / "cache/toolchains/mine.txt").write_text("the user's")
    assert "removed" in wine(*command, "cache", "clean", "--all", env=env).stdout
    assert [path.name for path in (home / "cache/toolchains").iterdir()] == ["mine.txt"]


@pytest.fixture(scope="module")
def library(home):
    options = "--torch", "2.11", "--platform", "win_amd64", "--out", home / "kernels"
    hatch_cuda("matrix", *options, cwd=ROOT / "kernels", env=ARCHS)
    (wheel,) = home.glob("kernels/*-win_amd64.whl")
    return windows_path(wheel)


def test_operator_library_from_linux_registers_every_operator(library, python):
    wine(python, "-m", "pip", "install", "--no-deps", library)
    code = """
import importlib, torch, fake_cuda
binaries = b""
for family in "activation", "attention", "layers", "resampling", "voxels":
    module = importlib.import_module(f"hatch_cuda_kernels.{family}._ops")
    assert module.__build__.kernel, module.__build__
    binaries += module.__build__.path.read_bytes()
for name in torch._C._dispatch_get_all_op_names():
    if name.startswith("hatch_cuda_kernels_") and "_ops::" in name:
        print("operator", torch._C._dispatch_has_kernel_for_dispatch_key(name, "CUDA"))
# The host and the device code each have a kernel's name, unless they mangle it differently.
assert len(fake_cuda.registered_kernels()) > 100
assert all(b".text." + name in binaries for name in fake_cuda.registered_kernels())
"""
    declared = (ROOT / "kernels/pyproject.toml").read_text().count("\nschema = ")
    assert wine(python, "-c", code).stdout.split() == ["operator", "True"] * declared


def test_run_kernels_needs_no_compiler(library, tool, home, env):
    wine(tool, "-m", "pip", "install", "--no-deps", library)
    folder = home / "swapped"
    folder.mkdir()
    sources = ["adam_upd.cpp", "adam_upd_kernel.cu"]
    for name in sources:
        (folder / name).write_text("#error not to be compiled")
    (folder / "train.py").write_text(
        "from hatch_cuda_swaps.fingerprints import fingerprint, known\n"
        "from torch.utils.cpp_extension import load\n"
        f"known().update(map(fingerprint, {sources}))\n"
        f"print(load('adam', {sources}).adam_upd.__module__)"
    )
    command = tool, "-m", "hatch_cuda", "run", "--kernels", "train.py"
    output = wine(*command, cwd=folder, env=env).stdout
    assert "swapped DirectVoxGO's adam_upd" in output and "hatch_cuda_kernels.voxels" in output
    assert "may not build" not in output
    (folder / "other.cpp").write_text("")
    append(folder / "train.py", "\nload('other', ['other.cpp'])")
    assert "may not build" in wine(*command, cwd=folder, env=env, check=False).stdout
