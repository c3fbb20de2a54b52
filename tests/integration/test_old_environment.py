"""A real old environment, served from outside: Python 3.7 with torch 1.10 for CUDA 10.2.

OLD_ENVIRONMENT names another one. The tests install their projects into it.
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from environments import TOOLS
from support import append, copy_project, edit, error_message, run

from hatch_cuda.commands.matrix.pythons import get_python
from hatch_cuda.settings import read_settings
from hatch_cuda.target.discover import named_target

pytestmark = pytest.mark.slow


class Old:
    def __init__(self, folder):
        self.python = folder / "bin/python"
        self.target = named_target(str(self.python))
        self.torch = self.target.torch
        # The tests' own environment has a newer torch, and the active one must win.
        self.environ = {"VIRTUAL_ENV": folder, "PATH": f"{folder / 'bin'}:/usr/bin:/bin"}

    def tool(self, *arguments, env=None, **options):
        env = self.environ | (env or {})
        return run(sys.executable, "-m", "hatch_cuda", *arguments, env=env, **options).stdout

    def install(self, *arguments, **options):
        pip = "-m", "pip", "install", "-v", "--no-deps", "--force-reinstall"
        return self.tool("run", *pip, *arguments, **options)

    def answer(self, code, **env):
        """Return the last line that `code` prints there, without hatch-cuda."""
        return run(self.python, "-c", code, cwd="/", env=env).stdout.splitlines()[-1]

    def load(self, folder, name, code, *arguments):
        """Build a library from one source under `run`, and return the output."""
        (folder / name).write_text(code)
        call = f"load('old', [{name!r}], is_python_module=False, {', '.join(arguments)})"
        program = f"from torch.utils.cpp_extension import load; {call}; print('loaded')"
        return self.tool("run", "-c", program, cwd=folder, check=False)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    if named := os.getenv("OLD_ENVIRONMENT"):
        return Old(Path(named))
    folder = tmp_path_factory.mktemp("old")
    run(get_python("3.7", read_settings()).executable, "-m", "venv", folder)
    run(TOOLS / "uv", "pip", "install", "-q", "--python", folder, "torch==1.10.2", "numpy")
    return Old(folder)


@pytest.fixture(scope="module")
def blas(old, tmp_path_factory):
    old.install(copy_project("blas", tmp_path_factory.mktemp("blas") / "blas"))
    return "import torch, blas._C as m; "


def test_a_project_with_cublas_installs_and_computes(old, blas):
    code = "a = torch.tensor([[1., 2], [3, 4]]); print(m.matmul(a, a + 1, False).tolist())"
    assert old.answer(blas + code) == "[[10.0, 13.0], [22.0, 29.0]]"
    site = old.torch.root.parent
    tag = re.search(r"Tag: (.*)", (site / "blas-1.0.dist-info/WHEEL").read_text())[1]
    assert tag == f"{old.target.python.tag}-manylinux_2_28_x86_64"
    assert not list(site.glob("hatch*"))


def test_libraries_are_torchs_own_and_the_runtime_is_the_modules(old, blas):
    code = "import json; print(json.dumps([before, m.files(), m.cublas_header()]))"
    loaded = "import torch; before = open('/proc/self/maps').read(); "
    before, (cublas, cusparse, runtime), header = json.loads(old.answer(loaded + blas + code))
    assert os.path.realpath(cublas) in before and os.path.realpath(cusparse) in before
    assert "/blas/_C/" in runtime
    has_headers = (old.torch.root.parent / "nvidia/cublas/include").is_dir()
    assert header == (11 if has_headers else 12)


@pytest.mark.gpu
def test_both_runtimes_agree_on_the_gpu(old, blas):
    properties = "print(m.threads() in (1024, 1536, 2048))"
    assert old.answer(blas + properties) == "True"
    double = "x = torch.ones({}).cuda(); m.double_unchecked(x); print(x.cpu().sum().item())"
    assert old.answer(blas + double.format(8)) == "16.0"
    # No block has 4096 threads. The failed launch must reach torch's next check.
    failing = blas + double.format(4096) + "; x + 1"
    output = run(old.python, "-c", failing, cwd="/", check=False).stdout
    assert "invalid configuration argument" in output and "RuntimeError: CUDA error" in output


@pytest.mark.gpu
def test_torchs_allocator_and_streams_serve_a_kernel(old, tmp_path):
    """Unlike its neighbours, this test passes on a GPU that the old torch has no code for."""
    project = copy_project("c10", tmp_path / "c10")
    call = "load('probe', ['probe.cu'], is_python_module=False, build_directory='.')"
    old.tool("run", "-c", f"from torch.utils.cpp_extension import load; {call}", cwd=project)
    libraries = old.torch.root / "lib/libtorch_cuda.so", project / "probe.so"
    output = run(old.python, project / "call.py", *libraries).stdout
    total, threads, before, after, again = map(int, output.splitlines()[-1].split())
    assert total == sum(n * n for n in range(100)) and threads in (1024, 1536, 2048)
    assert (before, after != 0, again) == (0, True, 0)


@pytest.mark.gpu
@pytest.mark.parametrize("extended", [False, True])
def test_cublas_takes_torchs_handle(old, blas, extended):
    code = (
        "a = torch.tensor([[1., 2], [3, 4]]); "
        f"print(m.matmul(a.cuda(), (a + 1).cuda(), {extended}).tolist())"
    )
    assert old.answer(blas + code) == "[[10.0, 13.0], [22.0, 29.0]]"


SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="plain",
    version="1.0",
    packages=["plain"],
    ext_modules=[CUDAExtension("plain._C", ["csrc/answer.cpp", "csrc/answer.cu"])],
    cmdclass={"build_ext": BuildExtension},
)
"""


def test_setup_py_then_init_then_an_editable_install(old, plain):
    answer = "import torch, plain._C as m; print(m.answer())"
    (plain / "pyproject.toml").unlink()
    (plain / "setup.py").write_text(SETUP)
    old.install(plain)
    assert old.answer(answer) == "42"
    edit(plain / "csrc/answer.h", "42", "43")
    command = re.search(r"next: hatch-cuda (.*)", old.tool("init", cwd=plain))[1]
    assert "license-files" not in (plain / "pyproject.toml").read_text()
    run(old.python, "-m", "pip", "uninstall", "-y", "plain")
    old.tool(*command.split(), cwd=plain)
    assert old.answer(answer) == "43"
    run(TOOLS / "uv", "pip", "install", "-q", "--python", old.python, "pip==21.2.4")
    assert "an import will not rebuild" in old.install("-e", plain)
    run(old.python, "-m", "pip", "install", "-U", "pip")
    assert "an import will not rebuild" not in old.install("-e", plain)
    edit(plain / "csrc/answer.h", "43", "44")
    assert old.answer(answer) == "44"
    run(old.python, "-m", "pip", "uninstall", "-y", "plain")


def test_init_starts_no_training(old, plain):
    step = "import torch; torch.optim.SGD([torch.ones(1, requires_grad=True)], 0.1).step()\n"
    (plain / "setup.py").write_text(step + SETUP)
    output = old.tool("init", cwd=plain, check=False)
    assert "it would start training" in error_message(output, "setup-failed")


def test_declared_operators_run_their_references_and_say_why(old, tmp_path):
    project = copy_project("declared", tmp_path / "declared")
    shutil.copytree(copy_project("plain", tmp_path / "plain") / "csrc", project / "other")
    table = '[tool.cuda-kernels.modules."declared._C"]\nsources = ["other/*.c*"]'
    append(project / "pyproject.toml", table)
    edit(project / "declared/reference.py", "grad * 3", "grad * 300")
    assert "declared operators need torch 2.10 or newer" in old.install(project)
    code = """if True:
        import torch, declared._C, declared.ops as ops
        x = torch.tensor([2.0], requires_grad=True)
        ops.cube(x, gain=0.5).backward()
        total = torch.zeros(1)
        ops.accumulate(total, x.detach())
        values = [ops.scale_add(x, x, 2), x.grad, ops.mixed(x, steps=3)[0], total]
        new = ops.mixed(x)[1] is not x and not ops.copy(x).requires_grad
        print(declared._C.answer(), [value.item() for value in values], new, ops.__build__)
    """
    answer = old.answer(code)
    assert answer.startswith("42 [10.0, 600.0, 12.0, 2.0] True reference: ")
    assert "need torch 2.10 or newer" in answer


def test_only_what_this_torch_lacks_is_restored(old, tmp_path):
    code = """
        #include <THC/THC.h>
        #include <THC/THCDeviceUtils.cuh>
        extern THCState* state;
        int blocks(int n) { AT_CHECK(n > 0); return THCCeilDiv(n, 8); }
        cudaStream_t stream() { return THCState_getCurrentStream(state); }
        void gemv(float* x) { THCudaBlas_Sgemv(state, 'n', 1, 1, 1, x, 1, x, 1, 0, x, 1); }
    """
    output = old.load(tmp_path, "old.cu", code)
    assert output.endswith("loaded\n"), output
    restored = set(re.search(r"restored (.*)", output)[1].split(", "))
    if old.torch.release < (1, 11):
        assert restored == {"AT_CHECK", "THCState_getCurrentStream", "THCudaBlas_Sgemv"}
    else:
        assert restored == {"AT_CHECK", "THC/THC.h", "THCCeilDiv"}


@pytest.mark.parametrize(
    ("code", "error", "advice"),
    [
        ("texture<float, 1> image;", "compile-failed", "HATCH_CUDA_TOOLCHAIN=system"),
        (
            "#include <cublas_v2.h>\nvoid* newer = (void*)cublasSgemm_v2_64;",
            "needs-old-nvcc compile-failed",
            "cublasSgemm_v2_64",
        ),
        ("#include <c10/util/Float8_e5m2.h>", "compile-failed", "torch==2.1.2"),
    ],
    ids=["texture references", "a function of a newer cuBLAS", "a header of a newer torch"],
)
def test_what_cannot_work_is_explained(old, tmp_path, code, error, advice):
    assert advice in error_message(old.load(tmp_path, "old.cu", code), *error.split())


def test_a_function_whose_arguments_changed_is_refused(old, tmp_path):
    if not old.torch.cuda.startswith("10."):
        pytest.skip("only cuBLAS 10 has another cublasLtMatmulDescCreate")
    code = "#include <cublasLt.h>\nvoid* changed = (void*)cublasLtMatmulDescCreate;"
    message = error_message(old.load(tmp_path, "old.cpp", code), "needs-old-nvcc")
    assert "cublasLtMatmulDescCreate differs" in message


@pytest.mark.parametrize(
    ("header", "function", "library"),
    [
        ("nvrtc.h", "nvrtcVersion", "nvrtc"),
        ("curand.h", "curandCreateGenerator", "curand"),
        ("cusolverDn.h", "cusolverDnCreate", "cusolver"),
    ],
)
def test_other_libraries_load_or_are_refused_at_the_build(old, tmp_path, header, function, library):
    code = f"#include <{header}>\nvoid* used = (void*){function};"
    output = old.load(tmp_path, "old.cpp", code, f"extra_ldflags=['-l{library}']")
    assert output.endswith("loaded\n") or function in error_message(output, "needs-old-nvcc")


def test_a_makefile_gets_the_same_runtime_and_libraries(old, tmp_path):
    (tmp_path / "k.cu").write_text(
        "#include <cublas_v2.h>\n"
        "__global__ void k() {}\n"
        'extern "C" int launch() { k<<<1, 0>>>(); return cudaGetLastError() != cudaSuccess; }\n'
        "void* gemm = (void*)cublasSgemm;\n"
    )
    flags = "-shared -Xcompiler -fPIC -cudart shared -L$(CUDA_HOME)/lib64 -lcublas"
    (tmp_path / "Makefile").write_text(f"k.so:\n\tnvcc {flags} k.cu -o k.so\n")
    old.tool("run", "make", cwd=tmp_path)
    code = f"import ctypes, torch; print(ctypes.CDLL({str(tmp_path / 'k.so')!r}).launch())"
    output = run(old.python, "-c", code).stdout
    assert "a CUDA call in an extension failed" in output and output.endswith("1\n")


def test_doctor_and_fetch_see_the_active_environment(old, tmp_path):
    report = json.loads(old.tool("doctor", "--json", cwd=tmp_path))
    assert report["torch"]["version"] == old.torch.version
    assert "nvcc 12.1" in old.tool("fetch", cwd=tmp_path)
