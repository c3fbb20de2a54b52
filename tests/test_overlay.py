"""Sources written for an older torch, CUDA or compiler build as they are."""

import dataclasses
import re

import pytest
from served import TORCH, last_line
from support import append, copy_project, python, try_build, unpack

from hatch_cuda.compiler.compat.overlay import implied_libraries, make_overlay
from hatch_cuda.compiler.compat.scan import read_code
from hatch_cuda.target.torch import read_torch

pytest_plugins = ["served"]

PRODUCTS = """
a, b, c, x, y = (torch.randn(size, device=device) for size in ((2, 3), (3, 4), (2, 4), 3, 2))
expected = c + a @ b, y + a @ x
ops.products(a, b, c, x, y)
torch.testing.assert_close((c, y), expected)
"""


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    """The build's output, and a function that runs code with its operators."""
    project = copy_project("dated", tmp_path_factory.mktemp("dated") / "project")
    before = {file: file.read_bytes() for file in project.glob("csrc/*")}
    result = try_build(project)
    assert result.returncode == 0, result.stdout
    assert before == {file: file.read_bytes() for file in project.glob("csrc/*")}
    site = unpack(*project.glob("dist/*"), project.parent / "site")
    start = "import torch, dated._C\nops = torch.ops.dated\n"
    return result.stdout, lambda code: python(start + code, site)


def test_one_line_says_what_was_adapted(dated):
    (line,) = (line for line in dated[0].splitlines() if "restored" in line)
    for note in "THC/THC.h", "AT_CHECK", ".type() in AT_DISPATCH", "raised C++14", "-ccbin":
        assert note in line


def test_removed_names_do_what_they_did(dated):
    code = f"""
device = "cpu"
{PRODUCTS}
print([ops.width(torch.ones(1, dtype=t)) for t in (torch.int8, torch.half, torch.double)])
print(ops.first(torch.tensor([2.5])), ops.blocks(33), ops.half_way(1, 2), ops.largest(3, 7))
for call, value in (ops.width, c), (ops.first, x.double()), (ops.blocks, -4):
    try:
        call(value)
    except RuntimeError as error:
        print(error)
"""
    assert dated[1](code).splitlines() == [
        "[1, 2, 8]",
        "2.5 2 1.5 7",
        "expected a vector, got 2 dimensions",
        "no case for a type of 8 bytes",
        "invalid argument 1: count is -4",
    ]


@pytest.mark.gpu
def test_allocator_stream_and_matrix_products_of_thc(dated):
    assert dated[1](f"device = 'cuda'\n{PRODUCTS}\nprint(ops.scratch_sum())") == "7.0"


@pytest.mark.slow
def test_torchs_cuda_headers_thrust_and_cub_need_nothing_else(real_clone):
    source = """
        #include <ATen/cuda/CUDAContext.h>
        #include <THC/THCNumerics.cuh>
        #include <THC/THCThrustAllocator.cuh>
        #include <cub/block/block_reduce.cuh>
        extern THCState* state;
        void order(float* x) {
          THCThrustAllocator allocator(state);
          thrust::sequence(thrust::cuda::par(allocator), x, x + 8);
        }
        int answer() { return THCNumerics<int>::add(40, 2); }
    """
    real_clone.write("csrc/answer.cu", source)
    append(real_clone.csrc / "answer.cpp", "#include <ATen/cuda/CUDAContext.h>")
    assert last_line(real_clone.run("print(answer())")) == "42"


def test_kernel_template_is_launched_from_another_file(clone):
    declaration = "template <class T> __global__ void fill(T* x)"
    clone.write("csrc/kernel.cu", f"{declaration} {{}}\ntemplate __global__ void fill(int*);")
    launch = "void start(int* x) { fill<<<1, 1>>>(x); }\nint answer() { return FLT_DIG; }"
    clone.write("csrc/answer.cu", f"{declaration};\n{launch}")
    code = "print(load('split', ['csrc/answer.cpp', 'csrc/answer.cu', 'csrc/kernel.cu']).answer())"
    assert last_line(clone.run(code)) == "6"


def test_old_standard_is_raised_for_nvcc_too(clone):
    clone.write("csrc/answer.cu", "int answer() { return __cplusplus / 100 % 100; }")
    output = clone.run("print(answer(extra_cuda_cflags=['-std=c++14']))")
    assert "raised C++14" in output and int(last_line(output)) == read_torch(TORCH).cxx_standard


def test_old_standard_is_raised_and_a_newer_one_kept(clone):
    clone.write("csrc/host.cpp", "int answer() { return __cplusplus / 100 % 100; }")
    code = "print(*(host(extra_cflags=[f'-std=c++{n}']) for n in (14, 23)))"
    output = clone.run(code)
    raised, kept = map(int, last_line(output).split())
    assert raised == read_torch(TORCH).cxx_standard and kept > 20
    assert output.count("raised C++") == 1


@pytest.mark.parametrize(
    ("line", "replacement"),
    [
        ("void forward(THCudaTensor* x);", "take an at::Tensor"),
        ("texture<float, 2> image;", "cudaTextureObject_t"),
        ("__global__ void sum(float* x) { *x += __shfl_down(*x, 1); }", "__shfl_down_sync"),
        ("__device__ double atomicAdd(double* x, double y) { return y; }", "__CUDA_ARCH__ < 600"),
    ],
)
def test_what_cannot_come_back_gets_its_place_and_its_replacement(clone, line, replacement):
    append(clone.csrc / "answer.cu", line)
    message = clone.error("answer()")
    assert re.search(r"cause: .*csrc/answer\.cu[:(]6\b", message) and replacement in message


def test_kernel_that_needs_a_newer_gpu_than_the_oldest_listed(clone):
    append(clone.csrc / "answer.cu", "#if __CUDA_ARCH__ == 750\n#error too old\n#endif")
    message = clone.error("answer()", {"TORCH_CUDA_ARCH_LIST": "7.5;8.0"})
    assert "newer GPU than 7.5" in message


def scanned(tmp_path, text):
    (tmp_path / "op.cu").write_text(text)
    return read_code([tmp_path / "op.cu"], [])


@pytest.mark.parametrize(
    ("text", "version", "restored"),
    [
        ("void f() { AT_CHECK(true); }", "2.11.0", ("AT_CHECK",)),
        ("// AT_CHECK(true);\n/* #include <THC/THC.h> */", "2.11.0", ()),
        ("#define AT_CHECK TORCH_CHECK\nvoid f() { AT_CHECK(true); }", "2.11.0", ()),
        ("#if __has_include(<THC/THC.h>)\n#include <THC/THC.h>\n#endif", "2.11.0", ()),
        ('AT_DISPATCH_ALL_TYPES(x.type(), "f", f)', "2.5.1", ()),
        ('AT_DISPATCH_ALL_TYPES(x.type(), "f", f)', "2.6.0", (".type() in AT_DISPATCH",)),
        ("bool b = x.is_variable();", "2.13.0", ()),
        ("bool b = x.is_variable();", "2.14.0", ("is_variable",)),
    ],
)
def test_a_name_comes_back_only_where_it_is_used_and_gone(tmp_path, text, version, restored):
    torch = dataclasses.replace(read_torch(TORCH), version=version)
    assert make_overlay(scanned(tmp_path, text), torch).restored == restored


def test_libraries_follow_from_calls_and_not_from_types(tmp_path):
    text = "cusparseHandle_t h; curandState s; void f() { cublasSgemm(); curand_init(); }"
    assert implied_libraries(scanned(tmp_path, text)) == ["cublas"]
