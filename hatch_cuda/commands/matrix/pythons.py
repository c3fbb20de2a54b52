"""Get a Python of a given version, for its headers."""

import os
from dataclasses import replace
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.cache.atomic import publish, publishing
from hatch_cuda.cache.locks import locked
from hatch_cuda.cache.marks import in_the_way
from hatch_cuda.console import redact
from hatch_cuda.errors import Error
from hatch_cuda.guest.shared.cache_folder import lock_file
from hatch_cuda.platforms.model import Platform, conda_names, host_platform
from hatch_cuda.process import capture
from hatch_cuda.settings import Settings
from hatch_cuda.target.python import Python, inspect_python, running_python
from hatch_cuda.target.support import SYSROOT
from hatch_cuda.toolchain.network import read_network
from hatch_cuda.toolchain.solve import micromamba, solver_environ

_FINISHED = "conda-meta/hatch-cuda-finished"
"""The file that marks an environment in the cache as completely installed."""
_SHOWN_OUTPUT_LINES = 6


def version_of(python: Python) -> str:
    """Return the version as `--python` spells it, such as `3.12` or `3.14t`."""
    return f"{python.version[0]}.{python.version[1]}{python.abiflags}"


def get_python(version: str, settings: Settings, platform: Platform | None = None) -> Python:
    """Return the running Python if it has this version and headers, else one from conda-forge.

    For another platform, only the headers are that Python's. The program is the running one.
    """
    own = running_python()
    foreign = platform if platform != host_platform() else None
    if not foreign and version_of(own) == version and (own.include / "Python.h").is_file():
        console.debug(f"the headers of Python {version} come from the running Python")
        return own
    prefix = settings.cache / "pythons" / (f"{version}-{foreign.name}" if foreign else version)
    console.debug(f"the running Python has no headers for {version}, so they come from {prefix}")
    finished = prefix / _FINISHED
    if not finished.is_file():
        with locked(lock_file(prefix), f"installing Python {version}"):
            if not finished.is_file():
                if os.path.lexists(prefix):
                    raise in_the_way(prefix)
                with publishing(prefix.parent) as partial:
                    _create(version, partial, prefix, settings, foreign)
                    (partial / _FINISHED).touch()
                    publish(partial, prefix)
    if not foreign:
        return inspect_python(host_platform().python_in(prefix), {})
    return replace(
        own,
        version=tuple(map(int, version.removesuffix("t").split("."))),
        abiflags="t" if version.endswith("t") else "",
        suffix=foreign.extension_suffix(version),
        include=prefix / "include" / f"python{version}",
        multiarch="",
    )


def _create(
    version: str, partial: Path, prefix: Path, settings: Settings, foreign: Platform | None
) -> None:
    """Install a Python into `partial`, set up to work once it is moved to `prefix`."""
    what = f"cannot get Python {version}"
    if settings.offline:
        raise Error(what, "HATCH_CUDA_OFFLINE forbids downloading it.", "unset it.", code="offline")
    solver = micromamba(settings)
    console.say(f"getting Python {version} from conda-forge")
    specs = [f"python={version.removesuffix('t')}"]
    if version.endswith("t"):
        specs.append("python-freethreading")
    options = ["--yes", "--quiet", "--no-pyc", "--override-channels", "--channel=conda-forge"]
    if foreign:
        options.append(f"--platform={conda_names(foreign).subdir}")
    # `create` would list `partial` in ~/.conda/environments.txt. `install` needs only this folder.
    (partial / "conda-meta").mkdir(parents=True)
    root = partial.with_name("micromamba")
    result = capture(
        [solver, "install", *options, "--prefix", partial, "--relocate-prefix", prefix, *specs],
        env={
            "CONDA_PKGS_DIRS": str(root / "pkgs"),  # or micromamba makes ~/.mamba/pkgs too
            **os.environ,
            **solver_environ(read_network()),
            "MAMBA_ROOT_PREFIX": str(root),
            **({"CONDA_OVERRIDE_GLIBC": SYSROOT} if foreign else {}),
        },
    )
    if result.returncode:
        cause = redact("\n".join(result.stdout.strip().splitlines()[-_SHOWN_OUTPUT_LINES:]))
        raise Error(
            what,
            cause,
            "check the version, and the connection to conda-forge.",
            code="download-failed",
        )
