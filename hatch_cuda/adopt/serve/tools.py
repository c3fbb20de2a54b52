"""The nvcc and the ninja that programs find under `run`, by way of the scripts in `probes/`."""

import os
import sys
from pathlib import Path

from hatch_cuda import console, pipeline
from hatch_cuda.adopt.serve import session
from hatch_cuda.adopt.serve.store import find_lock
from hatch_cuda.compiler.ninja_program import find_ninja
from hatch_cuda.config.model import Config, Project
from hatch_cuda.settings import read_settings
from hatch_cuda.target.discover import check_platform, check_target, named_target
from hatch_cuda.toolchain.select import select_lock
from hatch_cuda.toolchain.specs import nvcc_banner


def main() -> None:
    name, *arguments = sys.argv[1:]
    with console.exit_on_error():
        if name == "ninja":
            os.execv(find_ninja(), [name, *arguments])
        _nvcc(arguments)


def _nvcc(arguments: list[str]) -> None:
    """Become the pinned nvcc, or tell its version without installing it."""
    environ = session.own_environment()
    os.environ.clear()
    os.environ.update(environ)
    settings = read_settings()
    check_platform(settings)
    target = named_target(os.environ[session.TARGET_PYTHON])
    lock = find_lock(Path.cwd())
    project = Project("nvcc", lock.parent if lock else Path(__file__).parent, Config({}))
    check_target(target, project.config)
    if arguments in (["-V"], ["--version"]) and not settings.system_toolchain:
        print(nvcc_banner(select_lock(project, target.torch)[0].nvcc or ""))
        return
    toolchain = pipeline.find_toolchain(project, target, settings)

    def real(program: str) -> str:
        link = next((name for name in toolchain.links if program.startswith(f"{name}/")), None)
        return f"{toolchain.links[link]}{program.removeprefix(link)}" if link else program

    own = any(word.startswith(("-ccbin", "--compiler-bindir")) for word in arguments)
    nvcc = real(toolchain.nvcc)
    os.execv(nvcc, [nvcc, *([] if own else ["-ccbin", real(toolchain.ccbin)]), *arguments])
