"""Run the recorder in the user's Python, on a machine that seems to have CUDA."""

import json
import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hatch_cuda.adopt.init.sites import Site
from hatch_cuda.errors import Error
from hatch_cuda.process import capture
from hatch_cuda.runtime._gpus import Pair, find_gpus
from hatch_cuda.target.discover import Target
from hatch_cuda.toolchain.specs import CUDA_LINES, nvcc_banner

Setup = dict[str, Any]
"""What `recorder.record_setup` returns."""

_TIMEOUT_SECONDS = 300
_USUAL_GPU = (8, 0)
_BY_HAND = "or write the tables yourself: see the tutorial."


@dataclass(frozen=True)
class Recording:
    setup: Setup | None
    calls: list[tuple[Site, dict[str, Any]]]
    """The arguments of `load` by name, and under `folder` where relative paths start."""
    failures: list[tuple[Site, str]]
    gpu: Pair | None
    """The capability that the project was told, if it asked."""


def record(
    root: Path, configs: list[str] | None, sites: Sequence[Site], target: Target, work: Path
) -> Recording:
    """`configs` are the files that setuptools is to read; with None it is not asked at all.

    The answer may name files in `work`.
    """
    runnable = [site for site in sites if site.code]
    cuda = target.torch.cuda or CUDA_LINES[-1]
    capability = min(find_gpus().capabilities, default=_USUAL_GPU)
    job = {
        "root": str(root),
        "configs": configs,
        "sites": [(str(site.file), site.code) for site in runnable],
        "cuda": cuda,
        "capability": capability,
    }
    (work / "job.json").write_text(json.dumps(job), encoding="utf-8")
    answer = _run(root, target, work, _environment(work, cuda))
    results = list(zip(runnable, answer["sites"], strict=True))
    return Recording(
        setup=answer["setup"],
        calls=[(site, call) for site, result in results for call in result.get("calls", ())],
        failures=[(site, result["error"]) for site, result in results if "error" in result]
        + [(site, site.problem) for site in sites if not site.code],
        gpu=capability if answer["asked_for_gpu"] else None,
    )


def _environment(work: Path, cuda: str) -> dict[str, str]:
    home = work / "cuda"
    nvcc = f"#!/bin/sh\necho {shlex.quote(nvcc_banner(f'{cuda}.0'))}\n"
    texts = {"bin/nvcc": nvcc, "include/cuda_runtime.h": "", "lib64/libcudart.so": ""}
    for name, text in texts.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(text, encoding="utf-8")
    (home / "bin/nvcc").chmod(0o755)
    return {
        "FORCE_CUDA": "1",  # the customary way to ask for the kernels without a GPU
        **os.environ,
        "CUDA_HOME": str(home),
        "CUDA_PATH": str(home),
        "PATH": os.pathsep.join([str(home / "bin"), os.environ.get("PATH", os.defpath)]),
        "TORCH_EXTENSIONS_DIR": str(work / "extensions"),
    }


def _run(root: Path, target: Target, work: Path, environ: dict[str, str]) -> dict[str, Any]:
    python = target.python.executable
    what = f"cannot evaluate {root / 'setup.py' if (root / 'setup.py').is_file() else root}"
    try:
        result = capture(
            [python, "-B", "-u", Path(__file__).with_name("recorder.py"), work / "job.json"],
            cwd=root,
            env=environ,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        cause = f"it did not end within {_TIMEOUT_SECONDS} s."
        raise Error(what, cause, f"see what it waits for, {_BY_HAND}") from None
    answer: dict[str, Any] = {"error": f"it ended the process with status {result.returncode}"}
    if (work / "answer.json").is_file():
        answer = json.loads((work / "answer.json").read_bytes())
    if "error" not in answer:
        return answer
    if missing := answer.get("missing"):
        next_step = f"install the package that has `{missing}` for {python}."
        raise Error(what, f"{answer['error']}.", next_step)
    printed = result.stdout.strip().splitlines()[-5:]
    lines = [f"{answer['error'].strip().rstrip('.')}.", *(f"> {line}" for line in printed)]
    raise Error(what, "\n".join(lines), f"give it what it asks for, {_BY_HAND}")
