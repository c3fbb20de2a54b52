"""Make lock files, with conda-lock."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import yaml

from hatch_cuda.errors import Error
from hatch_cuda.settings import Settings
from hatch_cuda.toolchain.install import install
from hatch_cuda.toolchain.lockfile import ALIAS, BUILT_IN, PLATFORM, read_lock
from hatch_cuda.toolchain.network import redact
from hatch_cuda.toolchain.specs import SYSROOT

SOLVER_LOCK = BUILT_IN / "micromamba.yml"

# No `__cuda`: packages only constrain it, so without it the lock does not depend on a driver.
_VIRTUAL_PACKAGES = {
    "__archspec": "1 x86_64",
    "__glibc": SYSROOT,
    "__linux": "4.18",
    "__unix": "0",
}


def render_environment(specs: Sequence[str]) -> str:
    document = {"channels": ["conda-forge"], "platforms": [PLATFORM], "dependencies": list(specs)}
    return yaml.safe_dump(document, sort_keys=False)


def solve(environment: str, settings: Settings) -> str:
    """Return the text of the conda-lock.yml for the text of an environment.yml."""
    solver = install(read_lock(SOLVER_LOCK, "conda-lock's solver"), settings) / "bin/micromamba"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "environment.yml").write_text(environment, encoding="utf-8")
        virtual = {"subdirs": {PLATFORM: {"packages": _VIRTUAL_PACKAGES}}}
        (folder / "virtual-packages.yml").write_text(yaml.safe_dump(virtual), encoding="utf-8")
        result = subprocess.run(
            [sys.executable, "-m", "conda_lock", "lock", "--conda", solver],
            cwd=folder,
            env={"MAMBA_ROOT_PREFIX": str(settings.cache / "solver"), **os.environ},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if result.returncode:
            raise Error(
                "conda-lock could not solve the environment",
                redact("\n".join(result.stderr.strip().splitlines()[-20:])),
                "check the packages' names and versions, and the connection.",
            )
        return (folder / "conda-lock.yml").read_text(encoding="utf-8")


def without_hosts(lock: str) -> str:
    """Return a lock's text in the host-free form, and without conda-lock's opening comment."""
    body = re.sub(r"\A(?:#.*\n)+", "", lock)
    return re.sub(r"(?m)^(  url:\s+)\S+(?=/conda-forge/)", rf"\1{ALIAS}", body)
