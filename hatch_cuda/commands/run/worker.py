"""The child process that builds one intercepted call, and puts the binary into the cache.

`guest/intercept/client.py` starts it when the cache has no binary for a call under `run`.
"""

import contextlib
import dataclasses
import hashlib
import os
import platform
import shutil
import signal
import sys
import uuid
from pathlib import Path
from typing import Any

from hatch_cuda import console, pipeline
from hatch_cuda.binary.audit import undefined_symbols
from hatch_cuda.cache.locks import hold, locked
from hatch_cuda.compiler.flags.reader import read_flags
from hatch_cuda.config.model import CalledModule, Config, ModuleKind, Project
from hatch_cuda.cxx.includes import reachable
from hatch_cuda.errors import Error
from hatch_cuda.files import digest, file_digest, first_change
from hatch_cuda.guest.intercept import reuse, session, store
from hatch_cuda.guest.intercept.call import Call, CallKind
from hatch_cuda.guest.runtime import _protocol
from hatch_cuda.guest.runtime._gpus import Gpus
from hatch_cuda.guest.runtime._platform import LIBRARY_SUFFIX
from hatch_cuda.guest.shared.archs import ArchList, describe_archs
from hatch_cuda.guest.shared.cache_folder import lock_file
from hatch_cuda.platforms import processes
from hatch_cuda.platforms.model import host_platform
from hatch_cuda.settings import read_settings
from hatch_cuda.target.discover import Target, check_platform, target_of
from hatch_cuda.target.python import python_from_facts

_KINDS = {
    CallKind.MODULE: ModuleKind.EXTENSION,
    CallKind.SETUPTOOLS: ModuleKind.EXTENSION,
    CallKind.LIBRARY: ModuleKind.LIBRARY,
    CallKind.EXECUTABLE: ModuleKind.EXECUTABLE,
}
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_SIGNAL_EXIT_BASE = 128  # as in a shell, the exit status is this plus the signal's number


def _exit_on_signal(number: int, _: object) -> None:
    """Exit by an exception, which lets the build stop its compilers.

    Later signals must not interrupt that: Linux sends one for each thread of a parent that ends.
    """
    for later in _STOP_SIGNALS:
        signal.signal(later, lambda *_: None)
    sys.exit(_SIGNAL_EXIT_BASE + number)


def main() -> None:
    request = _protocol.receive()
    for number in _STOP_SIGNALS:
        signal.signal(number, _exit_on_signal)
    if not processes.end_with_parent(request["parent"]):
        return
    with console.exit_on_error():
        try:
            _protocol.send({"built": _obtain(request)._asdict()})
        except Error as error:
            _protocol.send({"error": error.args})


def _obtain(request: _protocol.Message) -> store.CachedBinary:
    """Build the call, unless another process has done so while this one waited for the lock."""
    call, folder = _call(request), Path(request["folder"])
    capabilities, driver = request["gpus"]
    gpus = Gpus(tuple(map(tuple, capabilities)), driver and tuple(driver))
    # This directory is the cache, or the temporary directory that replaces a read-only cache.
    hold(folder.parents[1])
    with contextlib.ExitStack() as stack:
        try:
            lock = stack.enter_context(locked(lock_file(folder), f"building {call.name}"))
        except OSError as error:
            raise Error(
                f"cannot build {call.name}",
                "the cache has no build that fits, and cannot be written to:\n"
                f"{error.filename}: {error.strerror}.",
                "set HATCH_CUDA_CACHE to a directory that you may write to.",
                code="read-only-cache",
            ) from None
        if built := store.find(folder, call, gpus):
            console.debug(f"another process has built {call.name} in the meantime")
            return built
        return build(call, _target(request), folder, alone=lock is not None)


def install_toolchain(request: _protocol.Message) -> None:
    """Install the toolchain with which a request would be built."""
    settings, target = read_settings(), _target(request)
    project = _project(_call(request), alone=True)
    pipeline.check_and_find_toolchain(project, target, settings)


def _call(request: _protocol.Message) -> Call:
    fields = request["call"]
    keys = {key: tuple(words) for key, words in fields["keys"].items()}
    return Call(fields["name"], fields["root"], keys, CallKind(fields["kind"]))


def _target(request: _protocol.Message) -> Target:
    target = target_of(python_from_facts(request["python"]), "the running program")
    assert target
    return target


def build(call: Call, target: Target, folder: Path, alone: bool) -> store.CachedBinary:
    """Build the call, and store the binary and its record in `folder`, the call's cache entry.

    `alone` is True if file locks work, and so keep this machine's other processes out of the build
    directory. Otherwise the build gets a private directory, which is removed afterwards.
    """
    settings = dataclasses.replace(read_settings(), archs=os.environ.get(session.ARCHS) or None)
    if not settings.system_toolchain:
        # The flags from these variables are already in the call. Left set, the variables would be
        # reported as ignored.
        for name in call.variables_taken:
            os.environ.pop(name, None)
    check_platform(settings)
    digests_before = _possible_inputs(call)
    project = _project(call, alone)
    plan = pipeline.plan_build(project, target, settings, "this machine")
    (binary,) = pipeline.run_plan(plan, project, target, settings).binaries
    module = project.config.modules[call.name]
    in_flags = read_flags(call.name, module, project.root).archs
    undefined = undefined_symbols(call.name, module, binary.info, target.torch)
    if not alone:
        workspace = pipeline.build_folder(plan, project, target, settings)
        shutil.rmtree(workspace, ignore_errors=True)
    sha256 = hashlib.sha256(binary.content).hexdigest()
    stem = call.name.rpartition(".")[2]
    suffix = "" if call.executable else LIBRARY_SUFFIX
    built = store.CachedBinary(
        file=f"{sha256[:16]}/{stem}{suffix}",
        sha256=sha256,
        archs=[str(arch) for arch in binary.library.archs],
        nvcc=binary.toolchain.nvcc_version,
        needed=list(binary.info.libraries),
        namespaces=[name for name, is_claimed in binary.namespaces.items() if is_claimed],
        undefined=list(undefined.args) if undefined else None,
        bundled=[f"{binary.bundle_folder}/{file.name}" for file in binary.bundled],
    )
    toolchain = binary.toolchain.prefix
    circumstances = reuse.Circumstances(
        archs_in_flags=_described(in_flags),
        compilable=[str(capability) for capability in binary.toolchain.capabilities],
        torch_archs=[str(arch) for arch in target.torch.archs],
        toolchain=os.path.relpath(toolchain, settings.cache) if toolchain else None,
        places=list(map(str, call.anchored()[1])) if binary.library.has_real_paths else None,
        order=list(call.keys["sources"]) if binary.order_matters else None,
        search_paths=reuse.search_paths() if binary.looked_at_machine else None,
    )
    for name, library in zip(built.bundled, binary.bundled, strict=True):
        store.publish_binary((folder / built.file).parent, name, library.read_bytes())
    store.publish_binary(folder, built.file, binary.content)
    inputs = binary.files() | digests_before
    # A file that was saved during the build may differ from what was compiled. The binary then
    # gets no record, so that no later call finds it.
    if first_change({str(path): known for path, known in inputs.items()}):
        console.debug(f"an input of {call.name} changed during the build, which will not be reused")
    else:
        store.publish_record(folder, call, built, circumstances, inputs)
    return built


def _possible_inputs(call: Call) -> dict[Path, str | None]:
    """Return the digests of the user's files that a build may read, whichever way `#if`s go."""
    files = reachable(call.sources, call.include_folders)
    archives = []
    for folder in call.library_folders:
        archives += [folder / host_platform().static_library(name) for name in call.libraries]
    return {path: file_digest(path) for path in (*files, *archives)}


def _described(archs: ArchList | None) -> str | None:
    if not archs:
        return None
    return describe_archs(archs.archs) + (" native" if archs.native else "")


def _project(call: Call, alone: bool) -> Project:
    """Return a project whose only module is the call, so that the pipeline can build it."""
    root = Path(call.root)
    keys: dict[str, Any] = dict(call.keys)
    if lock := store.find_conda_lock(root):
        keys, root = call.absolute(), lock.parent
    # The project's name goes into the name of the build directory. File locks on a shared disk may
    # work only within one machine, or not at all, so each machine or each build gets its own name.
    owner = digest(platform.node() if alone else uuid.uuid4())[:8]
    module = CalledModule(**keys, archs=reuse.assigned_archs(), asked_kind=_KINDS[call.kind])
    return Project(f"run-{call.name}-{owner}", root, Config({call.name: module}))
