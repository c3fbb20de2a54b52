"""Answer `torch.utils.cpp_extension.load` with an installed module, if it is the one asked for.

Copied into wheels. A `.pth` file imports it at every start of Python, so its imports wait.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from pathlib import Path
    from typing import Any

_BUILDER = "torch.utils.cpp_extension"


def install(project: str, entries: list[dict[str, Any]]) -> None:
    # Python reads a virtual environment's .pth files twice.
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder(project, entries))


def macros(flags: Iterable[str]) -> list[str]:
    import re

    text = re.sub(r"""["'\\]""", "", " ".join(map(str, flags)))
    return sorted(set(re.findall(r"(?:^|\s)-D\s*(?!_GLIBCXX_USE_CXX11_ABI)(\S+)", text)))


class _Finder:
    def __init__(self, project: str, entries: list[dict[str, Any]]) -> None:
        self.project = project
        self.entries = {entry["module"].rpartition(".")[2]: entry for entry in entries}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != _BUILDER:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (f.find_spec(name, path, target) for f in later if hasattr(f, "find_spec"))
        spec: Any = next(filter(None, specs), None)
        if spec:
            execute = spec.loader.exec_module

            def exec_module(module: Any) -> None:
                execute(module)
                module.load = self.wrap(module.load)

            spec.loader.exec_module = exec_module
        return spec

    def wrap(self, original: Any) -> Any:
        import functools
        import inspect

        @functools.wraps(original)
        def load(*args: Any, **kwargs: Any) -> Any:
            given = inspect.signature(original).bind(*args, **kwargs).arguments
            if not (module := self.installed(given)):
                return original(*args, **kwargs)
            if not given.get("is_python_module", True):
                return str(module.__build__.path)
            return module

        return load

    def installed(self, given: dict[str, Any]) -> Any:
        """Return the module that this call would build, or None."""
        import importlib
        import warnings
        from pathlib import Path

        entry, sources = self.entries.get(given["name"]), given["sources"]
        if not entry or given.get("is_standalone"):
            return None
        names = [sources] if isinstance(sources, str | os.PathLike) else sources
        files = {Path(name).name: Path(name) for name in names}
        if any(Path(name).name not in files for name in entry["sources"]):
            return None  # another project's extension of the same name
        flags = [*(given.get("extra_cflags") or ()), *(given.get("extra_cuda_cflags") or ())]
        reason = _difference(entry, [Path(name) for name in names], flags)
        if not reason:
            try:
                return importlib.import_module(entry["module"])
            except ImportError as error:
                reason = str(error)
        message = (
            f"`load` compiles {given['name']} in place of the one that {self.project} installed"
        )
        warnings.warn(f"{message}: {reason}", RuntimeWarning, stacklevel=3)
        return None


def _difference(entry: dict[str, Any], files: Sequence[Path], flags: list[str]) -> str | None:
    from pathlib import Path

    def built(name: str) -> str | None:
        return _digest(Path(entry["home"], name)) if entry["home"] else entry["digests"][name]

    again = "; install the project again"
    known = set(map(built, entry["digests"]))
    for file in files:
        if _digest(file) not in known:
            return f"{file} has changed{again}"
    # Headers are looked for from the first source, since programs copy them all elsewhere.
    first = next((file for file in files if _digest(file) == built(entry["sources"][0])), files[0])
    for name in entry["digests"]:
        if _digest(first.parent / name) not in (None, built(name)):
            return f"{first.parent / name} has changed{again}"
    if macros(flags) != entry["macros"]:
        return f"it defines {macros(flags)}, and pyproject.toml defined {entry['macros']}"
    return None


def _digest(file: Path) -> str | None:
    import hashlib

    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None
