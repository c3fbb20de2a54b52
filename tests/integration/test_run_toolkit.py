"""Under `run`, make, CMake and scripts find a whole CUDA toolkit, and it is the pinned one."""

import os
import shutil
import sys

import pytest
from environments import decoys
from programs import RUN, last_line
from support import gcc, python, run

MAKEFILE = """\
program: main.o kernel.o
\tg++ main.o kernel.o -L$(CUDA_HOME)/lib64 -lcudart_static -ldl -lrt -lpthread -o $@
main.o: main.cpp
\t$(CXX) -I /usr/include -I$(CUDA_HOME)/include -c main.cpp
kernel.o: kernel.cu
\tnvcc -gencode arch=compute_35,code=sm_35 -c kernel.cu
"""
MAIN = """
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
float largest();
int main() { printf("%d %d %d\\n", __GNUC__, CUDART_VERSION, largest() > 1); }
"""
OLD_KERNEL = "__global__ void k() {}\nfloat largest() { cudaThreadSynchronize(); return FLT_MAX; }"
CMAKE = """
cmake_minimum_required(VERSION 3.18)
project(sample LANGUAGES CXX CUDA)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Torch REQUIRED)
Python_add_library(sample MODULE csrc/answer.cpp csrc/answer.cu)
target_compile_definitions(sample PRIVATE TORCH_EXTENSION_NAME=sample)
target_link_libraries(sample PRIVATE ${TORCH_LIBRARIES})
"""


def path_without(tmp_path, *names):
    """Return a PATH with the system's programs, apart from these."""
    (folder := tmp_path / "programs").mkdir()
    for program in os.scandir("/usr/bin"):
        if not program.name.endswith(names):
            (folder / program.name).symlink_to(program.path)
    return folder


def test_old_makefile_on_a_machine_with_broken_compilers_and_no_make(clone, tmp_path):
    (clone.folder / "Makefile").write_text(MAKEFILE)
    clone.write("main.cpp", MAIN)
    clone.write("kernel.cu", OLD_KERNEL)
    _, marker = decoys(tmp_path / "decoys")
    path = f"{tmp_path}/decoys/bin:{path_without(tmp_path, 'make')}"
    output = clone.command("make", env={"PATH": path, "CUDA_HOME": tmp_path / "decoys"}).stdout
    assert "kernel.cu: compiled for " in output and "restored cudaThreadSynchronize" in output
    assert run(clone.folder / "program").stdout == "11 13000 1\n" and not marker.exists()


def test_nvcc_parses_as_the_pinned_gcc_whatever_the_machine_has(clone):
    clone.write("kernel.cu", "")
    assert "--gnu_version=11" in clone.command("nvcc", "--dryrun", "-c", "kernel.cu").stdout


def test_a_compile_error_keeps_its_text_and_status(clone):
    clone.write("bad.cu", "int a = mistake;")
    result = clone.command("nvcc", "-c", "bad.cu", check=False)
    assert result.returncode and result.stdout.count('"mistake" is undefined') == 1


def test_a_check_of_what_the_compiler_accepts_gets_a_true_answer(clone):
    probe = "nvcc", "-arch=sm_35", "-x", "cu", "-c", os.devnull
    assert "Unsupported gpu architecture" in clone.command(*probe, check=False).stdout


def test_the_machines_compiler_steps_in_where_the_toolkit_cannot_be_had(clone, tmp_path):
    _, marker = decoys(tmp_path / "decoys")
    env = {"PATH": f"{tmp_path}/decoys/bin:/usr/bin:/bin", "HATCH_CUDA_CACHE": tmp_path / "empty"}
    command = "sh", "-c", "gcc -I$CUDA_HOME/include a.c"
    output = clone.command(*command, env=env | {"HATCH_CUDA_OFFLINE": 1}, check=False).stdout
    assert "[offline]" in output and marker.read_text() == "gcc\n"


def test_a_machine_without_gcc_downloads_none_for_a_mere_question(clone, tmp_path):
    code = (
        "import ctypes.util, subprocess\n"
        "assert not ctypes.util.find_library('absent')\n"
        "subprocess.run(['gcc', '-dumpversion'])"
    )
    env = {"PATH": "/nowhere", "HATCH_CUDA_CACHE": tmp_path / "empty"}
    assert clone.command("-c", code, env=env).stdout.startswith("11.")
    assert [entry.name for entry in (tmp_path / "empty").iterdir()] == ["toolkits"]


def test_other_builds_keep_the_machines_compiler_and_download_nothing(clone, tmp_path):
    decoys(tmp_path / "decoys")
    env = {"PATH": f"{tmp_path}/decoys/bin:/usr/bin:/bin", "HATCH_CUDA_CACHE": tmp_path / "empty"}
    result = clone.command("sh", "-c", "nvcc -V && g++ --version", env=env, check=False)
    assert last_line(result.stdout) == "99.0.0"
    assert [entry.name for entry in (tmp_path / "empty").iterdir()] == ["toolkits"]


def test_setup_py_reads_the_toolkit_that_its_nvcc_belongs_to(clone):
    setup = """
        import os, shutil, torch
        home = os.path.dirname(os.path.dirname(os.path.realpath(shutil.which("nvcc"))))
        assert home == os.path.realpath(os.environ["CUDA_HOME"])
        for name in "include/cudnn.h", "lib64/libcublas.so", "lib64/stubs/libcuda.so":
            assert os.path.isfile(f"{home}/{name}"), name
        print(os.path.realpath(home + "/include/cuda_fp16.h"))
    """
    clone.write("setup.py", setup)
    output = clone.command("setup.py", "build_ext").stdout
    assert last_line(output).startswith(str(gcc().resolve().parents[2]))


@pytest.mark.parametrize("absent", ["nothing", pytest.param("cmake", marks=pytest.mark.slow)])
def test_cmake_finds_torch_and_cuda(real_clone, tmp_path, absent):
    real_clone.write("CMakeLists.txt", CMAKE)
    script = f"cmake -G Ninja -B out -DPython_EXECUTABLE='{sys.executable}' && cmake --build out"
    env = {"PATH": path_without(tmp_path, "g++", "c++", "cc", "ld", "as", absent)}
    real_clone.command(shutil.which("sh"), "-c", script, env=env)
    code = "import torch, sample; print(sample.answer())"
    assert python(code, real_clone.folder / "out") == "42"


def test_projects_with_different_locks_get_different_cuda_homes(clone):
    homes = set()
    for name in "first", "second":
        clone.write(f"{name}/conda-lock.yml", f"# {name}")
        (folder := clone.folder / name / "build").mkdir()
        homes.add(run(*RUN, "printenv", "CUDA_HOME", cwd=folder, env=clone.env).stdout)
    assert len(homes) == 2
