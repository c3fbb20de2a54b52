"""Build kernels/ for Linux with the clang that builds it for Windows.

    TORCH_CUDA_ARCH_LIST=9.0 python scripts/build_with_clang.py WHEEL FOLDER

This unpacks a wheel of kernels/ for Linux into FOLDER, and replaces its binaries. With FOLDER on
PYTHONPATH, the tests and benchmarks of kernels/ then run clang's code on a GPU. It takes the
commands for Windows, and changes only the target, the system's headers and the link.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

from hatch_cuda import console, pipeline
from hatch_cuda.binary.elf import read_binary
from hatch_cuda.compiler import directory
from hatch_cuda.compiler.model import Plan
from hatch_cuda.compiler.ninja_program import find_ninja
from hatch_cuda.compiler.windows.ninja_file import render_for_windows
from hatch_cuda.config.load import load_project
from hatch_cuda.dialects import clang, gnu
from hatch_cuda.files import write_if_changed
from hatch_cuda.platforms.model import WIN_AMD64, conda_names
from hatch_cuda.settings import read_settings
from hatch_cuda.target.discover import named_target
from hatch_cuda.toolchain.model import Toolchain

KERNELS = Path(__file__).parent.parent / "kernels"


def for_linux(flags: str, windows: Toolchain, linux: Toolchain) -> str:
    assert linux.prefix
    triple, mingw = conda_names().triple, conda_names(WIN_AMD64).triple
    cxx = next(linux.prefix.glob(f"**/{triple}/bits/c++config.h")).parents[2]
    changes = {
        f"{windows.prefix}/gcc/include/c++": str(cxx),
        f"{windows.prefix}/mingw/include": f"{linux.prefix}/{triple}/sysroot/usr/include",
        mingw: triple,
        '"-U__ELF__"\n': "",
    }
    for old, new in changes.items():
        flags = flags.replace(old, new)
    return flags + clang.flag_file(["-fPIC", "-fvisibility=hidden"])


def compile_objects(plan: Plan, linux: Toolchain, work: Path) -> None:
    directory.prepare(plan, work, work)
    shutil.rmtree(work / clang.ADAPTERS / "crt")
    for name, text in render_for_windows(plan, lambda unit: ()).items():
        is_compile = "--target=" in text
        write_if_changed(
            work / name, for_linux(text, plan.toolchain, linux) if is_compile else text
        )
    objects = [unit.output for unit in plan.units]
    subprocess.run([find_ninja(), *objects], cwd=work, env=plan.toolchain.environ, check=True)


def main(wheel: Path, folder: Path) -> None:
    project, settings = load_project(KERNELS), read_settings()
    target = named_target(sys.executable, "this environment")
    as_windows = replace(target, torch=replace(target.torch, platform=WIN_AMD64))
    linux = pipeline.plan_build(project, target, settings)
    windows = pipeline.plan_build(project, as_windows, settings)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        compile_objects(windows, linux.toolchain, work)
        directory.prepare(replace(linux, files=linux.toolchain.files), work, work / "objects")
        for library, of_clang in zip(linux.libraries, windows.libraries, strict=True):
            package = folder.joinpath(*library.module.split("."))
            manifest = json.loads((package / "manifest.json").read_bytes())
            (build,) = manifest["builds"]
            binary = (package / build["file"]).absolute()
            objects = [unit.output for unit in of_clang.units]
            link = [*linux.toolchain.cxx, *objects, *gnu.link_flags(library.link), f"-o{binary}"]
            subprocess.run(link, cwd=work, env=linux.toolchain.environ, check=True)
            build["mapped_size"] = read_binary(binary).mapped_size
            build["archs"] = list(map(str, of_clang.archs))
            write_if_changed(package / "manifest.json", json.dumps(manifest))


if __name__ == "__main__":
    with console.exit_on_error():
        main(*map(Path, sys.argv[1:]))
