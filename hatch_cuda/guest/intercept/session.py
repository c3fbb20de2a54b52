"""What `run` tells the processes that it starts, through their environment."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import NamedTuple

from ..runtime import _variables

VARIABLE = "_HATCH_CUDA_SESSION"
ARCHS = "_HATCH_CUDA_ARCHS"
"""The user's TORCH_CUDA_ARCH_LIST. Programs overwrite that one, also for their workers."""
OWN_PYTHON = "_HATCH_CUDA_OWN_PYTHON"
"""The interpreter that has hatch-cuda."""
TARGET_PYTHON = "_HATCH_CUDA_TARGET_PYTHON"
"""The interpreter of the program that has imported cpp_extension."""
TOOLKIT = "_HATCH_CUDA_TOOLKIT"
"""The CUDA_HOME that `run` has made. Unset with the system's toolchain."""
KERNELS = "_HATCH_CUDA_KERNELS"
"""Set by `run --kernels`."""
COMPILERS = "_HATCH_CUDA_COMPILERS"
"""On Windows, the toolset and the nvcc that `run` has chosen, as text for a message."""
CUDA_MAJOR = "_HATCH_CUDA_CUDA_MAJOR"
"""On Windows, the major version of that nvcc."""
UNPREPARED = "_HATCH_CUDA_UNPREPARED"
"""On Windows, the fields of the error that kept `run` from choosing them, as JSON."""

STARTUP = Path(__file__).with_name("startup")
SHIMS = Path(__file__).with_name("shims")
NINJA_BIN = SHIMS / "bin"

# `python -c` puts the current directory first on sys.path. Remove it, so that a user's file such
# as yaml.py cannot hide a module that hatch-cuda imports.
_START = """
import sys
sys.path[:] = filter(None, sys.path)
from hatch_cuda.commands.run.{} import main
main()
"""


class RunSession(NamedTuple):
    cache: str
    replaced: dict[str, tuple[str | None, str]]
    """The variables that `run` set: what each was, and what it became."""
    folder: str
    """The directory in which `run` started. pip builds in other directories."""
    machines_toolkit: str | None = None


def current() -> RunSession:
    return RunSession(**json.loads(os.environ[VARIABLE]))


def cache() -> Path:
    """Return the cache directory. A job script may have moved it since `run` started."""
    return _variables.cache(default=current().cache)


def tool_command(module: str, python: str | None = None) -> list[str]:
    """Return the command that runs `main` of a module in the tool's `commands/run/`."""
    return [python or os.environ[OWN_PYTHON], "-c", _START.format(module)]


def own_environment() -> dict[str, str]:
    """Return the environment for hatch-cuda's own programs: the user's, without `run`'s changes."""
    environ = dict(os.environ)
    for name, (before, after) in current().replaced.items():
        # The program's PYTHONPATH is for its own Python, which may differ from the tool's.
        if environ.get(name) == after or name == "PYTHONPATH":
            environ.pop(name, None)
            if before is not None:
                environ[name] = before
    ours = {str(NINJA_BIN)}
    if TOOLKIT in environ:
        ours |= {os.path.join(environ[TOOLKIT], name) for name in ("bin", "last")}
    folders = environ.get("PATH", "").split(os.pathsep)
    environ["PATH"] = os.pathsep.join(folder for folder in folders if folder not in ours)
    environ["HATCH_CUDA_CACHE"] = str(cache())
    return environ
