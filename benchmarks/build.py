"""Build a project with hatch-cuda and with torch.utils.cpp_extension, and compare the costs.

Both start cold, with the toolchain installed, and have the same compilers, jobs and architectures.
"""

import argparse
import dataclasses
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import rival
from elftools.elf.elffile import ELFFile
from measure import Cost, measure

from hatch_cuda import console, pipeline
from hatch_cuda.config.load import load_project
from hatch_cuda.settings import read_settings
from hatch_cuda.target.discover import target_of
from hatch_cuda.target.python import running_python


def compare(own: Path, other: Path, archs: str, jobs: int, work: Path) -> dict[str, Any]:
    settings = dataclasses.replace(read_settings(), archs=archs)
    if not (target := target_of(running_python(), "this environment")):
        raise SystemExit("run it with a Python that has torch")
    project = load_project(other)
    if any(module.ops for module in project.config.modules.values()):
        raise SystemExit("cpp_extension cannot build declared operators: name a --rival")
    plan = pipeline.plan_build(project, target, settings)
    environ = {key: value for key, value in os.environ.items() if not key.startswith("CCACHE_")}
    environ |= {"TORCH_CUDA_ARCH_LIST": archs, "MAX_JOBS": str(jobs)}
    (cache := work / "cache").mkdir()
    (cache / "toolchains").symlink_to(settings.cache / "toolchains")

    def hook(clone: str) -> Cost:
        if not (work / clone).exists():
            shutil.copytree(own, work / clone, ignore=shutil.ignore_patterns(".*", "dist"))
        command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel"]
        return measure(command, work / clone, environ | {"HATCH_CUDA_CACHE": str(cache)})

    costs = {"cold": hook("first"), "unchanged": hook("first"), "second clone": hook("second")}
    if plan.toolchain.ccache:
        shutil.rmtree(cache / "builds")
        costs["ccache alone"] = hook("third")
        shutil.rmtree(cache / "objects")
    # Only the first build with a torch makes the index of its headers.
    shutil.rmtree(cache / "builds")
    costs["index kept"] = hook("last")
    if own == other:  # the rival gets that build's fixes, which may hold only for its paths
        project = load_project(work / "last")
        plan = pipeline.plan_build(project, target, settings)
    (own_build,) = (file.parent for file in cache.glob("builds/*/build.ninja"))
    costs["cpp_extension"] = rival.build(project, plan, own_build, work / "rival", environ)
    ours = list(cache.glob("builds/*/modules/*/*.so"))
    theirs = list(work.glob("rival/built/*/*.so"))
    places = [str((work / "rival" / plan.toolchain.nvcc).parent), environ["PATH"]]
    dump = shutil.which("cuobjdump", path=os.pathsep.join(places))
    kernels = [machine_code(dump, files) for files in (ours, theirs) if dump and own == other]
    return {
        "project": load_project(own).name,
        "torch": target.torch.version,
        "toolchain": f"nvcc {plan.toolchain.nvcc_version}, gcc {plan.toolchain.gcc_version}",
        "archs": archs,
        "jobs": jobs,
        "sources": sum(len(library.units) for library in plan.libraries),
        "compiled twice": sum(
            len(f.read_text().split()) for f in cache.glob("builds/*/full-headers.txt")
        ),
        "kernels": len(kernels[0]) if kernels else None,
        "same SASS": kernels[0] == kernels[1] if kernels else None,
        "costs": {name: cost._asdict() for name, cost in costs.items()},
    }


def machine_code(cuobjdump: str, binaries: list[Path]) -> list[bytes]:
    """Return every kernel's instructions. Names are left out: they hold a hash of the path."""
    kernels = []
    for binary in binaries:
        with tempfile.TemporaryDirectory() as folder:
            # It fails on a module without device code.
            subprocess.run([cuobjdump, "-xelf", "all", binary], cwd=folder, capture_output=True)
            for cubin in Path(folder).iterdir():
                with cubin.open("rb") as file:
                    sections = ELFFile(file).iter_sections()
                    kernels += (part.data() for part in sections if part.name.startswith(".text."))
    return sorted(kernels)


def show(result: dict[str, Any]) -> None:
    print(", ".join(f"{key}: {value}" for key, value in result.items() if key != "costs"))
    print(f"{'':14}{'wall s':>9}{'CPU s':>9}{'peak GB':>9}{'largest':>9}{'less CPU':>10}")
    for name, cost in result["costs"].items():
        figures = cost["wall"], cost["cpu"], cost["memory"] / 1e9, cost["largest"] / 1e9
        lead = result["costs"]["cpp_extension"]["cpu"] / cost["cpu"]
        print(f"{name:14}{''.join(f'{figure:9.2f}' for figure in figures)}{lead:9.1f}x")
    for name in "cold", "cpp_extension":
        phases = result["costs"][name]["phases"].items()
        print(f"{name}, CPU s:", ", ".join(f"{phase} {seconds:.1f}" for phase, seconds in phases))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a folder with [tool.cuda-kernels]")
    parser.add_argument("--rival", type=Path, help="another project, for cpp_extension to build")
    parser.add_argument("--archs", default="9.0", help="like 8.0;8.6;9.0 (default: 9.0)")
    parser.add_argument("--jobs", type=int, default=2, help="compilers at once (default: 2)")
    parser.add_argument("--json", type=Path, help="a file to add a line of results to")
    options = parser.parse_args()
    folders = options.project.resolve(), (options.rival or options.project).resolve()
    with console.exit_on_error(), tempfile.TemporaryDirectory() as work:
        result = compare(*folders, options.archs, max(1, options.jobs), Path(work))
    show(result)
    if options.json:
        with options.json.open("a") as file:
            print(json.dumps(result), file=file)


if __name__ == "__main__":
    main()
