"""Download a lock's wheels with pip, which knows the user's index, proxy and logins."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import PathFinder
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.errors import Error
from hatch_cuda.files import file_digest
from hatch_cuda.process import capture
from hatch_cuda.target.python import pip_install
from hatch_cuda.toolchain.lockfile import Package

_QUOTED_LINES = 6


def download_wheels(packages: Sequence[Package], directory: Path, work: Path) -> None:
    """Put the wheels into `directory`. Unfinished ones are kept in `work`."""
    for package in packages:
        console.say(f"downloading {package.name} {package.version}")
        # A wheel's name ends in its platform tags, which dots join.
        platform = package.file_name.removesuffix(".whl").rpartition("-")[2].partition(".")[0]
        pip_download(f"{package.name}=={package.version}", platform, work)
        found = file_digest(work / package.file_name)
        if found != package.sha256:
            raise Error(
                f"cannot download {package.file_name}",
                f"the index gave a file with the sha256 {found}, and the lock has {package.sha256}."
                if found
                else "the index gave another file of that version.",
                "check pip's index. PIP_INDEX_URL names another.",
                code="download-failed",
            )
        (work / package.file_name).replace(directory / package.file_name)


def pip_download(requirement: str, platform: str, folder: Path) -> None:
    what = f"cannot download {requirement}"
    # An import hook must not see the search: that of setuptools would switch off its distutils.
    if not PathFinder.find_spec("pip"):
        cause = "this toolchain has wheels, which pip fetches, and this Python has no pip."
        raise Error(what, cause, f"run `{pip_install(sys.executable)} pip`.", code="missing-tool")
    # The user's rules for what may be installed do not concern a toolchain.
    environ = {**os.environ, "PIP_CONSTRAINT": os.devnull, "PIP_REQUIRE_VIRTUALENV": "0"}
    if index := environ.get("UV_DEFAULT_INDEX") or environ.get("UV_INDEX_URL"):
        environ.setdefault("PIP_INDEX_URL", index)
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
    command += ["--no-input", "--no-deps", "--only-binary=:all:", f"--platform={platform}"]
    # `-m` imports from the current directory first, which must not be the user's project.
    result = capture([*command, requirement], cwd=folder, env=environ)
    if result.returncode:
        raise Error(
            what,
            console.redact("\n".join(result.stdout.strip().splitlines()[-_QUOTED_LINES:])),
            "check the connection to pip's index. PIP_INDEX_URL names another.",
            code="download-failed",
        )
