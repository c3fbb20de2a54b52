"""Replace the functions of torch.utils.cpp_extension that build, with ours.

The module is changed in place, so that names which were imported from it earlier also lead here.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from ..runtime._arguments import Keys, load_keys
from ..runtime._variables import uses_system_toolchain
from ..shared import console
from . import absent_gpu, build_ext, client, importing, session
from .build_error import reporting
from .call import CallKind, are_ours, make_call, nvcc_variables, with_users_flags
from .store import copy_binary


def intercept(cpp_extension: Any) -> None:
    torch = sys.modules["torch"]
    if torch.version.hip:
        console.warn(f"torch {torch.__version__} is a ROCm build, so it builds extensions itself")
        return
    os.environ[session.TARGET_PYTHON] = sys.executable
    _intercept_load(cpp_extension, torch)
    _intercept_load_inline(cpp_extension)
    build_ext.intercept(cpp_extension, torch)
    _intercept_probes(cpp_extension, torch)
    absent_gpu.answer_build_code(torch.cuda)


def _intercept_load(cpp_extension: Any, torch: Any) -> None:
    """Replace `_jit_compile`, which `load` and `load_inline` call with all their arguments."""
    original, default_folder = cpp_extension._jit_compile, cpp_extension._get_build_directory
    signature = inspect.signature(original)
    defaults: set[str] = set()

    @functools.wraps(default_folder)
    def build_directory(name: str, verbose: bool) -> str:
        try:
            folder = str(default_folder(name, verbose))
        except OSError:  # the home directory is read-only
            folder = _scratch_folder().name
        defaults.add(folder)
        return folder

    @functools.wraps(original)
    def jit_compile(*args: Any, **kwargs: Any) -> Any:
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError:
            # Some projects call `_jit_compile` and detect the torch version from the TypeError,
            # so let torch raise it.
            return original(*args, **kwargs)
        name, sources = given["name"], given["sources"]
        sources = [sources] if isinstance(sources, (str, os.PathLike)) else list(sources)
        as_module, executable = given["is_python_module"], bool(given.get("is_standalone"))
        if not are_ours(sources, torch):
            console.debug(f"torch builds {name} itself: it has no CUDA source, and torch no CUDA")
            return original(*args, **kwargs)
        if as_module and executable:  # torch rejects this combination
            return original(*args, **kwargs)
        with reporting():

            def translate(root: Path) -> Keys:
                keys = load_keys({**given, "sources": sources}, root, nvcc_variables())
                return with_users_flags(keys, root)

            kind = CallKind.MODULE if as_module else CallKind.LIBRARY
            if executable:
                kind = CallKind.EXECUTABLE
            call = make_call(name, sources, translate, kind)
            file, built = client.obtain(call, torch)
            if given["verbose"]:
                console.say(f"loading {name} from {file}")
            # Programs that give a `build_directory` look for the binary there.
            if str(given["build_directory"]) not in defaults:
                with contextlib.suppress(OSError):
                    copy_binary(file, built, Path(given["build_directory"], file.name))
            return str(file) if executable else importing.load(call, file, built, torch)

    cpp_extension._jit_compile, cpp_extension._get_build_directory = jit_compile, build_directory


@functools.lru_cache(maxsize=None)
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="hatch-cuda-")


def _intercept_load_inline(cpp_extension: Any) -> None:
    """Give each call its own directory, or parallel processes overwrite each other's sources."""
    original = cpp_extension.load_inline
    signature = inspect.signature(original)

    @functools.wraps(original)
    def load_inline(*args: Any, **kwargs: Any) -> Any:
        bound = signature.bind(*args, **kwargs)
        if bound.arguments.get("build_directory") or not sys.modules["torch"].version.cuda:
            return original(*args, **kwargs)
        folder = bound.arguments["build_directory"] = tempfile.mkdtemp(prefix="hatch-cuda-")
        loaded = original(*bound.args, **bound.kwargs)
        shutil.rmtree(folder)  # skipped after a failure, since the error names files in it
        return loaded

    cpp_extension.load_inline = load_inline
    if sys.modules["torch"].version.cuda:
        # `use_pch` would run the system's compiler, and write into torch's own directory.
        cpp_extension._check_and_build_extension_h_precompiler_headers = lambda *_, **__: None


def _intercept_probes(cpp_extension: Any, torch: Any) -> None:
    """Satisfy the programs that look for ninja or a CUDA toolkit before they build."""
    cpp_extension.is_ninja_available = lambda: True
    pinned = os.environ.get(session.TOOLKIT)
    if uses_system_toolchain() or not pinned:
        return
    # torch.compile takes headers from the machine's toolkit, if there is one.
    home = session.current().machines_toolkit or pinned
    cpp_extension._join_cuda_home = lambda *parts: str(Path(home, *parts))
    if torch.version.cuda:
        cpp_extension.CUDA_HOME = pinned
