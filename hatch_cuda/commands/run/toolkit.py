"""Lay a pinned toolchain out as NVIDIA lays out a CUDA toolkit, for CMake, make and scripts.

The directory holds only links and small scripts:

| Name | Holds |
| --- | --- |
| `include`, `lib64` | the toolchain's CUDA files, then those of NVIDIA's wheels beside torch |
| `libexec` | nvcc and the host compilers |
| `bin` | the same compilers behind `retry.py`, and programs such as ptxas and ar |
| `machine` | the machine's own headers and libraries, which are found last |
| `toolkit.cmake` | the variables for CMake |
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.cache.locks import locked
from hatch_cuda.commands.run import old_torch
from hatch_cuda.commands.run.cuda_home import HOST_COMPILERS, toolkits_folder
from hatch_cuda.compiler.compat.overlay import read_header
from hatch_cuda.compiler.directory import link, mirror
from hatch_cuda.compiler.outside.places import MACHINE, Outside, find_outside
from hatch_cuda.compiler.second_runtime.apply import wrapped_functions
from hatch_cuda.compiler.second_runtime.libraries import find_libraries, has_second_runtime
from hatch_cuda.dialects import wrappers
from hatch_cuda.files import digest, own_code, write_if_changed
from hatch_cuda.guest.intercept import session
from hatch_cuda.guest.runtime._platform import library_name
from hatch_cuda.guest.shared.cache_folder import lock_file
from hatch_cuda.platforms.model import conda_names, host_platform
from hatch_cuda.settings import Settings
from hatch_cuda.target.discover import Target
from hatch_cuda.target.support import PYTHON_INCLUDING_CRYPT
from hatch_cuda.target.torch import Torch
from hatch_cuda.toolchain.model import Toolchain
from hatch_cuda.toolchain.pinned import cuda_folder

_BINUTILS = ("ar", "as", "ld", "nm", "objcopy", "objdump", "ranlib", "readelf", "strip")
_LTO_TOOLS = ("gcc-ar", "gcc-nm", "gcc-ranlib")
_MACHINE_LIBRARIES = f"{MACHINE}lib"


def lay_out_toolkit(toolchain: Toolchain, target: Target, settings: Settings) -> Path:
    """Return the toolkit's directory, after bringing it up to date with the machine's files."""
    assert toolchain.prefix
    outside = find_outside(target, toolchain, settings)
    tool = os.geteuid(), own_code(), sys.executable
    key = digest(tool, toolchain.prefix, target.python.executable, target.torch, outside)
    folder = toolkits_folder(settings.cache) / f"cuda-{key}"
    with locked(lock_file(folder), "laying out the CUDA toolkit"):
        _link_cuda_files(folder, toolchain, target.torch, outside)
        header_dirs = _link_machines_files(folder, outside)
        # Debian's pyconfig.h includes <MULTIARCH/pythonX.Y/pyconfig.h>.
        if real := target.python.multiarch_include:
            link(folder / "python" / target.python.multiarch / real.name, real)
            header_dirs.append("python")
        if target.python.version in PYTHON_INCLUDING_CRYPT:
            write_if_changed(folder / "python-compat/crypt.h", read_header("crypt.h"))
            header_dirs.append("python-compat")
        _write_programs(folder, toolchain, target, header_dirs)
        _write_settings(folder, toolchain, target)
    console.debug(f"the CUDA toolkit is laid out in {folder}")
    return folder


def _link_cuda_files(folder: Path, toolchain: Toolchain, torch: Torch, outside: Outside) -> None:
    assert toolchain.prefix
    target_name = f"targets/{conda_names().cuda_target}"
    cuda = cuda_folder(toolchain)
    # CUDA 13 has CUB and Thrust in `cccl`, where only nvcc would look for them.
    headers = (cuda / "include", cuda / "include/cccl", *outside.wheel_header_dirs)
    libraries = dict(_entries(cuda / "lib", *outside.wheel_library_dirs))
    if has_second_runtime(torch, toolchain.cuda, pinned=True):
        found = find_libraries(torch)
        headers = (*found.header_dirs.values(), *headers)
        bridge = old_torch.build_bridge(folder, toolchain, torch)
        libraries |= {bridge.name: bridge, **old_torch.replaced_libraries(folder, found)}
    mirror(folder / "include", dict(_entries(*headers)))
    # A wheel has `libcublas.so.13`, but not the `libcublas.so` that a linker looks for.
    for name, file in [*libraries.items(), *_entries(cuda / "lib/stubs")]:
        # The driver's stub stays in `stubs`, where no program finds it at run time.
        if library_name(name) not in ("", "cuda"):
            libraries.setdefault(host_platform().shared_library(library_name(name)), file)
    mirror(folder / "lib64", libraries)
    link(folder / "nvvm", toolchain.prefix / "nvvm")
    for name, real in ("lib", "lib64"), ("include", "include"):
        link(folder / target_name / name, folder / real)
    link(folder / "lib", folder / "lib64")


def _entries(*folders: Path) -> Iterator[tuple[str, Path]]:
    """Yield each name in these directories once, with its first file. Dead links are skipped."""
    seen = set()
    for folder in folders:
        for file in sorted(folder.glob("*")):
            if file.name not in seen and file.exists():
                seen.add(file.name)
                yield file.name, file


def _link_machines_files(folder: Path, outside: Outside) -> list[str]:
    """Link what the user has installed, and return the names of the directories of headers."""
    mirror(folder / _MACHINE_LIBRARIES, outside.usable_libraries())
    for headers in outside.header_dirs:
        mirror(folder / outside.name_of(headers), outside.usable_headers(headers))
    return list(map(outside.name_of, outside.header_dirs))


def _write_programs(
    folder: Path, toolchain: Toolchain, target: Target, header_dirs: list[str]
) -> None:
    assert toolchain.prefix
    programs, triple = toolchain.prefix / "bin", conda_names().triple
    for name, file in _entries(programs):
        if not name.startswith(("nvcc", triple.partition("-")[0])):
            link(folder / "bin" / name, file)
    for name in (*_BINUTILS, *_LTO_TOOLS):
        link(folder / "bin" / name, programs / f"{triple}-{name}")
    # Started through this link, nvcc reads the profile beside the link.
    link(folder / "libexec/nvcc", programs / "nvcc")
    link(folder / "libexec/crt", programs / "crt")
    write_if_changed(folder / "libexec/nvcc.profile", wrappers.NVCC_PROFILE)
    (specs,) = toolchain.files.values()
    specs, first_dirs = wrappers.link_specs(specs), []
    if has_second_runtime(target.torch, toolchain.cuda, pinned=True):
        specs += wrappers.wrapping_specs(
            wrapped_functions(target.torch, toolchain.cuda), old_torch.LAST_LIBRARIES
        )
        first_dirs.append("lib64")  # the stubs are those of the toolchain's libraries
    write_if_changed(folder / wrappers.SPECS, specs)
    for name in HOST_COMPILERS:
        program = programs / f"{triple}-{name}"
        script = wrappers.host_compiler(
            program, toolchain.prefix, header_dirs, first_dirs, _MACHINE_LIBRARIES
        )
        _write_script(folder / "libexec" / name, script)
    retry = [*session.tool_command("retry", sys.executable), str(target.torch.root)]
    for name in "nvcc", *HOST_COMPILERS:
        _write_script(folder / "bin" / name, wrappers.retrying(name, retry))


def _write_script(path: Path, text: str) -> None:
    write_if_changed(path, text)
    path.chmod(0o755)


def _write_settings(folder: Path, toolchain: Toolchain, target: Target) -> None:
    assert toolchain.prefix
    version = {"cuda": {"name": "CUDA SDK", "version": toolchain.nvcc_version}}
    write_if_changed(folder / "version.json", json.dumps(version, indent=2))
    values = {
        "CMAKE_C_COMPILER": folder / "bin/gcc",
        "CMAKE_CXX_COMPILER": folder / "bin/g++",
        "CMAKE_CUDA_COMPILER": folder / "bin/nvcc",
        "CMAKE_CUDA_HOST_COMPILER": folder / "libexec/g++",
        "CUDAToolkit_ROOT": folder,
        "CUDA_TOOLKIT_ROOT_DIR": folder,  # for the older FindCUDA, which torch uses
    }
    prefixes = [folder, target.torch.root / "share/cmake", toolchain.prefix]
    write_if_changed(folder / "toolkit.cmake", wrappers.cmake_settings(values, prefixes))
