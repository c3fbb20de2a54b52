"""Track which units of one build use lean headers. The build loop sees no other part of `lean/`."""

import dataclasses
from collections.abc import Collection, Iterable
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.binary.symbols import is_torch_symbol
from hatch_cuda.cache.work import work_folder
from hatch_cuda.compiler.lean.sources import system_folders
from hatch_cuda.compiler.lean.survey import Findings, Survey
from hatch_cuda.compiler.lean.verify import Ninja, verify
from hatch_cuda.compiler.model import Library, Plan, Unit
from hatch_cuda.files import write_if_changed
from hatch_cuda.guest.runtime._compiler_variables import NVCC_FLAGS
from hatch_cuda.settings import Settings
from hatch_cuda.target.support import TORCH_WITHOUT_LEAN_HEADERS

# This file has the `Findings.key` of each unit that compiles only with the full headers, so that
# later builds do not try lean headers for it again.
_NOT_LEAN = "full-headers.txt"


class LeanHeaders:
    """Chooses lean or full headers for each unit, and remembers where lean ones have failed.

    `unit.output in self` tells whether a unit now uses lean headers.
    """

    def __init__(self, folder: Path, plan: Plan, settings: Settings) -> None:
        toolchain, is_on = plan.toolchain, settings.lean_headers
        if is_on and plan.torch.release in TORCH_WITHOUT_LEAN_HEADERS:
            console.debug(f"every source gets the full headers: {plan.torch} has no lean ones")
            is_on = False
        caches = [settings.cache / "headers", work_folder(settings.cache) / "headers"]
        nvcc_variables = " ".join(toolchain.environ.get(name, "") for name in NVCC_FLAGS).split()
        self._survey = Survey(
            folder,
            caches if is_on else (),
            system_folders(toolchain),
            nvcc_variables,
        )
        self._has_links = plan.has_links
        self._record = folder / _NOT_LEAN
        self._not_lean: set[str] = set()
        if self._record.exists():
            self._not_lean.update(self._record.read_text(encoding="latin-1").split())
        self._findings: dict[str, Findings] = {}
        self._lean: dict[str, Unit] = {}
        self._given_up: set[str] = set()

    def __contains__(self, output: str) -> bool:
        return output in self._lean

    def __len__(self) -> int:
        return len(self._lean)

    def examine(self, unit: Unit) -> None:
        """Choose lean or full headers for a unit that is new, or whose spec has changed."""
        # The survey reads through links. A plan without any has only declared operators.
        found = self._survey.examine(unit) if self._has_links else Findings(size=0, heavy=False)
        self._findings[unit.output] = found
        self._given_up.discard(unit.output)
        self._lean.pop(unit.output, None)
        if found.key in self._not_lean:
            console.debug(f"{unit.source} gets torch's full headers: lean ones failed earlier")
        elif found.lean:
            console.debug(f"{unit.source} gets lean headers")
            self._lean[unit.output] = found.lean

    def applied(self, plan: Plan) -> Plan:
        """Return the plan with lean headers in the units that use them."""
        libraries = []
        for library in plan.libraries:
            units = tuple(self._lean.get(unit.output, unit) for unit in library.units)
            libraries.append(dataclasses.replace(library, units=units))
        return dataclasses.replace(plan, libraries=tuple(libraries))

    def is_heavy(self, unit: Unit) -> bool:
        """Tell whether a unit is compiled with all of torch's headers."""
        return self._findings[unit.output].heavy and unit.output not in self._lean

    def code_size(self, unit: Unit) -> int:
        return self._findings[unit.output].size

    def suspects(self, library: Library, unresolved: Iterable[str]) -> list[str]:
        """Return a library's lean units if one of its unresolved symbols is torch's.

        The symbol may be an inline function whose definition the lean headers left out.
        """
        if not any(map(is_torch_symbol, unresolved)):
            return []
        return [unit.output for unit in library.units if unit.output in self._lean]

    def give_up(self, outputs: Collection[str]) -> None:
        """Compile these units with the full headers from now on."""
        self._given_up.update(outputs)
        for output in outputs:
            self._lean.pop(output, None)

    def note_compiled(self, outputs: Collection[str]) -> None:
        """Remember the units among these that failed with lean headers, and have compiled since.

        Only a successful compile with the full headers shows that the lean ones were the cause.
        """
        keys = {self._findings[output].key for output in self._given_up.intersection(outputs)}
        if keys:
            self._not_lean |= keys
            write_if_changed(self._record, "\n".join(sorted(self._not_lean)))

    def verify(self, plan: Plan, ninja: Ninja) -> None:
        """Raise an error if a lean unit compiles to other code than with the full headers."""
        verify(plan, self._lean, self._survey.folder, ninja)
