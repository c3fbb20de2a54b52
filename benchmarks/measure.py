"""What a command costs, with all the processes that it starts."""

import contextlib
import os
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

# A command prints this, and its CPU seconds so far, to say that only what follows counts.
START = "measure from here:"


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: int
    """The most bytes that its processes held together, sampled five times a second."""
    largest: int
    """The peak of the largest one."""


def measure(command: Sequence[str | Path], folder: Path, environ: Mapping[str, str]) -> Cost:
    ended = threading.Event()
    samples = [0]
    started, spent = time.monotonic(), 0.0
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            command, cwd=folder, env=environ, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):

        def sample() -> None:
            while not ended.wait(0.2):
                samples.append(_resident(process.pid))

        threading.Thread(target=sample, daemon=True).start()
        for line in process.stdout or ():
            if line.startswith(START):
                started, spent = time.monotonic(), float(line.removeprefix(START))
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - started
        ended.set()
        if status:
            log.seek(0)
            raise SystemExit(f"{log.read()[-4000:]}\nthe command failed in {folder}")
    largest = usage.ru_maxrss * 1024
    return Cost(wall, usage.ru_utime + usage.ru_stime - spent, max(*samples, largest), largest)


def _resident(root: int) -> int:
    children, pages = defaultdict(list), {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            fields = file.read_bytes().rpartition(b")")[2].split()
            pages[int(file.parent.name)] = int(fields[21])
            children[int(fields[1])].append(int(file.parent.name))
    family = [root]
    for member in family:
        family += children[member]
    return sum(pages.get(member, 0) for member in family) * os.sysconf("SC_PAGE_SIZE")
