"""Find the first real error in a failed build's log, and report it."""

import codecs
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from hatch_cuda.compiler.advice import advice
from hatch_cuda.compiler.directory import USER_LINE, with_real_paths
from hatch_cuda.compiler.model import Library, Plan
from hatch_cuda.compiler.ninja_process import Failure
from hatch_cuda.config.model import Project
from hatch_cuda.dialects import messages
from hatch_cuda.errors import Error
from hatch_cuda.target.discover import Target

# The two lines with which ninja reports a failed step: its output file, then its command.
_FAILED = re.compile(r"^FAILED: (?:\[code=\d+\] )?(\S+).*\n.*\n", re.MULTILINE)
# The next line that ninja itself prints, which ends the text of the failed step.
_END = re.compile(r"^(?:\[\d+/\d+\] |FAILED: |ninja: )", re.MULTILINE)
_LITTLE_SPACE = 200 * 2**20


class _Diagnosis(NamedTuple):
    cause: str
    advice: str
    code: str | None = None
    """The error's code, if it differs from the code of the failed step."""


def explain(plan: Plan, project: Project, target: Target, folder: Path) -> Error:
    """Return the error for a failed build, from the build.log in `folder`."""
    log = folder / "build.log"
    output = plan.with_link_names(log.read_text(encoding="utf-8"))
    failed_file, killed = "", False
    if failed := _FAILED.search(output):
        output = _END.split(output[failed.end() :])[0]
        failed_file = failed[1]
        killed = Failure(failed_file, failed[0] + output).killed
    what, code, library = _failed_step(plan, failed_file)
    error = messages.first_error(output, USER_LINE)
    diagnosis = (
        _machine_fault(output, error, folder, killed)
        or _wrong_encoding(error, plan, folder)
        or _Diagnosis(error, advice(error, project, library, target, plan.toolchain.cuda))
    )
    # Under `hatch-cuda run` the sources may be anywhere, so their paths are shown in full.
    absolute = project.from_call
    context = f"It was built with {target.torch} and {plan.toolchain}.\nFull log: {log}"
    return Error(
        with_real_paths(what, plan.real_dirs, absolute),
        with_real_paths(diagnosis.cause, plan.real_dirs, absolute),
        f"{diagnosis.advice}\n{context}",
        code=diagnosis.code or code,
    )


def _failed_step(plan: Plan, failed_file: str) -> tuple[str, str, Library]:
    """Return the error's headline and code, and the library that `failed_file` belongs to."""
    step = "the build failed", "build-failed", plan.libraries[0]
    for library in plan.libraries:
        if failed_file.startswith(library.output):  # also matches the device link's output
            step = f"cannot link {library.module}", "link-failed", library
        for unit in library.units:
            if failed_file == unit.output or failed_file.startswith(unit.device_folder):
                step = f"cannot compile {unit.source}", "compile-failed", library
    return step


def is_nearly_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _LITTLE_SPACE


def _machine_fault(output: str, error: str, folder: Path, killed: bool) -> _Diagnosis | None:
    """Diagnose a full disk or a lack of memory, for which the source is not to blame."""
    # nvcc's tools often exit without a message when they cannot write.
    probably_full = not USER_LINE.search(error) and is_nearly_full(folder)
    if probably_full or re.search(r"No space left on device|Disk quota exceeded", output):
        return _Diagnosis(
            f"the disk that holds {folder} is full.",
            "free some space, or set HATCH_CUDA_CACHE to a directory on another disk.",
            "disk-full",
        )
    if killed:
        return _Diagnosis(
            "the compiler was killed, also when it ran alone; most likely memory ran out.",
            "give the build more memory or swap: one file can take 5 GB.",
            "out-of-memory",
        )
    return None


def _wrong_encoding(error: str, plan: Plan, folder: Path) -> _Diagnosis | None:
    """Diagnose a source file that is saved in UTF-16."""
    place = USER_LINE.search(error)
    if not place:
        return None
    file = plan.file(folder, place[1])
    if file.is_file() and file.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        cause = f"{place[1]} is saved in UTF-16, which compilers do not read."
        return _Diagnosis(cause, "save it as UTF-8.")
    return None
