"""Find the first real error in a failed build's log, and say what to do about it."""

import os
import re
from pathlib import Path

from hatch_cuda.compiler.model import Plan
from hatch_cuda.config.model import Project, table_name
from hatch_cuda.config.sources import submodule_advice
from hatch_cuda.errors import Error
from hatch_cuda.target.discover import Target

_FAILED = re.compile(r"^FAILED: (?:\[code=\d+\] )?(\S+).*\n.*\n", re.MULTILINE)
_END = re.compile(r"^(?:\[\d+/\d+\] |FAILED: |ninja: )", re.MULTILINE)
_ERROR = re.compile(
    r"\b(?:error|fatal)\b[^:]{0,12}:|: (?:cannot find|undefined reference|multiple definition)"
)
_NOISE = re.compile(r"\bwarning\b[^:]{0,12}:|: note:|^\s")
_PLACE = re.compile(r"(?<![\w/])(?:\./)?((?:src|dirs|files)/[^:(\n]+)[:(](\d+)")
_EXCERPT_LINES = 4
_WIDTH = 300


def explain(plan: Plan, project: Project, target: Target, folder: Path) -> Error:
    log = folder / "build.log"
    text = log.read_text(encoding="utf-8")
    failed = _FAILED.search(text)
    output = _END.split(text[failed.end() :])[0] if failed else text
    what, module = "the build failed", ""
    for library in plan.libraries:
        if failed and failed[1].startswith(library.output):
            what, module = f"cannot link {library.module}", library.module
        for unit in library.units:
            if failed and failed[1] == unit.output:
                what, module = f"cannot compile {unit.source}", library.module
    first = first_error(output)
    advice = _advice(first, project, module)
    return Error(
        with_real_paths(what, plan),
        with_real_paths(first, plan),
        f"{advice}\nIt was built with {target.torch} and {plan.toolchain}.\nFull log: {log}",
    )


def first_error(output: str) -> str:
    """Return a compiler's first error with its excerpt, and the user's line that led to it."""
    lines = [line for line in output.splitlines() if line.strip()]
    errors = (n for n, line in enumerate(lines) if _ERROR.search(line) and not _NOISE.search(line))
    if (start := next(errors, None)) is None:
        return "\n".join(lines[-_EXCERPT_LINES:]) or "the compiler gave no reason."
    shown = [lines[start]]
    for line in lines[start + 1 : start + 1 + _EXCERPT_LINES]:
        if not line[0].isspace():
            break
        shown.append(line)
    # g++ lists the way into a library's header before the error, nvcc after it.
    if not _PLACE.match(shown[0]):
        around = (*reversed(lines[max(0, start - 40) : start]), *lines[start : start + 40])
        if place := next(filter(None, map(_PLACE.search, around)), None):
            shown.append(f"(reached from {place[1]}:{place[2]})")
    return "\n".join(line if len(line) <= _WIDTH else f"{line[:_WIDTH]}..." for line in shown)


def with_real_paths(text: str, plan: Plan) -> str:
    """Turn the build folder's names for the user's files back into those that the user knows."""
    root = plan.links["src"]
    text = re.sub(r"(?<![\w/.])(?:\./)?src/", "", text)
    return re.sub(
        r"(?<![\w/.])(?:\./)?(dirs/\d+|files/\d+(?:\.\w+)?)",
        lambda m: os.path.relpath(plan.links[m[1]], root) if m[1] in plan.links else m[0],
        text,
    )


def _advice(error: str, project: Project, name: str) -> str:
    table = f"[{table_name(name)}]"
    if missing := re.search(r"error: (\S+): No such file", error):
        module = project.config.modules.get(name)
        folders = [project.root / entry for entry in (module.include_dirs if module else ())]
        empty = (submodule_advice(project.root, folder / missing[1]) for folder in folders)
        return next(filter(None, empty), None) or (
            f"add the folder that holds {missing[1]} to `include-dirs` in {table},\n"
            "or its conda package to environment.yml, and run `hatch-cuda lock`."
        )
    if missing := re.search(r"cannot find -l([^\s:]+)", error):
        return (
            f"add the conda package that holds lib{missing[1]} to environment.yml and run\n"
            f"`hatch-cuda lock`, or give its folder with -L in `link-flags` of {table}."
        )
    return "mend the source, or use the torch version that it was written for."
