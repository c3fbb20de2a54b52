"""Flags as they stand in research code are sorted by what they mean."""

from pathlib import Path

import pytest

from hatch_cuda.compiler.flags import read_flags
from hatch_cuda.config.model import Module
from hatch_cuda.target.archs import describe_archs


def nvcc(*flags):
    return read_flags("sample", Module(("op.cu",), nvcc_flags=flags), Path("/project"))


@pytest.mark.parametrize(
    ("flags", "archs"),
    [
        (["-gencode", "arch=compute_80,code=sm_80"], "8.0"),
        (["-gencode arch=compute_70,code=[sm_70,compute_70]"], "7.0+PTX"),
        (['--generate-code=code="sm_86,sm_89",arch=compute_86'], "8.6 8.9"),
        (["-arch=sm_90a"], "9.0a+PTX"),
        (["-arch", "compute_80", "-code", "sm_86"], "8.6"),
    ],
)
def test_architectures_are_taken_out(flags, archs):
    found = nvcc(*flags, "-O3")
    assert describe_archs(found.archs.archs) == archs and found.nvcc.other == ["-O3"]


@pytest.mark.parametrize(
    "flags", [["-ccbin", "/opt/gcc-5/g++"], ["-ccbin=g++-7"], ["--compiler-bindir=/usr/bin"]]
)
def test_host_compiler_is_dropped(flags):
    found = nvcc(*flags)
    assert not found.nvcc.other and "dropped -ccbin" in found.notes[0]


@pytest.mark.parametrize(
    ("flags", "rest"),
    [
        (["--std", "c++14"], []),
        (["-Xcompiler", "-std=c++1y"], []),
        (["-Xcompiler=-Wall,-std=c++14,-O3"], ["-Xcompiler=-Wall,-O3"]),
        (["--compiler-options", "'-fPIC -std=gnu++14'"], ["-Xcompiler=-fPIC"]),
    ],
)
def test_standard_is_found_wherever_it_stands(flags, rest):
    found = nvcc(*flags).nvcc
    assert (found.standard, found.other) == (14, rest)


def test_flags_that_decide_what_a_kernel_computes_are_kept():
    flags = ["--use_fast_math", "-fmad=false", "-Xptxas", "-O1", "-lineinfo", "-maxrregcount=64"]
    assert nvcc(*flags).nvcc.other == flags


def test_several_flags_in_one_entry_are_split_but_no_macro_is():
    module = Module(("op.cpp",), cxx_flags=("-O3 -Wall", "-DLESS=1 -2"), link_flags=("-s -lm",))
    flags = read_flags("sample", module, Path("/project"))
    assert flags.cxx.other == ["-O3", "-Wall"]
    assert flags.cxx.macros[0].endswith("LESS 1 -2")
    assert flags.link == [("-s", None), ("-lm", None)]
