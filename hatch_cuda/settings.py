"""Read the environment variables that control a build into one `Settings` object."""

import contextlib
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from hatch_cuda import console
from hatch_cuda.errors import Error, suggest
from hatch_cuda.guest.runtime._compiler_variables import INCLUDE_PATHS
from hatch_cuda.guest.runtime._variables import SWITCH
from hatch_cuda.guest.shared.cache_folder import is_writable, spare_cache
from hatch_cuda.platforms.model import host_platform


@dataclass(frozen=True)
class Settings:
    cache: Path
    python: str | None = None
    build: str = "auto"
    system_toolchain: bool = False
    offline: bool = False
    verbose: bool = False
    debug: bool = False
    lean_headers: bool = True
    verify_headers: bool = False
    archs: str | None = None
    max_jobs: int | None = None
    conda_prefix: Path | None = None
    include_path: tuple[Path, ...] = ()
    library_path: tuple[Path, ...] = ()
    """The directories in gcc's own variables. A pinned toolchain searches them last."""


def read_settings(environ: Mapping[str, str] = os.environ) -> Settings:
    """Return the settings in `environ`. An empty variable counts as unset."""

    def text(name: str) -> str | None:
        return environ.get(name, "").strip() or None

    def choice(name: str, *choices: str) -> str:
        """Return the variable's value, which must be one of `choices`. The first is the default."""
        value = (text(name) or choices[0]).lower()
        if value not in choices:
            raise Error(
                f"{name} has an unknown value",
                f"it is `{value}`.",
                suggest(value, choices),
                code="bad-variable",
            )
        return value

    def switch(name: str) -> bool:
        return SWITCH[choice(name, *SWITCH)]

    def folders(*names: str) -> tuple[Path, ...]:
        entries: list[str] = []
        for name in names:
            entries += filter(None, environ.get(name, "").split(os.pathsep))
        return tuple(Path(environ.get("PWD") or Path.cwd(), entry) for entry in entries)

    jobs = text("MAX_JOBS") or ""
    headers = choice("HATCH_CUDA_HEADERS", "lean", "full", "verify")
    return Settings(
        cache=_cache_directory(text("HATCH_CUDA_CACHE"), environ),
        python=text("HATCH_CUDA_PYTHON"),
        build=choice("HATCH_CUDA_BUILD", "auto", "require", "reference"),
        system_toolchain=choice("HATCH_CUDA_TOOLCHAIN", "lock", "system") == "system",
        offline=switch("HATCH_CUDA_OFFLINE"),
        verbose=switch("HATCH_CUDA_VERBOSE"),
        debug=switch("HATCH_CUDA_DEBUG"),
        lean_headers=headers != "full",
        verify_headers=headers == "verify",
        archs=text("TORCH_CUDA_ARCH_LIST"),
        # Ignore a MAX_JOBS that is not a number, as torch does: existing scripts set such values.
        max_jobs=(int(jobs) or None) if jobs.isdecimal() else None,
        conda_prefix=next(iter(folders("CONDA_PREFIX")), None),
        include_path=folders(*INCLUDE_PATHS),
        library_path=folders("LIBRARY_PATH"),
    )


def _cache_directory(named: str | None, environ: Mapping[str, str]) -> Path:
    """Return HATCH_CUDA_CACHE, else the user's cache directory, else a writable fallback."""
    if named:
        folder = from_shell_folder(named, environ)
        console.debug(f"the cache is {folder}, from HATCH_CUDA_CACHE")
        return folder
    # Containers often have no home directory, or a read-only one. Without a home, platformdirs
    # raises RuntimeError, or in older versions returns a relative path that starts with ~.
    with contextlib.suppress(RuntimeError):
        folder = Path(platformdirs.user_cache_dir("hatch-cuda"))
        has_toolchains = os.access(folder / "toolchains", os.R_OK)
        if folder.is_absolute() and (has_toolchains or is_writable(folder)):
            console.debug(f"the cache is {folder}, the default")
            return folder
    folder = spare_cache([environ.get("TORCH_EXTENSIONS_DIR")])
    console.debug(f"the cache is {folder}, since there is no writable default cache directory")
    return folder


def from_shell_folder(path: str, environ: Mapping[str, str] = os.environ) -> Path:
    """Make a path that the user typed absolute.

    Front ends run the hook in the project's directory or a temporary one, but `PWD` still holds
    the directory in which the user typed the command.
    """
    try:
        expanded = Path(path).expanduser()
    except RuntimeError:
        raise Error(
            f"cannot use {path}",
            "there is no home directory to expand its ~ to.",
            "give the whole path, or set HOME.",
            code="bad-variable",
        ) from None
    return Path(environ.get("PWD") or Path.cwd(), expanded)


def python_named(name: str) -> Path:
    """Return the interpreter that a user means: a program on PATH, a file, or an environment."""
    program = None if "/" in name else shutil.which(name)
    path = Path(program) if program else from_shell_folder(name)
    return host_platform().python_in(path) if path.is_dir() else path
