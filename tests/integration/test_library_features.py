"""What a large kernel library needs: groups, generated sources, packages' headers, a stable ABI."""

import re
import sys
import tarfile

import pytest
from environments import TOOLS, borrowed_torch_venv
from support import (
    append,
    build,
    build_error,
    command_error,
    edit,
    fake_torch,
    hatch_cuda,
    python,
    run,
    try_build,
    unpack,
)

from hatch_cuda.binary.elf import read_binary
from hatch_cuda.compiler.groups import choose_for_parts
from hatch_cuda.guest.shared.arch_choice import Compiler, Wanted, name_archs
from hatch_cuda.guest.shared.archs import Capability, describe_archs, parse_archs

MODULE = 'tool.cuda-kernels.modules."plain._C"'
REQUIRE = {"HATCH_CUDA_MODE": "require"}
ANSWER = "import plain._C as m; print(m.answer())"


def answer(project, env=None):
    site = fake_torch(unpack(build(project, env), project.parent / "site"))
    return int(python(ANSWER, site, REQUIRE))


def add_keys(project, text):
    edit(project / "pyproject.toml", "reference =", f"{text}\nreference =")


@pytest.fixture
def grouped(plain):
    append(
        plain / "pyproject.toml",
        f'[{MODULE}.groups.hopper]\nsources = ["csrc/hopper.cu"]\narchs = ["9.0a"]\n'
        'defines = ["OWN=1000"]\nnvcc-flags = ["-Xptxas=-v"]',
    )
    (plain / "csrc/hopper.cu").write_text(
        '__global__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); }\n'
        "int hopper() { return OWN; }\n"
    )
    (plain / "csrc/answer.cu").write_text(
        "#include <hatch_cuda/groups.h>\n"
        "using Hopper = hatch_cuda::groups::hopper;\n"
        "__global__ void generic() {}\n"
        "int hopper();\n"
        "int answer() {\n"
        "  int runs = 100 * Hopper::runs_on(9, 0) + 10 * Hopper::runs_on(10, 0) + 1;\n"
        "#if HATCH_CUDA_GROUP_HOPPER && !defined(OWN)\n"
        "  return hopper() + runs;\n"
        "#endif\n"
        "  return runs;\n"
        "}\n"
    )
    return plain


@pytest.mark.parametrize(
    ("wanted", "built", "value"), [("8.0", "8.0", 1), ("8.0;9.0", "8.0 9.0 9.0a", 1101)]
)
def test_a_group_is_built_only_for_its_own_gpus(grouped, wanted, built, value):
    told = try_build(grouped, {"TORCH_CUDA_ARCH_LIST": wanted}).stdout
    assert ("skipped plain._C:hopper" in told) == (value == 1), told
    assert bool(re.search(r"ptxas info.*Used \d+ registers", told)) == (value > 1)
    site = fake_torch(unpack(next(grouped.glob("dist/*")), grouped.parent / "site"))
    assert describe_archs(read_binary(next(site.glob("plain/_C/*/*.so"))).archs) == built
    assert python(ANSWER, site, REQUIRE) == str(value)


def test_relocatable_code_in_a_group_alone(grouped):
    (grouped / "csrc/answer.cu").unlink()
    append(grouped / "csrc/hopper.cu", "int answer() { return OWN; }")
    add_keys(grouped, 'nvcc-flags = ["-rdc=true"]')
    assert answer(grouped, {"TORCH_CUDA_ARCH_LIST": "9.0"}) == 1000


@pytest.mark.parametrize(
    ("cuda", "newest", "skipped"), [("12.6", 9, True), ("12.8", 10, True), ("12.9", 10, False)]
)
def test_a_group_that_nvcc_does_not_know_is_skipped(cuda, newest, skipped):
    parts = {"m": name_archs(), "m:family": name_archs((parse_archs("10.0f"), "a test"))}
    compiler = Compiler(cuda, [Capability(major, 0) for major in range(8, newest + 1)], ())
    choices = choose_for_parts(Wanted(parse_archs("8.0;10.0"), (), "matrix"), parts, compiler)
    assert bool(choices["m:family"].skipped) == skipped and not choices["m"].skipped


SCRIPT = """
import pathlib, sys
folder = pathlib.Path(sys.argv[1])
total = sum(int(file.read_text()) for file in pathlib.Path("values").glob("*.in"))
(folder / "total.h").write_text(f"constexpr int kTotal = {total};")
(folder / "made.cu").write_text('#include "total.h"\\nint answer() { return kTotal; }')
"""


@pytest.fixture
def generating(plain):
    append(plain / "pyproject.toml", f'[{MODULE}.generate]\nscript = "make.py"')
    append(plain / "pyproject.toml", 'inputs = ["values/*.in"]')
    append(plain / "pyproject.toml", '[tool.hatch.build.targets.sdist]\nonly-include = ["plain"]')
    (plain / "csrc/answer.cu").write_text("")
    (plain / "make.py").write_text(SCRIPT)
    (plain / "values").mkdir()
    (plain / "values/a.in").write_text("5")
    return plain


def test_generated_sources_follow_their_inputs_also_from_an_sdist(generating, tmp_path):
    add_keys(generating, 'include-dirs = ["."]')
    (generating / "only_for_generated.h").write_text("")
    edit(generating / "make.py", '"total.h"\\n', '"total.h"\\n#include "only_for_generated.h"\\n')
    assert answer(generating) == 5
    (generating / "values/b.in").write_text("2")
    with tarfile.open(build(generating, target="sdist")) as archive:
        archive.extractall(tmp_path / "sdist", filter="data")
    assert answer(tmp_path / "sdist/plain-1.0") == 7


def test_a_failing_script_is_quoted(generating):
    (generating / "values/a.in").write_text("five")
    assert "ValueError" in build_error(generating, "generate-failed")
    (generating / "values/a.in").unlink()
    assert "`values/*.in`" in build_error(generating, "missing-source")


def test_headers_of_a_package(plain, tmp_path):
    add_keys(plain, 'package-include-dirs = ["headers/include"]')
    (plain / "csrc/answer.cu").write_text("#include <value.h>\nint answer() { return VALUE; }")
    assert "build-system.requires" in build_error(plain, "missing-include-dir")
    (tmp_path / "packages/headers/include").mkdir(parents=True)
    (tmp_path / "packages/headers/include/value.h").write_text("#define VALUE 9")
    assert answer(plain, {"PYTHONPATH": tmp_path / "packages"}) == 9
    assert "is not in this environment" in hatch_cuda("doctor", cwd=plain).stdout


@pytest.mark.slow
def test_an_editable_install_follows_script_inputs_and_packages(generating, hook_wheel, tmp_path):
    user = borrowed_torch_venv(tmp_path / "venv")
    header = next(tmp_path.glob("venv/lib/*/site-packages")) / "headers/value.h"
    header.parent.mkdir()
    header.write_text("#define VALUE 100")
    add_keys(generating, 'package-include-dirs = ["headers"]')
    edit(generating / "make.py", '"total.h"\\n', '"total.h"\\n#include <value.h>\\n')
    edit(generating / "make.py", "return kTotal", "return VALUE + kTotal")
    edit(generating / "pyproject.toml", '"hatch-cuda"]', f'"hatch-cuda @ {hook_wheel.as_uri()}"]')
    run(TOOLS / "uv", "pip", "install", "-p", user, "-e", generating)

    def now():
        return run(user, "-c", ANSWER, cwd="/", env=REQUIRE).stdout.splitlines()

    assert now() == ["105"]
    (generating / "values/b.in").write_text("2")
    assert now()[-1] == "107"
    header.write_text("#define VALUE 200")
    assert now()[-1] == "207"
    assert now() == ["207"]


def test_stable_abi_bindings_fit_a_later_torch(plain, tmp_path):
    add_keys(plain, 'stable-abi = "2.10"')
    wheel = build(plain)
    assert "-cp310-abi3-" in wheel.name
    site = unpack(wheel, tmp_path / "site")
    assert python(ANSWER, fake_torch(site, "2.30.0", "12.8"), REQUIRE) == "42"
    older = python(ANSWER, fake_torch(site, "2.9.1", "12.8"), REQUIRE, check=False)
    assert "needs torch 2.10 or newer" in older


def test_stable_abi_is_audited(plain):
    add_keys(plain, 'stable-abi = "2.10"')
    append(plain / "csrc/answer.cpp", "namespace at { int get_num_threads(); }")
    append(plain / "csrc/answer.cpp", "int threads() { return at::get_num_threads(); }")
    assert "at::get_num_threads()" in build_error(plain, "not-stable-abi")
    (plain / "csrc/answer.cpp").write_text("#include <c10/core/Device.h>")
    assert "with `stable-abi`, use only" in build_error(plain, "compile-failed")


@pytest.fixture
def with_cublas(plain, tmp_path):
    operator = 'schema = "(Tensor x) -> float"\nreference = "torch:sum"'
    edit(plain / "pyproject.toml", 'reference = "plain.reference"', 'libraries = ["cublas"]')
    append(plain / "pyproject.toml", f"[{MODULE}.ops.length]\n{operator}")
    (plain / "csrc/answer.cpp").write_text(
        "#include <hatch_cuda/cublas.h>\n#include <hatch_cuda/ops.h>\nusing namespace hatch_cuda;\n"
        "double ops::length(const Tensor& x) {\n"
        "  const auto values = static_cast<const float*>(x.data_ptr());\n"
        "  float result = 0;\n"
        "  check_cublas(cublasSnrm2(cublas_handle(), x.numel(), values, 1, &result));\n"
        "  return result;\n"
        "}\n"
    )
    return unpack(build(plain), tmp_path / "site")


@pytest.mark.gpu
def test_an_operator_uses_torchs_cublas_handle(with_cublas):
    code = "import torch, plain._C as m; print(round(m.length(torch.tensor([3.0, 4]).cuda()), 4))"
    assert python(code, with_cublas, REQUIRE) == "5.0"


@pytest.mark.slow
def test_a_module_with_cublas_fits_only_its_own_cuda(with_cublas):
    site = with_cublas
    code = "import plain._C as m; print(m.__build__.kernel)"
    assert python(code, site, REQUIRE) == "True"
    other = python(f"import torch; torch.version.cuda = '12.8'; {code}", site, REQUIRE, check=False)
    assert "[wrong-cuda]" in other and "rebuild it" in other


@pytest.mark.slow
def test_from_new_to_a_passing_test_in_three_commands(hook_wheel, tmp_path):
    user = borrowed_torch_venv(tmp_path / "venv")
    told = hatch_cuda("new", "my-kernels", "--hook-from", hook_wheel, cwd=tmp_path).stdout
    assert "pip install -e './my-kernels[test]'" in told and "pytest ./my-kernels" in told
    # The borrowed torch lacks its dependencies' metadata, which pip would download again.
    run(user, "-m", "pip", "install", "pytest")
    run(user, "-m", "pip", "install", "--no-deps", "-e", "./my-kernels", cwd=tmp_path)
    assert re.search(r"[24] passed", run(user, "-m", "pytest", "my-kernels", cwd=tmp_path).stdout)
    (tmp_path / "my-kernels/use.py").write_text("from my_kernels import softcap\nsoftcap(cap='')")
    options = "--python-executable", user, "--follow-imports=silent", "src", "use.py"
    found = run(sys.executable, "-m", "mypy", *options, cwd=tmp_path / "my-kernels", check=False)
    assert 'incompatible type "str"; expected "float"' in found.stdout, found.stdout
    assert "import" not in found.stdout


def test_new_replaces_nothing(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("mine")
    command_error("file-in-the-way", "new", "mine", cwd=tmp_path)
    for name in "3d", "torch":
        command_error("bad-argument", "new", name, cwd=tmp_path)
    assert [file.name for file in tmp_path.rglob("*")] == ["mine", "README.md"]
    hatch_cuda("new", "fresh", cwd=tmp_path)
    assert "fresh.ops" in hatch_cuda("doctor", cwd=tmp_path / "fresh").stdout
