"""What a command costs, with all the processes that it starts."""

import contextlib
import os
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

# A command prints this, and its CPU seconds so far, to say that only what follows counts.
START = "measure from here:"
_PHASES = {
    "cudafe++": "cudafe++",
    "cicc": "cicc",
    "ptxas": "ptxas",
    "cc1plus": "host compiler",
    "cc1": "host compiler",
    "as": "host compiler",
    "ld": "link",
    "python": "planning and packaging",
}


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: int
    """The most bytes that its processes held together, sampled five times a second."""
    largest: int
    """The peak of the largest one."""
    phases: dict[str, float]
    """The CPU seconds of each phase, estimated from which programs ran at each sample."""


def measure(command: Sequence[str | Path], folder: Path, environ: Mapping[str, str]) -> Cost:
    ended = threading.Event()
    samples = [0]
    running: Counter[str] = Counter()
    started, spent = time.monotonic(), 0.0
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            command, cwd=folder, env=environ, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):

        def sample() -> None:
            while not ended.wait(0.2):
                memory, phases = _sample(process.pid)
                samples.append(memory)
                running.update(phases)

        sampler = threading.Thread(target=sample, daemon=True)
        sampler.start()
        for line in process.stdout or ():
            if line.startswith(START):
                started, spent = time.monotonic(), float(line.removeprefix(START))
                running.clear()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - started
        ended.set()
        sampler.join()
        if status:
            log.seek(0)
            raise SystemExit(f"{log.read()[-4000:]}\nthe command failed in {folder}")
    largest = usage.ru_maxrss * 1024
    cpu = usage.ru_utime + usage.ru_stime - spent
    phases = {name: cpu * count / running.total() for name, count in running.most_common()}
    return Cost(wall, cpu, max(*samples, largest), largest, phases)


def _sample(root: int) -> tuple[int, list[str]]:
    """Return the bytes that a process and its descendants hold, and the phase of each that runs."""
    memory, phases = 0, []
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(root)
        for process in parent, *parent.children(recursive=True):
            with contextlib.suppress(psutil.Error, IndexError):
                memory += process.memory_info().rss
                if process.status() == psutil.STATUS_RUNNING:
                    phases.append(_phase(process.cmdline()))
    return memory, phases


def _phase(command: list[str]) -> str:
    program = Path(command[0]).name.rpartition("-")[2].partition(".")[0]
    if program.startswith("cc1") and "-E" in command:
        return "preprocessing"
    return _PHASES.get(program.replace("python3", "python"), "other")
