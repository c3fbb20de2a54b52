"""Run ninja until a plan is built, or has failed in a way that a retry cannot fix.

A unit is compiled again in four cases:

- it lacks a header that NVIDIA's wheels, a lock or the machine has: it gets that (`outside/`);
- it uses a name that torch or CUDA removed: it gets the name back (`compat/`);
- it fails with lean headers (`lean/`): it gets torch's full headers;
- its compiler was killed: it is compiled with no other job running.

Only the final failure is written to build.log and shown to the user.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hatch_cuda import console
from hatch_cuda.binary.formats import read_binary
from hatch_cuda.binary.model import BinaryInfo
from hatch_cuda.compiler import inputs, jobs
from hatch_cuda.compiler.compat.fixes import Fixes
from hatch_cuda.compiler.diagnostics import is_nearly_full
from hatch_cuda.compiler.lean.headers import LeanHeaders
from hatch_cuda.compiler.model import Plan, Unit
from hatch_cuda.compiler.ninja_environment import ninja_environment
from hatch_cuda.compiler.ninja_file import render_ninja
from hatch_cuda.compiler.ninja_process import Failure, Log, run_ninja
from hatch_cuda.compiler.windows.ninja_file import render_for_windows
from hatch_cuda.files import write_if_changed
from hatch_cuda.platforms.resources import read_limits
from hatch_cuda.settings import Settings

_TOLERATED_FAILURES = 4


class Compiled(NamedTuple):
    inputs: dict[str, inputs.Inputs]
    """The user's files that went into each object and library, by the output's name."""
    binaries: dict[str, BinaryInfo]
    """What each library contains, by the output's name."""
    bundled: dict[str, tuple[Path, ...]]
    """The locked libraries that must be shipped beside each library, by the output's name."""
    note: str
    """A message about the fixes for old code that were applied. Empty if there were none."""


@dataclass
class _Retries:
    """The outputs to build again, grouped by what will be different for them."""

    fixed: list[str] = field(default_factory=list)
    full_headers: list[str] = field(default_factory=list)
    alone: list[str] = field(default_factory=list)


def build_plan(plan: Plan, folder: Path, settings: Settings, lock: int | None) -> Compiled | None:
    """Build in a prepared directory. Return None on failure, whose cause is in build.log."""
    return _Build(plan, folder, settings, lock).run()


class _Build:
    def __init__(self, plan: Plan, folder: Path, settings: Settings, lock: int | None) -> None:
        self.folder, self.settings, self.lock = folder, settings, lock
        self.log = Log(folder, settings.verbose, [library.module for library in plan.libraries])
        self.limits = read_limits()
        self.most_jobs = settings.max_jobs
        self.fixes = Fixes(plan, folder, settings)
        self.lean = LeanHeaders(folder, plan, settings)
        self.plan = self.fixes.applied()
        for unit in self.plan.units:
            self.lean.examine(unit)

    def run(self) -> Compiled | None:
        alone: list[str] = []
        while True:
            found, failures = self.attempt(alone)
            retries, final = self.sort_failures(failures, ran_alone=bool(alone))
            if final:
                self.log.report(final)
                return None
            self.log.set_aside(failures)
            if not (failures or alone):  # everything was built
                outputs = [library.output for library in self.plan.libraries]
                binaries = {output: read_binary(self.folder / output) for output in outputs}
                retries = self.retries_after_link(binaries)
                if retries == _Retries():
                    if self.settings.verify_headers:
                        self.lean.verify(self.plan, self.compile_listings)
                    bundled = {name: self.fixes.bundled(info) for name, info in binaries.items()}
                    return Compiled(found, binaries, bundled, self.fixes.note())
            self.prepare(retries)
            alone = retries.alone

    def attempt(self, alone: Sequence[str]) -> tuple[dict[str, inputs.Inputs], list[Failure]]:
        """Run ninja once: for everything, or for the outputs in `alone`, one at a time."""
        plan = self.lean.applied(self.plan)
        if plan.toolchain.platform.is_windows:
            files = render_for_windows(plan, self.cost)
        else:
            files = {"build.ninja": render_ninja(plan, self.cost)}
        for name, text in files.items():
            write_if_changed(self.folder / name, text)
        count = 1 if alone else self.count_jobs()
        free = self.limits.memory / 2**30
        console.debug(f"{count} jobs, with {self.limits.cores} cores and {free:.1f} GiB free")
        # With lean headers ninja goes on after a failure, which a retry may fix. It still stops
        # after a few, since a mistake in a shared header makes every unit fail.
        keep_going = max(count, _TOLERATED_FAILURES) if self.lean else 1
        with inputs.tracking(plan, self.folder) as found:
            failures = self.ninja([f"-j{count}", f"-k{keep_going}", *alone], count)
        self.fixes.remember(found)
        if not alone:
            self.lean.note_compiled(found.keys() - {failure.output for failure in failures})
        return found, failures

    def sort_failures(
        self, failures: Sequence[Failure], ran_alone: bool
    ) -> tuple[_Retries, list[Failure]]:
        """Return what to try again, and the failures that end the build."""
        retries, final = _Retries(), []
        for failure in failures:
            if failure.killed:
                if failure.output and not ran_alone:
                    retries.alone.append(failure.output)
                else:
                    final.append(failure)
            elif self.finds_new_fixes(failure):
                retries.fixed.append(failure.output)
            elif failure.output in self.lean:
                retries.full_headers.append(failure.output)
            else:
                final.append(failure)
        return retries, final

    def finds_new_fixes(self, failure: Failure) -> bool:
        """Record the fixes for old code that a failed step needs, and tell whether any is new."""
        for library in self.fixes.plan.libraries:
            if failure.output == library.output:
                return self.fixes.after_link_error(library, failure.text)
            for unit in library.units:
                if failure.output == unit.output:
                    lean = unit.output in self.lean
                    return self.fixes.after_compile_error(library, unit, failure.text, lean)
        return False

    def retries_after_link(self, binaries: dict[str, BinaryInfo]) -> _Retries:
        """Return the retries for libraries that linked, but would not load.

        Fixes for old code are tried first. Full headers are tried once no new fix is left.
        """
        fixed, full_headers = [], []
        for library in self.fixes.plan.libraries:
            info = binaries[library.output]
            if self.fixes.after_link(library, info):
                fixed.append(library.output)
            full_headers += self.lean.suspects(library, info.unresolved)
        return _Retries(fixed=fixed) if fixed else _Retries(full_headers=full_headers)

    def prepare(self, retries: _Retries) -> None:
        """Change the plan, the number of jobs and the choice of headers for the next attempt."""
        if retries.fixed:
            before = set(self.plan.units)
            self.plan = self.fixes.applied()
            for unit in self.plan.units:
                if unit not in before:  # a newly fixed unit gets another chance with lean headers
                    self.lean.examine(unit)
        if retries.alone:
            self.most_jobs = max(1, min(self.count_jobs(), len(self.plan.units)) // 2)
            lacking = "disk space" if is_nearly_full(self.folder) else "memory"
            console.say(
                f"the compiler was killed on {self.names(retries.alone)}, most likely for lack of "
                f"{lacking}; trying again with nothing beside it"
            )
        if retries.full_headers:
            names = self.names(retries.full_headers)
            console.say(f"trying {names} again with torch's full headers")
            self.lean.give_up(retries.full_headers)

    def compile_listings(self, arguments: Sequence[str]) -> list[Failure]:
        """Run ninja to verify lean headers, which compiles each lean unit twice."""
        count = self.most_jobs or jobs.count_jobs(self.limits, [jobs.HEAVY] * 2 * len(self.lean))
        return self.ninja([f"-j{count}", *arguments], 1)

    def ninja(self, arguments: Sequence[str], job_count: int) -> list[Failure]:
        environ = ninja_environment(self.plan, self.settings, job_count)
        return run_ninja(arguments, environ, self.log, self.lock)

    def cost(self, unit: Unit) -> tuple[bool, bool, int]:
        """Return a sort key that is highest for the unit that should take longest to compile."""
        return self.lean.is_heavy(unit), unit.language == "cuda", self.lean.code_size(unit)

    def count_jobs(self) -> int:
        needs = [jobs.HEAVY if self.lean.is_heavy(unit) else jobs.LIGHT for unit in self.plan.units]
        return self.most_jobs or jobs.count_jobs(self.limits, needs)

    def names(self, outputs: Collection[str]) -> str:
        """Return the file names of the outputs' sources, for a message."""
        sources = {unit.output: unit.source for unit in self.plan.units}
        return ", ".join(Path(sources.get(output, output)).name for output in outputs)
