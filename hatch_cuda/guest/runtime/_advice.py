"""Tell the user what to do when no build can be loaded: mostly, how to rebuild the project."""

from __future__ import annotations

import contextlib
import json
import sys
from pathlib import Path
from typing import Any, Sequence

from . import _compat, _platform
from ._cuda_libraries import find_cuda_library
from ._fit import Process, binary_mismatch, dotted, pair
from ._manifest import Build

# The oldest versions that `hatch-cuda matrix` accepts.
_MATRIX_CUDA = (12, 0)
_MATRIX_PYTHON = (3, 10)


def next_step(project: str, builds: Sequence[Build], process: Process) -> str:
    """Return the advice for a project whose `builds` do not fit this process."""
    command = rebuild_command(project)
    if process.cuda is None:
        return f"install a CUDA build of torch, then rebuild it: `{command}`"
    driver = process.gpus.driver
    if driver and process.gpus.capabilities and driver[0] < pair(process.cuda)[0]:
        return (
            f"update the NVIDIA driver to one for CUDA {process.cuda}, or install a torch built "
            f"for CUDA {driver[0]} and rebuild it: `{command}`"
        )
    if driver and process.gpus.capabilities and _needs_newer_driver(builds, process):
        return f"update the NVIDIA driver, or {old_nvcc_advice(process.cuda)}; then `{command}`"
    oldest_torches = [build["stable_abi"] for build in builds if build["stable_abi"]]
    none_can_be_opened = all(binary_mismatch(build, process) for build in builds)
    is_too_old = all(pair(process.torch) < pair(oldest) for oldest in oldest_torches)
    if oldest_torches and is_too_old and none_can_be_opened:
        return f"upgrade torch to {min(oldest_torches, key=pair)} or newer."
    if process.gpus.capabilities:
        archs = ";".join(map(dotted, sorted(set(process.gpus.capabilities))))
        quoted = _compat.shell_join([archs])
        command = _platform.with_variable("TORCH_CUDA_ARCH_LIST", quoted, command)
    if len(builds) > 1 and none_can_be_opened:
        advice = f"install one of those torch versions, or build it for this one: `{command}`"
        if pair(process.cuda) >= _MATRIX_CUDA and sys.version_info >= _MATRIX_PYTHON:
            advice += f"\nTo add this torch to the wheel: `{matrix_command(builds, process)}`"
        return advice
    return f"rebuild it: `{command}`"


def _needs_newer_driver(builds: Sequence[Build], process: Process) -> bool:
    """Tell whether a build for this torch has an nvcc that is newer than torch and the driver."""
    assert process.gpus.driver
    for build in builds:
        is_too_new = pair(build["toolchain"]["nvcc"])[0] > process.gpus.driver[0]
        if is_too_new and not build["stable_abi"] and not binary_mismatch(build, process):
            return True
    return False


def old_nvcc_advice(cuda: str) -> str:
    """Say how to build with the nvcc of an old torch's own CUDA, which no built-in lock has."""
    return (
        f"install the CUDA {cuda} toolkit and set\n"
        "HATCH_CUDA_TOOLCHAIN=system, or give the project a conda-lock.yml with such an nvcc"
    )


def missing_cuda_library(message: str) -> str | None:
    """Return the library that the dynamic loader's error says is missing, if it has a wheel."""
    file = _platform.missing_library(message)
    library = find_cuda_library(file or "")
    return file if library and library.wheel else None


def install_cuda_library(file: str, cuda: str | None) -> str:
    """Return the advice for a file that `missing_cuda_library` has returned."""
    library = find_cuda_library(file)
    assert library
    major = str(cuda).partition(".")[0]
    package = f"{library.wheel}-cu{major}" if major in ("11", "12") else library.wheel
    return f"this torch does not bring {file}; install it with `pip install {package}`."


def matrix_command(builds: Sequence[Build], process: Process) -> str:
    """Return the command that builds one wheel for the present builds' torches and this one."""
    versions = [(build["torch"], build["cuda"]) for build in builds]
    versions.append((process.torch, str(process.cuda)))
    torches = []
    for torch, cuda in versions:
        release = torch.partition("+")[0]
        torches.append(f"{release}+cu{cuda.replace('.', '')}")
    python = dotted(sys.version_info[:2]) + getattr(sys, "abiflags", "")
    return f"hatch-cuda matrix --torch {' '.join(dict.fromkeys(torches))} --python {python}"


def rebuild_command(project: str) -> str:
    """Return the command that installs a project again from where it was installed.

    Installers cache the wheels that they build, so the command bypasses that cache.
    """
    source = ["--no-binary", project, project]
    installer = ""
    with contextlib.suppress(ValueError, KeyError):
        distribution = _compat.find_distribution(project)
        if distribution is not None:
            installer = distribution.read_text("INSTALLER") or ""
            source[-1] += f"=={distribution.version}"
            direct_url = json.loads(distribution.read_text("direct_url.json") or "")
            source = _direct_source(project, direct_url)
    if installer.strip() == "uv":
        install = ["uv", "pip", "install", "--python", sys.executable, "--reinstall", "--no-cache"]
    else:
        install = [sys.executable, "-m", "pip", "install", "--force-reinstall", "--no-cache-dir"]
    return _compat.shell_join([*install, "--no-deps", *source])


def _direct_source(project: str, direct_url: dict[str, Any]) -> list[str]:
    """Return pip's arguments for the source that an install's direct_url.json names."""
    url = direct_url["url"]
    fragment = f"#subdirectory={direct_url['subdirectory']}" if "subdirectory" in direct_url else ""
    vcs = direct_url.get("vcs_info")
    if vcs:
        return [f"{vcs['vcs']}+{url}@{vcs['commit_id']}{fragment}"]
    path = None
    if url.startswith("file://"):
        from urllib.request import url2pathname  # slow to import

        path = url2pathname(url[len("file://") :])
    if url.endswith(".whl") or (path and not Path(path).exists()):
        return [f"./SOURCE_DIRECTORY_OF_{project}"]  # a placeholder for the user to fill in
    if path and not fragment:
        editable = direct_url.get("dir_info", {}).get("editable")
        return ["-e", path] if editable else [path]
    return [url + fragment]
