"""The program that builds one call and puts the binary into the cache.

It reads a request from stdin, and ends its output with the answer, on a line that starts with NUL.
"""

import ctypes
import dataclasses
import hashlib
import json
import os
import platform
import re
import shutil
import signal
import sys
import uuid
from pathlib import Path
from typing import Any

from hatch_cuda import console, pipeline
from hatch_cuda.adopt.serve import session, store
from hatch_cuda.adopt.serve.call import Call
from hatch_cuda.compiler.compat.scan import read_code
from hatch_cuda.compiler.flags import read_flags
from hatch_cuda.compiler.model import Plan
from hatch_cuda.compiler.places import ServedModule
from hatch_cuda.config.includes import reachable
from hatch_cuda.config.model import Config, Project
from hatch_cuda.errors import Error
from hatch_cuda.files import digest, file_digest
from hatch_cuda.package.stage import Binary
from hatch_cuda.runtime import _gpus
from hatch_cuda.settings import read_settings
from hatch_cuda.target.archs import Arch, ArchList, Capability, describe_archs, parse_archs
from hatch_cuda.target.discover import Target, check_platform, target_of
from hatch_cuda.target.python import _python

_PR_SET_PDEATHSIG = 1


def main() -> None:
    request = json.load(sys.stdin)
    # When the program ends, so do the compilers.
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != request["parent"]:
        return
    fields = request["call"]
    call = Call(**{**fields, "keys": {key: tuple(words) for key, words in fields["keys"].items()}})
    answer: dict[str, Any]
    with console.exit_on_error():
        try:
            target = target_of(_python(request["python"]), "the running program")
            assert target
            built = build(call, target, Path(request["folder"]), request["alone"])
            answer = {"built": built._asdict()}
        except Error as error:
            answer = {"error": error.args}
    print(f"\0{json.dumps(answer)}")


def build(call: Call, target: Target, folder: Path, alone: bool) -> store.Built:
    """`alone` says that locks keep this machine's other processes out of a build folder."""
    settings = read_settings()
    check_platform(settings)
    before = _looked_for(call)
    project = _project(call, alone)
    listed = os.environ.get(session.ARCHS, "")
    archs = _choose_archs(project, call.name, listed) if _has_cuda(call) else None
    settings = dataclasses.replace(settings, archs=archs)
    plan = pipeline.plan_build(project, target, settings, native=True)
    plan = _as_executable(plan, target) if call.executable else plan
    (binary,) = pipeline.run_plan(plan, project, target, settings)
    if not alone:
        workspace = pipeline.build_folder(plan, project, target, settings)
        shutil.rmtree(workspace, ignore_errors=True)
    sha256 = hashlib.sha256(binary.content).hexdigest()
    built = store.Built(
        file=f"{sha256[:16]}/{call.name.rpartition('.')[2]}{'' if call.executable else '.so'}",
        sha256=sha256,
        archs=[str(arch) for arch in binary.library.archs],
        asked=listed or ("native" if _gpus.find_gpus().capabilities else ""),
        nvcc=binary.toolchain.nvcc_version,
        needed=[_library(name, binary, settings.cache) for name in binary.elf.needed],
        namespaces=_namespaces(call),
    )
    store.publish_binary(folder, built.file, binary.content)
    read = {_real(name, binary): content for name, content in binary.inputs.items()}
    inputs: dict[Path, str | None] = dict.fromkeys(binary.library.absent)
    inputs |= {path: content for path, content in read.items() if path} | before
    # A file that was saved during the build may not be what was compiled.
    if all(file_digest(path) == content for path, content in inputs.items()):
        store.publish_record(folder, call, built, inputs)
    return built


def _looked_for(call: Call) -> dict[Path, str | None]:
    """Return the user's files that a build may read, whichever way their `#if`s go."""
    folders = [Path(call.root, name) for name in call.keys["include_dirs"]]
    files = reachable(call.sources, [*folders, *call.folders("-I"), *call.folders("-isystem")])
    names = [word[2:] for word in call.keys["link_flags"] if word.startswith("-l")]
    names += call.keys.get("libraries", ())
    archives = (folder / f"lib{name}.a" for folder in call.folders("-L") for name in names)
    return {path: file_digest(path) for path in (*files, *archives)}


def _has_cuda(call: Call) -> bool:
    return any(source.suffix == ".cu" for source in call.sources)


def _project(call: Call, alone: bool) -> Project:
    root = Path(call.root)
    keys: dict[str, Any] = dict(call.keys)
    if lock := store.find_lock(root):
        keys, root = call.absolute(), lock.parent
    # Locks on a shared disk may hold only within one machine, or not at all.
    owner = digest(platform.node() if alone else uuid.uuid4())[:8]
    module = ServedModule(**keys, imported=call.kind in ("module", "extension"))
    return Project(f"run-{call.name}-{owner}", root, Config({call.name: module}))


def _choose_archs(project: Project, name: str, listed: str) -> str | None:
    """Put the user's list, else the GPUs present, before what the program has hard-coded."""
    hard_coded = read_flags(name, project.config.modules[name], project.root).archs
    if not hard_coded and (late := os.environ.get("TORCH_CUDA_ARCH_LIST", "").strip()) != listed:
        hard_coded = _read(late)
    gpus = [Arch(Capability(*gpu)) for gpu in _gpus.find_gpus().capabilities]
    wanted = _read(listed) if listed else ArchList(native=True)
    if not (wanted and hard_coded and hard_coded.archs):
        return listed or "native"
    # Some projects build a module for each architecture, like `kernels_90`, and choose at import.
    (first, *others) = {arch.number for arch in hard_coded.archs}
    its_own = not others and first in re.findall(r"\d+[af]?", name)
    if its_own or not (archs := [*wanted.archs, *(gpus if wanted.native else ())]):
        return describe_archs(hard_coded.archs)
    # Sources that ask for sm_90a use instructions that sm_90 lacks.
    special = {arch.capability: arch.suffix for arch in hard_coded.archs if arch.suffix}
    chosen = [
        dataclasses.replace(arch, suffix=arch.suffix or special.get(arch.capability, ""))
        for arch in archs
    ]
    if dropped := {a.capability for a in hard_coded.archs} - {a.capability for a in chosen}:
        console.say(f"dropped the hard-coded {', '.join(map(str, sorted(dropped)))} of {name}")
    return describe_archs(chosen) if chosen != archs else listed or "native"


def _read(archs: str) -> ArchList | None:
    try:
        return parse_archs(archs)
    except ValueError:
        return None


def _as_executable(plan: Plan, target: Target) -> Plan:
    (library,) = plan.libraries
    folders = (target.torch.root / "lib", *target.torch.root.parent.glob("nvidia/*/lib"))
    flags = (
        *(flag for flag in library.link_flags if flag not in ("-shared", "-ltorch_python")),
        "-Wl,--allow-shlib-undefined",
        *(word for folder in folders for word in ("-Xlinker", f"-rpath={folder}")),
    )
    return dataclasses.replace(plan, libraries=(dataclasses.replace(library, link_flags=flags),))


def _real(name: str, binary: Binary) -> Path | None:
    """Return the user's file that has this name in the build folder, if it is the user's."""
    name = name.removeprefix("./")
    link = next((link for link in binary.links if f"{name}/".startswith(f"{link}/")), None)
    if link:
        return binary.links[link] / name.removeprefix(link).lstrip("/")
    # The system's toolchain reads headers all over a machine that may be only the login node.
    return Path(name) if name.startswith("/") and binary.toolchain.packages else None


def _library(name: str, binary: Binary, cache: Path) -> str:
    """Name a library from the project's lock by its path, since nothing else would find it."""
    prefix = binary.links.get("tc")
    common = name.startswith(("libstdc++", "libgcc", "libgomp", "libcu", "libnv"))
    if prefix and not common and (file := prefix / "lib" / name).is_file():
        return os.path.relpath(file, cache)
    return name


def _namespaces(call: Call) -> list[str]:
    pattern = r"(?m)^[ \t]*(?:STABLE_)?TORCH_LIBRARY\s*\(\s*(\w+)"
    names = {
        name for unit in read_code(call.sources, ()) for name in re.findall(pattern, unit.text)
    }
    own = call.name.rpartition(".")[2]
    return sorted(own if name == "TORCH_EXTENSION_NAME" else name for name in names)
