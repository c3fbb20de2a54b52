"""Run ninja: everything goes to the log, and a little progress to the user."""

import os
import queue
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.compiler.model import Plan
from hatch_cuda.compiler.ninja_program import find_ninja

_STATUS = re.compile(r"\[(\d+)/(\d+)\] ")
_QUIET_SECONDS = 20


def run_ninja(plan: Plan, folder: Path, jobs: int, verbose: bool, lock: int | None) -> bool:
    """Build in `folder`, add the output to its build.log, and tell whether all went well."""
    command = [str(find_ninja()), "-v", f"-j{jobs}"]
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()
    with (
        (folder / "build.log").open("a", encoding="utf-8") as log,
        subprocess.Popen(
            command,
            cwd=folder,
            env={**plan.toolchain.environ, "NINJA_STATUS": "[%f/%t] "},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            # If we are killed, the folder stays locked until the compilers have left it.
            pass_fds=[] if lock is None else [lock],
        ) as process,
    ):

        def read() -> None:
            assert process.stdout
            for line in process.stdout:
                lines.put(line)
            lines.put("")

        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        progress = _Progress()
        try:
            while (line := _next_line(lines)) != "":
                if line:
                    log.write(line)
                    log.flush()
                    if verbose:
                        sys.stderr.write(line)
                progress.update(line or "")
        except BaseException:
            process.terminate()  # ninja passes it on to every compiler
            reader.join()
            raise
    return process.returncode == os.EX_OK


def _next_line(lines: queue.SimpleQueue[str]) -> str | None:
    try:
        return lines.get(timeout=1)
    except queue.Empty:
        return None


class _Progress:
    """A line now and then, which reads as well in a front end's log as in a terminal."""

    def __init__(self) -> None:
        self.start = time.monotonic()
        self.next = float(_QUIET_SECONDS)
        self.steps = ""

    def update(self, line: str) -> None:
        if match := _STATUS.match(line):
            self.steps = f"{match[1]} of {match[2]} steps done, "
        if (elapsed := time.monotonic() - self.start) >= self.next:
            console.say(f"compiling: {self.steps}{elapsed:.0f} s")
            self.next = elapsed + min(max(_QUIET_SECONDS, elapsed / 2), 120)
