"""Compare a cached build of a call's sources with what building them here would give."""

from __future__ import annotations

import os
from typing import NamedTuple

from ..runtime._compiler_variables import SEARCHED_LAST
from ..runtime._errors import Error
from ..runtime._fit import covers
from ..runtime._gpus import Gpus
from ..shared.arch_choice import Compiler, Wanted, choose_archs, name_call_archs
from ..shared.archs import Arch, ArchList, Capability, parse_archs, parse_capability
from . import session
from .call import Call, CallKind


class Circumstances(NamedTuple):
    """Facts about a build that the program cannot work out without a toolchain."""

    archs_in_flags: str | None
    compilable: list[str]
    """The capabilities that its nvcc could compile for."""
    torch_archs: list[str]
    toolchain: str | None
    """The directory of its toolchain in the cache, if the toolchain was pinned."""
    places: list[str] | None
    """The directories of its files, if the binary contains their paths."""
    order: list[str] | None
    """The sources in the order in which they were linked, if that can matter."""
    search_paths: list[str] | None = None
    """What `search_paths` returned, if the build looked for a file on this machine."""


def search_paths() -> list[str]:
    """Return the variables that decide which of this machine's files a build finds."""
    return [os.environ.get(name, "") for name in SEARCHED_LAST]


def assigned_archs() -> ArchList | None:
    """Return the list that the program itself has put into TORCH_CUDA_ARCH_LIST."""
    now = os.environ.get("TORCH_CUDA_ARCH_LIST", "").strip()
    try:
        return parse_archs(now) if now != os.environ.get(session.ARCHS, "") else None
    except ValueError:
        return None


def differences(
    archs: list[str], nvcc: str, made: Circumstances, call: Call, gpus: Gpus
) -> list[str] | None:
    """Return a phrase for each way in which the build differs, or None if it cannot be used."""
    found = []
    if archs:
        try:
            needed = _needed_archs(nvcc, made, call, gpus)
        except (Error, ValueError):
            return None  # the build that follows reports the error
        lacking = [arch for arch in needed if str(arch) not in archs]
        if lacking:
            runs = all(covers(archs, arch.capability) and not arch.suffix for arch in lacking)
            if call.kind is CallKind.SETUPTOOLS or not runs:
                return None
            found.append(f"built for {', '.join(archs)}")
    if made.places and made.places != list(map(str, call.anchored()[1])):
        found.append(f"built in {made.places[0]}")
    if made.order and made.order != list(call.keys["sources"]):
        found.append("linked in another order")
    if made.search_paths and made.search_paths != search_paths():
        found.append("built with other search paths")
    return found


def _needed_archs(nvcc: str, made: Circumstances, call: Call, gpus: Gpus) -> list[Arch]:
    """Return the architectures that a cached build must have to count as a build made here."""
    listed = os.environ.get(session.ARCHS, "")
    present = [Capability(*gpu) for gpu in gpus.capabilities]
    wanted = Wanted(parse_archs(listed) if listed else None, present, "this machine")
    in_flags = parse_archs(made.archs_in_flags) if made.archs_in_flags else None
    named = name_call_archs(call.name, in_flags, assigned_archs())
    torch_archs = parse_archs(made.torch_archs).archs if made.torch_archs else ()
    compiler = Compiler(nvcc, list(map(parse_capability, made.compilable)), torch_archs)
    chosen = choose_archs(wanted, {call.name: named}, compiler)[call.name].archs
    if call.kind is CallKind.SETUPTOOLS:  # its package may run on other machines
        return list(chosen)
    if not present:  # no kernel can run here, so only an explicit list matters
        return list(chosen) if wanted.listed and wanted.listed.archs else []
    best = [_best_for(gpu, chosen) for gpu in present]
    if not all(best):  # a list that leaves out a GPU present is meant for another machine
        return list(chosen)
    return [arch for arch in best if arch]


def _best_for(gpu: Capability, archs: tuple[Arch, ...]) -> Arch | None:
    """Return the code that the driver would run on a GPU: machine code before PTX, newest first."""
    fitting = (arch for arch in archs if covers([str(arch)], gpu))
    return max(fitting, key=lambda arch: (not arch.ptx, arch), default=None)
