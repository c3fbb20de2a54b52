"""Answer what build code asks about the GPU on a machine that has none.

Only build code is answered. The rest of the program, and torch itself, still see no GPU.
"""

import contextlib
import functools
import importlib
import linecache
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType, SimpleNamespace
from typing import Any

from hatch_cuda.adopt.serve import session

_NAME = "No GPU"
# With no list, a capability that every supported CUDA knows and nearly all kernels accept.
_DEFAULT = (8, 0)


def serve_setup_script(cuda: Any) -> None:
    """Let a setup.py find a GPU: many leave the kernels out, or give up, without one."""
    frame: FrameType | None = sys._getframe()
    while frame and not _is_setup_script(frame):
        frame = frame.f_back
    if frame and _absent():
        _answer(cuda, "is_available", lambda: True, _is_setup_script)
        _answer(cuda, "device_count", lambda: 1, _is_setup_script)
        serve_build_code(cuda)


@functools.cache
def serve_build_code(cuda: Any) -> None:
    """Give a name and a capability to code that picks its folder or its flags by them."""
    if _absent():
        _answer(cuda, "get_device_name", lambda: _NAME, _builds)
        _answer(cuda, "get_device_capability", _capability, _builds)
        _answer(cuda, "get_device_properties", _properties, _builds)
        _answer(cuda, "current_device", lambda: 0, _builds)


def _absent() -> bool:
    from hatch_cuda.runtime import _gpus

    cuda = importlib.import_module("torch.version").cuda
    return bool(cuda) and not _gpus.find_gpus().capabilities


def _answer(
    cuda: Any, name: str, answer: Callable[[], object], asked_by: Callable[[FrameType], bool]
) -> None:
    original = getattr(cuda, name)

    @functools.wraps(original)
    def function(*args: Any, **kwargs: Any) -> Any:
        return answer() if asked_by(sys._getframe(1)) else original(*args, **kwargs)

    setattr(cuda, name, function)


def _is_setup_script(frame: FrameType) -> bool:
    return Path(frame.f_globals.get("__file__") or "").name == "setup.py"


def _builds(frame: FrameType) -> bool:
    if frame.f_globals.get("__name__", "").partition(".")[0] == "torch":
        return False
    lines = linecache.getlines(frame.f_code.co_filename)
    names = (*frame.f_code.co_names, *lines)
    return _is_setup_script(frame) or any("cpp_extension" in text for text in names)


def _capability() -> tuple[int, int]:
    from hatch_cuda.target.archs import parse_archs

    with contextlib.suppress(ValueError):  # the build reports a list that cannot be read
        major, minor = min(parse_archs(os.environ.get(session.ARCHS, "")).archs).capability
        return major, minor
    return _DEFAULT


def _properties() -> SimpleNamespace:
    major, minor = _capability()
    return SimpleNamespace(name=_NAME, major=major, minor=minor)
