"""What a good build makes and prints."""

import json
import os
import re
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from packaging.version import Version
from support import ROOT, append, build, edit, fake_gpus, fake_torch, python, run, try_build, unpack

from hatch_cuda.binary.elf import read_binary
from hatch_cuda.guest.shared.archs import parse_capability
from hatch_cuda.settings import read_settings
from hatch_cuda.target.python import running_python
from hatch_cuda.toolchain.install import install
from hatch_cuda.toolchain.lockfile import read_lock

REQUIRE = {"HATCH_CUDA_MODE": "require"}


def answer(project, tmp_path, env=None, module="plain._C"):
    site = unpack(build(project, env), tmp_path / "site")
    return python(f"import {module} as m; print(m.answer())", fake_torch(site), REQUIRE)


def build_folder(output):
    return Path(re.search(r"build\.ninja in (.+)", output)[1])


def test_pybind11_module_imports_before_torch(bound_wheel, tmp_path):
    code = (
        "import bound._C as m, torch\n"
        "print(m.answer(), m.__name__, m.__build__.kernel, torch.cuda.is_initialized())\n"
        "try: m.shift(torch.ones(3))\n"
        "except RuntimeError as error: print(error)"
    )
    assert python(code, unpack(bound_wheel, tmp_path), REQUIRE).splitlines() == [
        "42 bound._C True False",
        "x must be on the GPU, and has 3 elements elsewhere",
    ]


@pytest.mark.gpu
def test_pybind11_kernel_runs(bound_wheel, tmp_path):
    code = "import bound._C as m, torch; print(m.__build__.kernel, m.shift(torch.ones(1).cuda()))"
    assert python(code, unpack(bound_wheel, tmp_path)) == "True tensor([43.], device='cuda:0')"


def test_import_does_not_initialise_cuda_where_there_is_a_gpu(declared_wheel, tmp_path):
    site = unpack(declared_wheel, tmp_path)
    fake_gpus(site / "declared/ops", parse_capability(os.environ["TORCH_CUDA_ARCH_LIST"])[:])
    code = (
        "import torch\n"
        "torch.cuda._lazy_init = torch._C._cuda_init = torch._C._cuda_getDeviceCount = None\n"
        "import declared.ops as ops; print(ops.__build__.kernel)"
    )
    assert python(code, site) == "True"


def test_binary_needs_no_newer_system_libraries_than_torch(bound_wheel, tmp_path):
    def newest(versions, family):
        return max(Version(v.partition("_")[2]) for v in versions if re.match(rf"{family}_\d", v))

    (binary,) = unpack(bound_wheel, tmp_path).rglob("*.so")
    torchs = read_binary(running_python().torch / "lib/libtorch_python.so").versions
    ours = read_binary(binary).versions
    assert newest(ours, "GLIBCXX") <= newest(torchs, "GLIBCXX")
    assert newest(ours, "GLIBC") <= Version("2.28")


def test_tags(bound_wheel, declared_wheel):
    tag = "cp{}{}".format(*sys.version_info)
    assert bound_wheel.name == f"bound-1.0-{tag}-{tag}-manylinux_2_28_x86_64.whl"
    assert declared_wheel.name == "declared-1.0-cp310-abi3-manylinux_2_28_x86_64.whl"


@pytest.mark.parametrize("name", ["bound", "declared"])
def test_wheel_holds_no_path_of_this_machine(request, tmp_path, name):
    wheel = request.getfixturevalue(f"{name}_wheel")
    site = unpack(wheel, tmp_path)
    (binary,) = site.rglob("*.so")
    assert read_binary(binary).search_paths == ()
    for file in filter(Path.is_file, site.rglob("*")):
        for path in (wheel.parents[1], read_settings().cache, sys.prefix, sys.base_prefix, ROOT):
            assert f"{path}/".encode() not in file.read_bytes()


def test_no_gpu_and_no_setting_gives_torchs_architectures(plain, tmp_path):
    site = unpack(build(plain, {"TORCH_CUDA_ARCH_LIST": None}), tmp_path / "site")
    (entry,) = json.loads((site / "plain/_C/manifest.json").read_text())["builds"]
    assert entry["archs"] == ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]
    cuobjdump = install(read_lock(ROOT / "conda-lock.yml"), read_settings()) / "bin/cuobjdump"
    listing = run(cuobjdump, "--list-elf", "--list-ptx", site / "plain/_C" / entry["file"]).stdout
    found = re.findall(r"sm_(\d+)\.(cubin|ptx)", listing)
    assert {f"{'sm' if kind == 'cubin' else 'compute'}_{n}" for n, kind in found} == {
        *entry["archs"]
    }


def test_projects_own_lock_wins(plain):
    shutil.copy(ROOT / "conda-lock.yml", plain)
    assert re.search(r"using nvcc 13\.0\S+ gcc 11\S+ \(conda-lock\.yml\)", try_build(plain).stdout)


def test_good_build_prints_a_few_lines_and_logs_its_warnings(plain):
    # Projects of one name share a build directory, and tests that run beside this one build there.
    edit(plain / "pyproject.toml", 'name = "plain"', 'name = "warns"')
    append(plain / "pyproject.toml", '[tool.hatch.build]\npackages = ["plain"]')
    build(plain)  # an empty cache would add the lines of the toolchain's download
    append(plain / "csrc/answer.cpp", f"// {plain}\n" + "#warning an old habit\n" * 50)
    result = try_build(plain)
    lines = [line for line in result.stdout.splitlines() if "still compiling" not in line]
    assert result.returncode == 0 and len(lines) <= 6 and "old habit" not in result.stdout
    assert "old habit" in (build_folder(result.stdout) / "build.log").read_text()
    append(plain / "csrc/answer.cpp", "// again")
    assert "old habit" in try_build(plain, {"HATCH_CUDA_VERBOSE": 1}).stdout


def test_build_ninja_runs_by_hand(plain):
    edit(plain / "pyproject.toml", 'name = "plain"', 'name = "by-hand"')
    append(plain / "pyproject.toml", '[tool.hatch.build]\npackages = ["plain"]')
    folder = build_folder(try_build(plain).stdout)
    (binary,) = folder.rglob("_C*.so")
    before = binary.read_bytes()
    ninja = Path(sys.executable).with_name("ninja")
    run(ninja, "-t", "clean", cwd=folder)
    assert not binary.exists()
    run(ninja, cwd=folder)
    assert binary.read_bytes() == before


def test_no_header_of_the_system_is_read(plain):
    append(plain / "csrc/answer.cu", "#include <cmath>")
    append(plain / "pyproject.toml", 'nvcc-flags = ["-Xcompiler=-H"]\ncxx-flags = ["-H"]')
    headers = re.findall(r"(?m)^\.+ (\S+)", try_build(plain, {"HATCH_CUDA_VERBOSE": 1}).stdout)
    assert any(name.endswith("sysroot/usr/include/math.h") for name in headers)
    assert not [name for name in headers if name.startswith("/")]


def test_cuda_libraries_headers_and_stubs(plain, tmp_path):
    headers = ("cublas_v2.h", "cusparse.h", "cusolverDn.h", "curand_kernel.h", "cuda.h")
    append(plain / "csrc/answer.cu", "\n".join(f"#include <{name}>" for name in headers))
    append(plain / "csrc/answer.cu", "#include <cub/version.cuh>\n#include <thrust/version.h>")
    append(plain / "csrc/answer.cu", "void use() { cuInit(0); cublasCreate(nullptr); }")
    append(plain / "csrc/answer.cpp", "#include <cusparse.h>\n#include <thrust/version.h>")
    append(plain / "pyproject.toml", 'libraries = ["cuda", "cublas"]')
    (binary,) = unpack(build(plain), tmp_path / "site").rglob("*.so")
    elf = read_binary(binary)
    assert {"libcuda.so.1", "libcublas.so.13"} <= set(elf.libraries) and not elf.search_paths


def test_several_modules_one_of_them_top_level_with_cxx_and_c_only(plain, tmp_path):
    (plain / "host.cpp").write_text('extern "C" int seven();\nint answer() { return seven(); }\n')
    (plain / "seven.c").write_text("int seven(void) { int class = 7; return class; }\n")
    table = '[tool.cuda-kernels.modules.host]\nsources = ["host.cpp", "*.c", "csrc/answer.cpp"]'
    append(plain / "pyproject.toml", table)
    site = fake_torch(unpack(build(plain), tmp_path / "site"))
    assert (
        python("import host; print(host.answer(), host.__build__.build['archs'])", site) == "7 []"
    )
    assert python("import plain._C as m; print(m.answer())", site, REQUIRE) == "42"


def test_relocatable_device_code(plain, tmp_path):
    (plain / "csrc/other.cu").write_text("__device__ int far() { return 1; }\n")
    append(
        plain / "csrc/answer.cu", "__device__ int far();\n__global__ void k(int* x) { *x = far(); }"
    )
    append(plain / "pyproject.toml", 'nvcc-flags = ["-rdc=true"]')
    assert answer(plain, tmp_path) == "42"


def test_bare_binary_without_the_loader(plain):
    edit(plain / "pyproject.toml", 'reference = "plain.reference"', "loader = false")
    names = zipfile.ZipFile(build(plain)).namelist()
    assert [name for name in names if "_C" in name] == [
        "plain/_C.cpython-{}{}-x86_64-linux-gnu.so".format(*sys.version_info)
    ]


def test_sdist_carries_all_that_the_build_reads_and_gives_the_same_wheel(plain, tmp_path):
    (plain / "csrc/table.data").write_text("constexpr int kTable[] = {1};\n")
    append(plain / "csrc/answer.h", '#include "table.data"')
    append(plain / "pyproject.toml", '[tool.hatch.build.targets.sdist]\nonly-include = ["plain"]')
    expected = build(plain).read_bytes()
    with tarfile.open(build(plain, {"HATCH_CUDA_PYTHON": "none"}, "sdist")) as archive:
        archive.extractall(tmp_path / "sdist", filter="data")
    assert build(tmp_path / "sdist/plain-1.0").read_bytes() == expected


def test_linked_source_travels_in_the_sdist_as_a_file(plain, tmp_path):
    source = plain / "csrc/answer.cu"
    source.symlink_to(source.rename(tmp_path / "shared.cu"))
    with tarfile.open(build(plain, target="sdist")) as sdist:
        (member,) = (member for member in sdist if member.name.endswith("answer.cu"))
        assert member.isfile() and sdist.extractfile(member).read() == source.read_bytes()


def test_new_header_that_hides_the_old_one_rebuilds(plain, tmp_path):
    append(plain / "pyproject.toml", 'include-dirs = ["include"]')
    (plain / "include").mkdir()
    header = (plain / "csrc/answer.h").rename(plain / "include/answer.h")
    assert answer(plain, tmp_path) == "42"
    (plain / "csrc/answer.h").write_text(header.read_text().replace("42", "43"))
    assert answer(plain, tmp_path) == "43"


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs a CUDA toolkit on PATH")
def test_system_toolchain_is_recorded_as_unpinned(plain, tmp_path):
    site = unpack(build(plain, {"HATCH_CUDA_TOOLCHAIN": "system"}), tmp_path / "site")
    code = "import plain._C as m; print(m.answer(), m.__build__.build['toolchain']['lock'])"
    assert python(code, site, REQUIRE) == "42 None"
