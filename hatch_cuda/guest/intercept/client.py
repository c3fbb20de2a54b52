"""Get a call's binary: from the cache, else from a worker process of the tool."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ..probes import python_probe
from ..runtime import _gpus, _protocol
from ..runtime._errors import Error
from ..shared import console
from ..shared.cache_folder import is_writable, lock_file, spare_cache
from . import session, store
from .call import Call


def obtain(call: Call, torch: Any) -> tuple[Path, store.CachedBinary]:
    """Return the path of a call's binary, and its record."""
    gpus = _gpus.find_gpus()
    folder, built = _look_up(call, torch, gpus)
    if built:
        console.debug(f"reusing {folder / built.file}")
    else:
        console.debug(f"no build in {folder} fits, so {call.name} is built")
        built = _build(call, torch, folder, gpus)
    reasons = built.unfit(gpus)
    if reasons:
        console.warn(
            f"{call.name} will not run on this machine's GPU: {reasons[0]}. "
            "Unset TORCH_CUDA_ARCH_LIST to build for it."
        )
    return folder / built.file, built


def build_ahead(calls: list[Call], torch: Any) -> None:
    """Let the tool build calls side by side, so that `obtain` may find them in the cache."""
    gpus = _gpus.find_gpus()
    requests = []
    for call in calls:
        folder, built = _look_up(call, torch, gpus)
        if not built:
            requests.append(_request(call, torch, folder, gpus))
    if len(requests) > 1:
        command = session.tool_command("side_by_side")
        message = {"requests": requests, "parent": os.getpid()}
        _protocol.ask_showing_output(command, message, env=session.own_environment())


def _look_up(call: Call, torch: Any, gpus: _gpus.Gpus) -> tuple[Path, store.CachedBinary | None]:
    """Return the directory in which the call's binary is or will be kept, and its record if any."""
    folder = store.folder_of(call, torch)
    built = store.find(folder, call, gpus)
    if not built and not _may_write(folder):
        folder = _spare_modules(torch) / folder.name
        console.debug(f"the cache is read-only, so {call.name} is kept in {folder}")
        built = store.find(folder, call, gpus)
    return folder, built


def _may_write(folder: Path) -> bool:
    """In a cache that several users share, the directory or its lock may be another user's."""
    lock = lock_file(folder)
    if os.access(lock, os.F_OK):
        return os.access(lock, os.W_OK) and is_writable(folder)
    return is_writable(folder.parent) and is_writable(folder)


def _spare_modules(torch: Any) -> Path:
    """Return where modules are kept if the cache is read-only: where torch would keep them."""
    default = torch.utils.cpp_extension.get_default_build_root()
    return spare_cache([os.environ.get("TORCH_EXTENSIONS_DIR"), default]) / "modules"


def _request(call: Call, torch: Any, folder: Path, gpus: _gpus.Gpus) -> _protocol.Message:
    return {
        "call": call._asdict(),
        "folder": str(folder),
        "gpus": gpus,
        "python": {**python_probe.describe(), "torch": os.fsencode(torch.__file__).hex()},
        "parent": os.getpid(),
    }


def _build(call: Call, torch: Any, folder: Path, gpus: _gpus.Gpus) -> store.CachedBinary:
    command, request = session.tool_command("worker"), _request(call, torch, folder, gpus)
    reply = _protocol.ask_showing_output(command, request, env=session.own_environment())
    if "built" in reply.answer:
        return store.CachedBinary(**reply.answer["built"])
    if "error" in reply.answer:
        raise Error(*reply.answer["error"])
    if reply.status < 0:
        cause = f"the build was ended by signal {-reply.status}."
        next_step = "run it again; if memory ran out, with MAX_JOBS=1."
    else:
        cause, next_step = "the build ended as shown above.", "fix that, and run it again."
    raise Error(f"cannot build {call.name}", cause, next_step, code="build-crashed")
