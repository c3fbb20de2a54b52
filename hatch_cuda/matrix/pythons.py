"""Get a Python of a given version, for its headers."""

import os

from hatch_cuda import console
from hatch_cuda.console import redact
from hatch_cuda.errors import Error
from hatch_cuda.files import locked
from hatch_cuda.process import capture
from hatch_cuda.settings import Settings
from hatch_cuda.target.python import Python, inspect_python, running_python
from hatch_cuda.toolchain.install import install
from hatch_cuda.toolchain.lockfile import read_lock
from hatch_cuda.toolchain.network import read_network
from hatch_cuda.toolchain.solve import SOLVER_LOCK, solver_environ


def version_of(python: Python) -> str:
    return f"{python.version[0]}.{python.version[1]}{python.abiflags}"


def get_python(version: str, settings: Settings) -> Python:
    """Return the running Python if it is that one and has headers, else conda-forge's."""
    own = running_python()
    if version_of(own) == version and (own.include / "Python.h").is_file():
        return own
    prefix = settings.cache / "pythons" / version
    finished = prefix / "conda-meta" / "hatch-cuda-finished"
    if not finished.is_file():
        with locked(prefix.with_name(f"{version}.lock"), f"installing Python {version}"):
            if not finished.is_file():
                _create(version, settings)
                finished.touch()
    return inspect_python(prefix / "bin/python", {})


def _create(version: str, settings: Settings) -> None:
    what = f"cannot get Python {version}"
    if settings.offline:
        raise Error(what, "HATCH_CUDA_OFFLINE forbids downloading it.", "unset it.")
    solver = install(read_lock(SOLVER_LOCK, "micromamba"), settings) / "bin/micromamba"
    console.say(f"getting Python {version} from conda-forge")
    folder = settings.cache / "pythons"
    specs = [f"python={version.removesuffix('t')}"]
    specs += ["python-freethreading"] if version.endswith("t") else []
    options = ["--yes", "--quiet", "--no-pyc", "--override-channels", "--channel=conda-forge"]
    result = capture(
        [solver, "create", *options, "--prefix", folder / version, *specs],
        env={
            **os.environ,
            **solver_environ(read_network()),
            "MAMBA_ROOT_PREFIX": str(folder / "micromamba"),
        },
    )
    if result.returncode:
        cause = redact("\n".join(result.stdout.strip().splitlines()[-6:]))
        raise Error(what, cause, "check the version, and the connection to conda-forge.")
