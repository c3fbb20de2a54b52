"""Replace the functions of torch.utils.cpp_extension that build, with ours.

The module is changed in place, so that names which were imported from it earlier also lead here.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import itertools
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

from ..runtime import _variables
from ..runtime._arguments import Keys, extension_keys, load_keys, search_path_flags
from ..runtime._compiler_variables import NVCC_FLAGS
from ..runtime._errors import Error
from ..runtime._variables import uses_system_toolchain
from ..shared import console
from ..shared.files import write_if_changed
from . import absent_gpu, client, importing, released_wheel, session
from .call import Call, CallKind, make_call
from .store import CachedBinary


class BuildError(Error, RuntimeError):
    """Programs expect a RuntimeError from a build that failed."""

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled error may reach a process outside `run`, which cannot import this class.
        return RuntimeError, (str(self),)


def intercept(cpp_extension: Any) -> None:
    torch = sys.modules["torch"]
    if torch.version.hip:
        console.warn(f"torch {torch.__version__} is a ROCm build, so it builds extensions itself")
        return
    os.environ[session.TARGET_PYTHON] = sys.executable
    _intercept_load(cpp_extension, torch)
    _intercept_load_inline(cpp_extension)
    _intercept_setuptools(cpp_extension, torch)
    _intercept_probes(cpp_extension, torch)
    absent_gpu.answer_build_code(torch.cuda)


def _is_ours(sources: list[Any], torch: Any) -> bool:
    """Tell whether we build these sources.

    A torch without CUDA builds C++ itself. CUDA sources still come to us, for a clear error.
    """
    return bool(torch.version.cuda) or any(
        str(source).endswith((".cu", ".cuh")) for source in sources
    )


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
        if not _is_ours(sources, torch):
            console.debug(f"torch builds {name} itself: it has no CUDA source, and torch no CUDA")
            return original(*args, **kwargs)
        if as_module and executable:  # torch rejects this combination
            return original(*args, **kwargs)
        with _reporting():

            def translate(root: Path) -> Keys:
                keys = load_keys({**given, "sources": sources}, root, _nvcc_variables())
                return _with_users_flags(keys, root)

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
                    _copy_binary(file, built, Path(given["build_directory"], file.name))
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


def _intercept_setuptools(cpp_extension: Any, torch: Any) -> None:
    command = cpp_extension.BuildExtension
    build_all, build_one = command.build_extensions, command.build_extension
    copy_all = command.copy_extensions_to_source
    finished: dict[str, tuple[Path, CachedBinary]] = {}

    def is_ours(extension: Any) -> bool:
        folders = (Path(folder) for folder in extension.include_dirs)
        uses_torch = "c10" in extension.libraries or any((f / "ATen").is_dir() for f in folders)
        cuda = any(str(source).endswith(".cu") for source in extension.sources)
        return cuda or (uses_torch and _is_ours(extension.sources, torch))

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
        with _reporting():
            build_ahead(self, extension)
            call = _extension_call(extension, self, cpp_extension, torch)
            file, built = client.obtain(call, torch)
        if built.undefined:
            console.warn(f"unless a library that is loaded first helps, {Error(*built.undefined)}")
        _copy_binary(file, built, Path(self.get_ext_fullpath(extension.name)))
        finished[extension.name] = file, built

    def copy_extensions_to_source(self: Any) -> None:
        """For `--inplace`. setuptools copies only the binaries, without their libraries."""
        copy_all(self)
        for name, (file, built) in finished.items():
            if built.bundled:
                _copy_binary(file, built, Path(self.get_ext_fullpath(name)))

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
            extension, command, root, command.compiler.compiler_so[1:], _nvcc_variables()
        )
        if extension.py_limited_api and hasattr(cpp_extension, "min_supported_cpython"):
            keys["defines"] += (f"Py_LIMITED_API={cpp_extension.min_supported_cpython}",)
        keys["link_flags"] += search_path_flags(name, Path(torch.__file__).parents[1])
        return _with_users_flags(keys, root)

    return make_call(name, extension.sources, translate, CallKind.SETUPTOOLS)


def _with_users_flags(keys: Keys, root: Path) -> Keys:
    """Add the flags with which the user changes a build without editing it."""
    given = {
        "sources": [],
        "extra_cflags": _variables.text("HATCH_CUDA_CXX_FLAGS"),
        "extra_ldflags": _variables.text("HATCH_CUDA_LINK_FLAGS"),
    }
    added = load_keys(given, root)
    return {**keys, **{key: keys[key] + added[key] for key in ("cxx_flags", "link_flags")}}


def _nvcc_variables() -> tuple[str, str]:
    """Return NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, unless nvcc will read them itself."""
    if uses_system_toolchain():
        return "", ""
    before, after = (os.getenv(name, "") for name in NVCC_FLAGS)
    return before, after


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


def _copy_binary(file: Path, built: CachedBinary, destination: Path) -> None:
    """Copy a binary out of the cache, with the libraries that must lie beside it."""
    write_if_changed(destination, file.read_bytes())
    destination.chmod(0o755)
    for name in built.bundled:
        write_if_changed(destination.parent / name, (file.parent / name).read_bytes())


@contextlib.contextmanager
def _reporting() -> Iterator[None]:
    """Print an `Error` at once, since programs may swallow it, and raise it as a `BuildError`."""
    try:
        yield
    except Error as error:
        console.say(f"error: {error}")
        _hide_tracebacks()
        raise BuildError(*error.args) from None


@functools.lru_cache(maxsize=None)
def _hide_tracebacks() -> None:
    """Have Python print no traceback for a `BuildError`, whose message is already shown."""
    show = sys.excepthook

    def excepthook(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
        if not isinstance(error, BuildError):
            show(kind, error, traceback)

    sys.excepthook = excepthook
