"""Which conda packages make a toolchain."""

import re

# Every CUDA version that torch has been shipped for since 2.1.
CUDA_LINES = ("12.1", "12.4", "12.6", "12.8", "12.9", "13.0", "13.2")

# The oldest gcc that suits every torch from 2.1 and every nvcc above. An old gcc asks the least
# of the user's libstdc++, and nvcc 12.1 with gcc 12 cannot parse the pybind11 of torch 2.1.
GCC = "11"
SYSROOT = "2.28"

# Headers and link stubs. Each `-dev` package depends on a runtime that is never installed: torch
# brings its own copy, and together they would be 700 MB.
LIBRARY_HEADERS = (
    "cuda-nvrtc-dev",
    "libcublas-dev",
    "libcufft-dev",
    "libcurand-dev",
    "libcusolver-dev",
    "libcusparse-dev",
)
UNUSED_RUNTIMES = frozenset(
    {"libnvjitlink", *(name.removesuffix("-dev") for name in LIBRARY_HEADERS)}
)
OTHER_HEADERS = ("cuda-driver-dev", "cuda-profiler-api")


def is_cuda_package(name: str) -> bool:
    """Tell whether a package is part of one CUDA release, and so unfit for another."""
    libraries = "cublas|cufft|cufile|curand|cusolver|cusparse|npp|nvjpeg|nvjitlink|nvptx|nvfatbin"
    return bool(re.match(rf"cuda($|-|toolkit)|lib({libraries})", name))


def toolchain_specs(cuda: str, gcc: str = GCC, *, activation: bool = False) -> list[str]:
    """Return the specs to solve. `activation` adds the scripts that `conda activate` runs."""
    nvcc, gxx = ("cuda-nvcc", "gxx") if activation else ("cuda-nvcc-impl", "gxx_impl")
    return [
        f"cuda-version {cuda}.*",
        nvcc,
        f"{gxx}_linux-64 {gcc}.*",
        f"sysroot_linux-64 {SYSROOT}.*",
        "ccache",
        *OTHER_HEADERS,
        *LIBRARY_HEADERS,
    ]


def nvcc_banner(version: str) -> str:
    """Return what `nvcc -V` prints. Programs take its fourth line, or count from `release`."""
    release = ".".join(version.split(".")[:2])
    return (
        "nvcc: NVIDIA (R) Cuda compiler driver\n"
        "Copyright (c) NVIDIA Corporation\n"
        "Pinned by hatch-cuda\n"
        f"Cuda compilation tools, release {release}, V{version}\n"
        f"Build cuda_{release}.r{release}/compiler.0_0"
    )
