"""Run uv, which resolves for any Python and knows where torch's CUDA variants are published."""

import contextlib
import shutil
import subprocess
import sys
from pathlib import Path

from hatch_cuda.errors import Error
from hatch_cuda.settings import Settings
from hatch_cuda.toolchain.network import redact


class NoSolution(Error):
    """The index answered, and has no such package."""


def _program() -> str:
    with contextlib.suppress(ImportError, FileNotFoundError):
        import uv

        return uv.find_uv_bin()
    if program := shutil.which("uv"):
        return program
    raise Error(
        "cannot get torch without uv",
        "it is an optional part of hatch-cuda, and is neither in this Python nor on PATH.",
        f"run `{sys.executable} -m pip install uv`.",
    )


def uv_pip(
    what: str, arguments: list[str | Path], settings: Settings, requirements: str = ""
) -> str:
    """Return the output of `uv pip`. `what` completes "cannot ..."."""
    offline = ["--offline"] if settings.offline else []
    result = subprocess.run(
        [_program(), "pip", *arguments, "--python", sys.executable, "--color=never", *offline],
        input=requirements,
        # Away from the project, whose [tool.uv] may well pin one torch.
        cwd="/",
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode == 0:
        return result.stdout
    cause = redact(result.stderr.strip().removeprefix("error: "))
    if settings.offline:
        raise Error(f"cannot {what}", cause, "unset HATCH_CUDA_OFFLINE.")
    if "No solution found" in cause:
        raise NoSolution(f"cannot {what}", cause, "check the versions.")
    next_step = "check the connection. UV_DEFAULT_INDEX names a mirror, and --index one of torch's."
    raise Error(f"cannot {what}", cause, next_step)
