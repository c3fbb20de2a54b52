"""Build the extensions of a setup.py, in place of torch's `BuildExtension`."""

from __future__ import annotations

import contextlib
import itertools
from pathlib import Path
from typing import Any

from ..runtime._arguments import Keys, extension_keys, search_path_flags
from ..runtime._errors import Error
from ..shared import console
from . import client, released_wheel
from .build_error import reporting
from .call import Call, CallKind, are_ours, make_call, nvcc_variables, with_users_flags
from .store import CachedBinary, copy_binary


def intercept(cpp_extension: Any, torch: Any) -> None:
    command = cpp_extension.BuildExtension
    build_all, build_one = command.build_extensions, command.build_extension
    copy_all = command.copy_extensions_to_source
    finished: dict[str, tuple[Path, CachedBinary]] = {}

    def is_ours(extension: Any) -> bool:
        folders = (Path(folder) for folder in extension.include_dirs)
        uses_torch = "c10" in extension.libraries or any((f / "ATen").is_dir() for f in folders)
        cuda = any(str(source).endswith(".cu") for source in extension.sources)
        return cuda or (uses_torch and are_ours(extension.sources, torch))

    def build_extensions(self: Any) -> None:
        if not any(map(is_ours, self.extensions)):
            console.debug("torch builds the extensions itself: none needs a CUDA toolchain")
            build_all(self)
            return
        if "develop" in getattr(self.distribution, "commands", ()):
            _warn_if_hook_is_bypassed()
        super(command, self).build_extensions()

    def build_ahead(self: Any, extension: Any) -> None:
        """At the first of several extensions of ours in a row, build them side by side."""
        # Another `build_extension`, or one that setuptools builds, may change flags or headers.
        is_plain = getattr(self.build_extension, "__func__", None) is build_extension
        if self.parallel or not is_plain or extension not in self.extensions:
            return
        place = self.extensions.index(extension)
        row = list(itertools.takewhile(is_ours, self.extensions[place:]))
        if len(row) < 2 or (place and is_ours(self.extensions[place - 1])):
            return
        outputs = {Path(self.get_ext_fullpath(each.name)).resolve().parent for each in row}
        calls = []
        for each in row:
            with contextlib.suppress(Error):  # `build_extension` reports it in its turn
                call = _extension_call(each, self, cpp_extension, torch)
                # A search among the outputs could find another library while they are missing.
                if outputs.isdisjoint(folder.resolve() for folder in call.library_folders):
                    calls.append(call)
        client.build_ahead(calls, torch)

    def build_extension(self: Any, extension: Any) -> None:
        if not is_ours(extension):
            console.debug(f"setuptools builds {extension.name} itself: it needs no CUDA toolchain")
            if isinstance(extension.extra_compile_args, dict):
                extension.extra_compile_args = extension.extra_compile_args.get("cxx", [])
            build_one(self, extension)
            return
        with reporting():
            build_ahead(self, extension)
            call = _extension_call(extension, self, cpp_extension, torch)
            file, built = client.obtain(call, torch)
        if built.undefined:
            console.warn(f"unless a library that is loaded first helps, {Error(*built.undefined)}")
        copy_binary(file, built, Path(self.get_ext_fullpath(extension.name)))
        finished[extension.name] = file, built

    def copy_extensions_to_source(self: Any) -> None:
        """For `--inplace`. setuptools copies only the binaries, without their libraries."""
        copy_all(self)
        for name, (file, built) in finished.items():
            if built.bundled:
                copy_binary(file, built, Path(self.get_ext_fullpath(name)))

    command.build_extensions, command.build_extension = build_extensions, build_extension
    command.copy_extensions_to_source = copy_extensions_to_source
    released_wheel.watch(is_ours)


def _warn_if_hook_is_bypassed() -> None:
    """pip before 21.3 answers `install -e` with `setup.py develop`, whatever the backend is."""
    pyproject = Path("pyproject.toml")
    if pyproject.is_file() and b"[tool.cuda-kernels" in pyproject.read_bytes():
        console.warn(
            "`setup.py develop` ignores [tool.cuda-kernels], and an import will not rebuild edited "
            "kernels. For that, run `python -m pip install -U pip` and install with `-e` again."
        )


def _extension_call(extension: Any, command: Any, cpp_extension: Any, torch: Any) -> Call:
    """Return the call for an extension that setuptools' `build_ext` command builds."""
    name = command.get_ext_fullname(extension.name).replace("/", ".")

    def translate(root: Path) -> Keys:
        keys = extension_keys(
            extension, command, root, command.compiler.compiler_so[1:], nvcc_variables()
        )
        if extension.py_limited_api and hasattr(cpp_extension, "min_supported_cpython"):
            keys["defines"] += (f"Py_LIMITED_API={cpp_extension.min_supported_cpython}",)
        keys["link_flags"] += search_path_flags(name, Path(torch.__file__).parents[1])
        return with_users_flags(keys, root)

    return make_call(name, extension.sources, translate, CallKind.SETUPTOOLS)
