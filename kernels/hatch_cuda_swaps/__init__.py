"""Swaps hatch_cuda_kernels into code that it recognises, for `hatch-cuda run --kernels`.

Every Python under that command calls `install` as it starts. So this package stands apart from the
library, whose import would import torch.
"""

import functools
import importlib
import os
import sys
import threading
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

from hatch_cuda_swaps import table
from hatch_cuda_swaps.fingerprints import first_unknown

_CPP_EXTENSION = "torch.utils.cpp_extension"
_LIBRARY = "hatch_cuda_kernels."
_ADAPTERS = f"{_LIBRARY}compat.swaps"
Execute = Callable[[ModuleType], None]


class _Importing(threading.local):
    is_swapped = False
    """Whether this thread is running the code of a module whose extensions will not be needed."""


_importing = _Importing()


def install() -> None:
    """Swap the modules and extensions of `table` from now on."""
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


class _Finder:
    """Lets the other finders find a module, and wraps the running of its code."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != _CPP_EXTENSION and name.rpartition(".")[2] not in table.MODULE_NAMES:
            return None
        if name.startswith(_LIBRARY):  # some of its modules have the originals' names
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                break
        else:
            return None
        loader: Any = spec.loader
        if isinstance(loader, SourceFileLoader):  # one of these serves one module
            wrapper = _with_swapped_load if name == _CPP_EXTENSION else _with_swap
            vars(loader)["exec_module"] = functools.partial(wrapper, loader.exec_module)
        return spec


def _with_swap(execute: Execute, module: ModuleType) -> None:
    swap = _recognise(table.MODULES, [str(module.__file__)])
    before = _importing.is_swapped
    _importing.is_swapped = bool(swap and swap.replaces_extensions)
    try:
        execute(module)
    finally:
        _importing.is_swapped = before
    if swap:
        _report(swap, str(module.__file__), _adapter(swap)(module))


def _with_swapped_load(execute: Execute, cpp_extension: Any) -> None:
    execute(cpp_extension)
    original = cpp_extension.load

    @functools.wraps(original)
    def load(name: str, sources: Any, *args: Any, **kwargs: Any) -> Any:
        build = functools.partial(original, name, sources, *args, **kwargs)
        if _importing.is_swapped:
            return _Deferred(build)
        files = [sources] if isinstance(sources, str | os.PathLike) else sources
        paths = [os.path.abspath(file) for file in files]
        if not (swap := _recognise(table.EXTENSIONS, paths)):
            return build()
        _report(swap, paths[0], None)
        return _adapter(swap)()

    cpp_extension.load = load


class _Deferred:
    """An extension that is built if code which was not swapped uses it after all."""

    def __init__(self, build: Callable[[], Any]) -> None:
        self._build = functools.cache(build)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # a debugger or pickle is only looking
            raise AttributeError(name)
        return getattr(self._build(), name)


def _recognise(swaps: Sequence[table.Swap], files: list[str]) -> table.Swap | None:
    """Return the swap whose first files these are, if all of its files have known code."""
    folder = os.path.dirname(files[0]) if files else ""
    for swap in swaps:
        paths = [os.path.normpath(os.path.join(folder, name)) for name in swap.files]
        given = paths if swaps is table.EXTENSIONS else paths[:1]
        if sorted(given) != sorted(map(os.path.normpath, files)) or not all(
            map(os.path.isfile, paths)
        ):
            continue
        if unknown := first_unknown(paths):
            refusal = f"{_shown(unknown)} is not known as {swap.title}"
        else:
            refusal = importlib.import_module(_ADAPTERS).missing_kernels()
        if not refusal:
            return swap
        _report(swap, paths[0], refusal)
        break
    return None


def _report(swap: table.Swap, path: str, refusal: str | None) -> None:
    shown = _shown(path)
    _say(f"left {shown} alone: {refusal}" if refusal else f"swapped {swap.title} in {shown}")


def _adapter(swap: table.Swap) -> Any:
    module, _, function = swap.adapter.partition(":")
    return getattr(importlib.import_module(f"{_ADAPTERS}.{module}"), function)


def _shown(path: str) -> str:
    return path.removeprefix(os.getcwd() + os.sep)


@functools.cache
def _say(message: str) -> None:
    print(f"hatch-cuda: {message}", file=sys.stderr, flush=True)
