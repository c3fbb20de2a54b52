"""Find the machine's own nvcc, for HATCH_CUDA_TOOLCHAIN=system and for the cache's keys."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Mapping


def toolkit_variable(environ: Mapping[str, str]) -> str | None:
    """Return the name of the variable that says where the toolkit is."""
    return next((name for name in ("CUDA_HOME", "CUDA_PATH") if environ.get(name)), None)


def find_system_nvcc(environ: Mapping[str, str]) -> str | None:
    variable = toolkit_variable(environ)
    if variable:
        return shutil.which("nvcc", path=str(Path(environ[variable], "bin")))
    return shutil.which("nvcc", path=f"{environ.get('PATH', '')}:/usr/local/cuda/bin")
