"""On Windows, leave a build to torch and Visual Studio, and only cure or explain its failures."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ..shared import console
from . import msvc_errors, session
from .build_error import BuildError

_EXPERIMENTAL = "Building existing extensions is experimental on Windows; it works inside WSL2."


def intercept(cpp_extension: Any) -> None:
    # torch decodes cl.exe's banner and messages strictly, and fails in some code pages.
    cpp_extension.SUBPROCESS_DECODE_ARGS = ("oem", "replace")
    if session.UNPREPARED in os.environ:
        what, cause, next_step, code = json.loads(os.environ[session.UNPREPARED])
        # Only warn: many programs import cpp_extension and build nothing, and torch may succeed.
        error = BuildError(what, cause, f"{next_step}\n{_EXPERIMENTAL}", code)
        warning = f"extensions may not build: {error}"
        if session.KERNELS in os.environ:
            _warn_at_first_build(cpp_extension, warning)
        else:
            console.warn(warning)
        return
    cuda = sys.modules["torch"].version.cuda
    if cuda and cuda.partition(".")[0] != os.environ.get(session.CUDA_MAJOR):
        _leave_to_torch(cpp_extension)
        return
    if cuda:  # `activate()` may come after the import that has read this variable
        cpp_extension.CUDA_HOME = os.environ["CUDA_HOME"]

    def run_ninja_build(build_directory: str, verbose: bool, error_prefix: str) -> None:
        jobs = cpp_extension._get_num_workers(verbose)
        _build(Path(build_directory).absolute(), jobs, verbose, error_prefix)

    cpp_extension._run_ninja_build = run_ninja_build


def _warn_at_first_build(cpp_extension: Any, warning: str) -> None:
    """Swapped code imports cpp_extension and builds nothing. Every build first verifies ninja."""
    original = cpp_extension.verify_ninja_availability

    def verify_ninja_availability() -> Any:
        cpp_extension.verify_ninja_availability = original
        console.warn(warning)
        return original()

    cpp_extension.verify_ninja_availability = verify_ninja_availability


def _leave_to_torch(cpp_extension: Any) -> None:
    """Undo `run`'s variables, which it has chosen for the torch of another Python."""
    console.warn(
        f"the compilers were chosen for another torch than that of {sys.executable}, so torch "
        "finds its own. Set HATCH_CUDA_PYTHON to that Python"
    )
    for name, (before, after) in session.current().replaced.items():
        if os.environ.get(name) == after and name != "PYTHONPATH" and not name.startswith("_HATCH"):
            del os.environ[name]
            if before is not None:
                os.environ[name] = before
    cpp_extension.CUDA_HOME = cpp_extension._find_cuda_home()


def _build(folder: Path, jobs: int | None, verbose: bool, what: str) -> None:
    """Run ninja, and again with the cures for its errors. Only the failed files get those."""
    compilers = os.environ.get(session.COMPILERS, "")
    # With `-k0`, every file gets its try without the cures.
    command = ["ninja", "-v", "-k0", *([f"-j{jobs}"] if jobs else [])]
    flags: list[str] = []
    console.debug(f"torch builds in {folder}, with {compilers}")
    while True:
        status, output = _run(command, folder, flags, verbose)
        if not status:
            return
        new = [cure for cure in msvc_errors.cures(output) if cure not in flags]
        if not new:
            break
        console.say(f"trying the files that failed again, with {' '.join(new)}")
        flags += new
    log = folder / "build.log"
    log.write_text(output, encoding="utf-8")
    error, advice = msvc_errors.diagnose(output)
    context = f"It was built with {compilers}.\nFull log: {log}\n{_EXPERIMENTAL}"
    raise BuildError(what, error, f"{advice}\n{context}", code="compile-failed")


def _run(command: list[str], folder: Path, flags: list[str], verbose: bool) -> tuple[int, str]:
    # cl.exe reads this variable also when nvcc starts it, and ninja does not see it change.
    environ = {**os.environ, "CL": " ".join([*flags, os.environ.get("CL", "")])}
    lines = []
    with subprocess.Popen(
        command, cwd=folder, env=environ, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as ninja:
        assert ninja.stdout
        for raw in ninja.stdout:
            lines.append(raw.decode("oem", errors="replace").replace("\r", ""))
            if verbose:
                sys.stderr.write(lines[-1])
    return ninja.returncode, "".join(lines)
