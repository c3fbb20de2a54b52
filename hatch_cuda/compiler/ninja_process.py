"""Run ninja once, write its output to the log, and show the user its progress."""

import queue
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hatch_cuda import console
from hatch_cuda.compiler.ninja_program import find_ninja
from hatch_cuda.platforms.processes import inheritable

_STATUS = re.compile(r"\[(\d+)/(\d+)\] ")
_FAILED = re.compile(r"FAILED: (?:\[code=\d+\] )?(\S+)")
# Matches the text of a failed step if the compiler was killed or ran out of memory.
_KILLED = re.compile(
    r"\AFAILED: \[code=137\]"  # the exit status after SIGKILL
    r"|\A.*\n.*\n(?:ninja: .*\n)?\Z"  # only ninja's own lines: the compiler printed nothing
    r"|^(?:Killed|\S+ (?:fatal )?error *: .*(?:Killed signal|signal 9\b))"
    r"|^(?:\S+ )?(?:out of memory|virtual memory exhausted)",
    re.MULTILINE,
)
# The seconds between two progress lines. The pause grows with the length of the build.
_SHORTEST_PAUSE = 20
_LONGEST_PAUSE = 120


class Failure(NamedTuple):
    """A failed step of the build."""

    output: str
    """The file that the step should have made. Empty if ninja itself failed."""
    text: str
    """What ninja and the compiler printed for the step."""

    @property
    def killed(self) -> bool:
        return bool(_KILLED.search(self.text))


class Log:
    """The logs of one build: build.log, and retries.log for the failures that were retried."""

    def __init__(self, folder: Path, verbose: bool, modules: Sequence[str]) -> None:
        self.folder, self.verbose = folder, verbose
        self.subject = modules[0] if len(modules) == 1 else f"{len(modules)} modules"
        (folder / "build.log").write_bytes(b"")
        self.start = time.monotonic()
        self.next_progress = float(_SHORTEST_PAUSE)
        self.steps = ""

    def write(self, text: str) -> None:
        with (self.folder / "build.log").open("a", encoding="utf-8") as file:
            file.write(text)
        if self.verbose:
            sys.stderr.write(text)

    def report(self, failures: Iterable[Failure]) -> None:
        """Write the failures that end the build to build.log."""
        self.write("".join(failure.text for failure in failures))

    def set_aside(self, failures: Sequence[Failure]) -> None:
        """Write the failures that will be retried to retries.log."""
        if failures:
            text = "".join(failure.text for failure in failures)
            (self.folder / "retries.log").write_text(text, encoding="utf-8")

    def show_progress(self, line: str) -> None:
        """Print the progress if it is due. Whole lines, unlike a bar, also suit pip's log."""
        if match := _STATUS.match(line):
            self.steps = f"{match[1]} of {match[2]} steps done, "
        elapsed = time.monotonic() - self.start
        if elapsed >= self.next_progress:
            console.say(f"still compiling {self.subject}: {self.steps}{elapsed:.0f} s")
            self.next_progress = elapsed + min(max(_SHORTEST_PAUSE, elapsed / 2), _LONGEST_PAUSE)


def run_ninja(
    arguments: Sequence[str], environ: Mapping[str, str], log: Log, lock: int | None
) -> list[Failure]:
    """Run ninja in the log's directory, and return the failed steps for the caller to log.

    `lock` is the file descriptor of the build directory's lock.
    """
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def read() -> None:
        assert process.stdout
        for line in process.stdout:
            lines.put(line)
        lines.put("")

    with subprocess.Popen(
        [str(find_ninja()), "-v", *arguments],
        cwd=log.folder,
        env={**environ, "NINJA_STATUS": "[%f/%t] "},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        # If this process is killed, the directory stays locked until the compilers have exited.
        pass_fds=inheritable([lock]),
    ) as process:
        reader = threading.Thread(target=read, daemon=True)
        try:
            reader.start()  # on a busy machine, a compiler may be running before this returns
            failures = _log_output(lines, log)
        except BaseException:
            process.terminate()  # ninja passes the signal on to every compiler
            if reader.is_alive():
                reader.join()
            raise
    if process.returncode < 0:
        failures.append(Failure("", f"ninja was ended by signal {-process.returncode}\n"))
    elif process.returncode and not failures:
        failures.append(Failure("", ""))
    return failures


def _log_output(lines: queue.SimpleQueue[str], log: Log) -> list[Failure]:
    """Log ninja's lines until the empty one that ends them, but hold back those of failed steps."""
    failed: dict[str, list[str]] = {}
    current_failure: list[str] | None = None
    while True:
        try:
            line = lines.get(timeout=1)
        except queue.Empty:
            log.show_progress("")
            continue
        if not line:
            return [Failure(output, "".join(text)) for output, text in failed.items()]
        log.show_progress(line)
        if match := _FAILED.match(line):
            current_failure = failed.setdefault(match[1], [])
        elif _STATUS.match(line):
            current_failure = None
        if current_failure is None:
            log.write(line)
        else:
            current_failure.append(line)
