"""Run a setup.py, or excerpts of code that call `load`, and record the arguments. Nothing is built.

The program's argument is the file descriptor of a socket, on which it answers each message. The
first message describes the machine to simulate.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import runpy
import subprocess
import sys
import tempfile
import traceback
import types
from collections import abc
from pathlib import Path
from typing import IO, Any
from unittest.mock import MagicMock

from ..runtime import _compat, _protocol
from ..shared import fake_gpu

# The attributes to record: of an Extension, of the build_ext command, and of the Distribution.
_EXTENSION = (
    "name",
    "sources",
    "include_dirs",
    "define_macros",
    "undef_macros",
    "libraries",
    "library_dirs",
    "runtime_library_dirs",
    "extra_objects",
    "extra_compile_args",
    "extra_link_args",
    "py_limited_api",
)
_BUILD_EXT = (
    "include_dirs",
    "define",
    "undef",
    "libraries",
    "library_dirs",
    "rpath",
    "link_objects",
)
_METADATA = (
    "name",
    "version",
    "description",
    "long_description",
    "license",
    "license_files",
    "keywords",
    "classifiers",
    "author",
    "author_email",
    "maintainer",
    "maintainer_email",
    "url",
    "project_urls",
)
_OPTIONS = ("install_requires", "extras_require", "python_requires", "entry_points", "scripts")
# The arguments of setup() that `init` does not convert.
_NOT_CARRIED = ("data_files", "headers", "libraries", "dependency_links", "cffi_modules")
_ARCHS = "TORCH_CUDA_ARCH_LIST"
_USERS_ARCHS = os.environ.get(_ARCHS, "")


class _SetupCalled(BaseException):
    """Stops setup.py at its call of setup()."""


class _Training(BaseException):
    """Stops code that starts to train. It is no Exception, which the project might catch."""


def forbid_training() -> None:
    """End the project's code at its first backward pass or step of an optimiser."""
    torch: Any = importlib.import_module("torch")

    def stop(*_: object, **__: object) -> None:
        raise _Training

    torch.autograd.backward = torch.autograd.grad = stop
    optimizers = importlib.import_module("torch.optim.optimizer")
    if hasattr(optimizers, "register_optimizer_step_pre_hook"):
        optimizers.register_optimizer_step_pre_hook(stop)
        return
    # Before torch 2.0 there is no such hook, so each new optimiser gets its own `step`.
    initialise = optimizers.Optimizer.__init__

    def initialise_without_step(self: Any, *args: Any, **kwargs: Any) -> None:
        initialise(self, *args, **kwargs)
        self.step = types.MethodType(stop, self)

    optimizers.Optimizer.__init__ = initialise_without_step


def pretend_gpu(job: dict[str, Any], answer: dict[str, Any]) -> Any:
    """Make this look like a machine with CUDA, and return torch.utils.cpp_extension."""
    torch: Any = importlib.import_module("torch")
    cpp_extension: Any = importlib.import_module("torch.utils.cpp_extension")
    major, minor = job["capability"]

    def capability() -> tuple[int, int]:
        answer["asked_for_gpu"] = True
        return major, minor

    torch.version.cuda, torch.version.hip = job["cuda"], None
    vars(torch.cuda).update(fake_gpu.presence(), **fake_gpu.description(capability))
    vars(cpp_extension).update(
        unrecorded_jit_compile=cpp_extension._jit_compile,
        CUDA_HOME=os.environ["CUDA_HOME"],
        CUDNN_HOME=None,
        ROCM_HOME=None,
        IS_HIP_EXTENSION=False,
        is_ninja_available=lambda: True,
        verify_ninja_availability=lambda: None,
        _check_and_build_extension_h_precompiler_headers=lambda *_, **__: None,
        remove_extension_h_precompiler_headers=lambda: None,
    )
    return cpp_extension


def _assigned_archs() -> str:
    """Return the list of architectures that the project's code has put into the environment."""
    now = os.environ.get(_ARCHS, "")
    return now if now != _USERS_ARCHS else ""


def _restore_archs() -> None:
    os.environ.pop(_ARCHS, None)
    if _USERS_ARCHS:
        os.environ[_ARCHS] = _USERS_ARCHS


def record_setup(root: Path, configs: list[str], arguments: list[str]) -> dict[str, Any]:
    """Run setup.py up to its call of setup(), and return what that call and `configs` declare."""
    setuptools: Any = importlib.import_module("setuptools")
    given: dict[str, Any] = {}

    def setup(**arguments: Any) -> None:
        given.update(arguments)
        raise _SetupCalled

    setuptools.setup = vars(importlib.import_module("distutils.core"))["setup"] = setup
    if (root / "setup.py").is_file():
        sys.argv[:] = ["setup.py", "bdist_wheel", *arguments]
        with contextlib.suppress(_SetupCalled):
            runpy.run_path(str(root / "setup.py"), run_name="__main__")
            raise RuntimeError("it never calls setup()")
    given.pop("distclass", None)
    commands = given.pop("cmdclass", None) or {}
    distribution = setuptools.Distribution({"script_name": "setup.py", **given})
    distribution.parse_config_files(configs)
    if hasattr(distribution, "set_defaults"):  # setuptools finds packages by itself from 61 on
        with contextlib.suppress(setuptools.errors.PackageDiscoveryError):
            distribution.set_defaults(name=False)
    build = distribution.get_command_obj("build_py")
    build.ensure_finalized()
    packages = {name: build.get_package_dir(name) for name in distribution.packages or ()}
    places = _packaged_files(distribution, build, packages)
    return {
        "folder": Path.cwd(),
        "archs": _assigned_archs(),
        "metadata": _attributes(distribution.metadata, _METADATA),
        "options": _attributes(distribution, _OPTIONS),
        "prefix": distribution.ext_package,
        "extensions": [_attributes(each, _EXTENSION) for each in distribution.ext_modules or ()],
        "build_ext": _build_ext(distribution, commands.get("build_ext")),
        "packages": packages,
        "modules": [module[1:] for module in build.find_modules()] if build.py_modules else [],
        "files": list(dict.fromkeys(places.values())),
        "places": places,
        "not_carried": [key for key in _NOT_CARRIED if given.get(key)],
        "commands": _custom_commands(commands),
    }


def _attributes(source: Any, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(source, name, None) for name in names}


def _custom_commands(commands: dict[str, Any]) -> list[str]:
    """Name the entries of `cmdclass` that the project defines itself, except clean and test."""
    names = []
    for key, command in commands.items():
        is_standard = getattr(command, "__module__", "").startswith(("torch.", "setuptools."))
        if key not in ("clean", "test") and not is_standard:
            names.append(f"{key} ({command.__name__})")
    return names


def _build_ext(distribution: Any, own: Any) -> dict[str, Any]:
    """Return the options of the build_ext command.

    `own` is the project's class for the command. Creating it could run any code, so only its base
    class from torch is created.
    """
    options = distribution.get_option_dict("build_ext")
    for name in set(options) - set(_BUILD_EXT):  # setuptools rejects options that only `own` knows
        del options[name]
    command = distribution.get_command_obj("build_ext")
    command.ensure_finalized()
    bases = [base for base in getattr(own, "__mro__", ()) if base.__module__.startswith("torch.")]
    use_ninja = bases[0](distribution).use_ninja if bases else True
    values = {key: getattr(command, key) for key in _BUILD_EXT}
    return {**values, "use_ninja": use_ninja}


def _packaged_files(distribution: Any, build: Any, packages: dict[str, str]) -> dict[str, str]:
    """Return the modules and data files that build_py would package, by their paths in a wheel."""
    places = {}
    for package, module, file in build.find_all_modules():
        places[Path(*package.split("."), f"{module}.py").as_posix()] = file
    # setuptools reads MANIFEST.in by writing an .egg-info, which must not count as the project's.
    with tempfile.TemporaryDirectory() as folder:
        distribution.get_command_obj("egg_info").egg_base = folder
        build.analyze_manifest()
    for package, folder in packages.items():
        for file in build.find_data_files(package, folder):
            inside = os.path.relpath(file, folder or os.curdir)
            places[Path(*package.split("."), inside).as_posix()] = file
    return places


def record_site(cpp_extension: Any, root: Path, file: Path, code: str) -> dict[str, Any]:
    """Run `code`, an excerpt of `file`, and return the arguments of its calls of `load`."""
    calls = []
    signature = inspect.signature(cpp_extension.unrecorded_jit_compile)

    def jit_compile(*args: Any, **kwargs: Any) -> Any:
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError:
            # Some projects call `_jit_compile` and detect the torch version from the TypeError,
            # so let torch raise it.
            return cpp_extension.unrecorded_jit_compile(*args, **kwargs)
        sources = given["sources"]
        given["sources"] = [sources] if isinstance(sources, (str, Path)) else list(sources)
        for source in given["sources"] or ["any source"]:
            if not Path(source).is_file():
                raise FileNotFoundError(f"{given['name']} lacks {source}")
        calls.append({**given, "folder": Path.cwd(), "archs": _assigned_archs()})
        return sys.modules.setdefault(given["name"], MagicMock(__file__=str(file)))

    jit_compile.__signature__ = signature  # type: ignore[attr-defined]
    cpp_extension._jit_compile = jit_compile
    errors = []
    # We know neither which directory the program is started in, nor whether it needs its packages'
    # __init__.py to run. So try the likely combinations.
    for folder, bare in (root, True), (file.parent, True), (root, False):
        path, modules = sys.path[:], set(sys.modules)
        os.chdir(folder)
        calls.clear()
        try:
            # The project's code must not inherit this file's `from __future__` import.
            compiled = compile(code, f"<{file}>", "exec", dont_inherit=True)
            exec(compiled, _namespace(root, file, bare))
            return {"calls": calls}
        except (Exception, SystemExit) as error:
            errors.append(_describe(error))
        except _Training as error:
            return {"error": _describe(error)}
        finally:
            sys.path[:] = path
            _restore_archs()
            for name in set(sys.modules) - modules:
                home = vars(sys.modules[name]).get("__file__") or ""
                if home.startswith(f"{root}{os.sep}") and "site-packages" not in home:
                    del sys.modules[name]
    return {"calls": calls} if calls else {"error": errors[0]}


def _namespace(root: Path, file: Path, bare: bool) -> dict[str, Any]:
    """Return the globals for a file's code. With `bare`, its packages' __init__.py are not run."""
    base = root / "src" if _compat.is_inside(file, root / "src") else root
    while (base / "__init__.py").is_file():
        base = base.parent
    sys.path[:0] = [str(base), str(root)]
    sys.path.append(str(file.parent))
    parts = file.parent.relative_to(base).parts
    if bare:
        _add_empty_packages(base, parts)
    sys.argv[:] = [str(file)]
    name = ".".join([*parts, file.stem])
    return {"__name__": name, "__package__": ".".join(parts), "__file__": str(file)}


def _add_empty_packages(base: Path, parts: tuple[str, ...]) -> None:
    """Put the package with these name parts, and its parents, into sys.modules without code."""
    for end in range(1, len(parts) + 1):
        folder = base.joinpath(*parts[:end])
        spec = importlib.machinery.ModuleSpec(".".join(parts[:end]), None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        package = importlib.util.module_from_spec(spec)
        package.__file__ = str(folder / "__init__.py")
        sys.modules.setdefault(spec.name, package)


def _describe(error: BaseException) -> str:
    if isinstance(error, _Training):
        return "it would start training"
    return f"{type(error).__name__}: {error}"


def _explain(error: BaseException, root: Path) -> dict[str, Any]:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(root / "setup.py")]
    where = f"line {lines[-1]}: " if lines else ""
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    # When the sandbox denies something, we may see a wrapped error or a child process that failed.
    refused = isinstance(error, (OSError, subprocess.SubprocessError)) or "denied" in str(error)
    return {
        "error": f"{where}{_describe(error)}",
        "missing": missing,
        "refused": refused and not isinstance(error, FileNotFoundError),
    }


def _plain(value: Any) -> Any:
    """Convert a value that JSON cannot hold, such as an old setuptools' own kind of set."""
    is_collection = isinstance(value, (abc.Set, abc.ValuesView, abc.Iterator))
    return list(value) if is_collection else str(value)


def _open_channel() -> tuple[IO[str], IO[str]]:
    """Return the two directions of the socket to the tool, which the project's children lack."""
    if sys.platform == "win32":  # see `start_with_socket` in the tool's platforms/processes.py
        import socket

        print(os.getpid(), flush=True)
        channel = socket.fromshare(sys.stdin.buffer.read())
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        channel.set_inheritable(False)
        channel.setblocking(True)
        return channel.makefile("r"), channel.makefile("w")
    descriptor = int(sys.argv[1])
    os.set_inheritable(descriptor, False)
    return open(descriptor), open(descriptor, "w", closefd=False)


def main() -> None:
    own = os.getpid()
    questions, answers = _open_channel()
    state: dict[str, Any] = {"asked_for_gpu": False}
    with questions, answers:
        for question in _protocol.decode(questions):
            try:
                if "root" in question:
                    root, cpp_extension = Path(question["root"]), pretend_gpu(question, state)
                    forbid_training()
                    answer = {}
                elif "code" in question:
                    answer = record_site(
                        cpp_extension, root, Path(question["file"]), question["code"]
                    )
                else:
                    os.chdir(root)
                    sys.path.insert(0, str(root))
                    answer = {
                        "setup": record_setup(root, question["configs"], question["arguments"])
                    }
            except (Exception, SystemExit, _Training) as error:
                answer = _explain(error, root)
            if os.getpid() != own:  # the project has forked
                break
            answers.write(_protocol.encode({**answer, **state}, default=_plain))
            answers.flush()
    os._exit(0)  # the project may have started threads
