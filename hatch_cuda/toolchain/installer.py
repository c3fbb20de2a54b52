"""The child process in which py-rattler unpacks and links archives. It reads its job from stdin.

py-rattler's threads often crash an interpreter that is shutting down, so this process never
does: it ends with `os._exit`.
"""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from rattler import RepoDataRecord, install

from hatch_cuda.files import file_digest
from hatch_cuda.toolchain.records import package_record

# Written into the packages' files in place of their folder. The compilers find their parts
# relative to themselves, so the folder can be renamed, and its name never reaches a binary.
_NOMINAL_PREFIX = "/nonexistent/hatch-cuda"


def _record(package: dict[str, str]) -> RepoDataRecord:
    archive = Path(package["archive"])
    record = package_record(*(package[key] for key in ("name", "version", "build", "sha256")))
    return RepoDataRecord(record, archive.name, archive.as_uri(), archive.parent.as_uri())


def _is_intact(folder: Path) -> bool:
    try:
        entries = json.loads((folder / "info/paths.json").read_bytes())["paths"]
        return all(
            file_digest(folder / entry["_path"]) == entry["sha256"]
            if entry["path_type"] == "hardlink"
            else os.path.lexists(folder / entry["_path"])
            for entry in entries
        )
    except (OSError, ValueError, KeyError):
        return False


def _install(job: dict[str, Any]) -> None:
    # A toolchain's files are hard links into these folders, so damage to one is damage to both.
    for package in job["packages"]:
        folder = Path(job["cache"], "{name}-{version}-{build}".format(**package))
        if folder.exists() and not _is_intact(folder):
            shutil.rmtree(folder)
    asyncio.run(
        install(
            [_record(package) for package in job["packages"]],
            job["prefix"],
            cache_dir=job["cache"],
            execute_link_scripts=False,
            show_progress=False,
            alternative_target_prefix=_NOMINAL_PREFIX,
        )
    )


if __name__ == "__main__":
    status = 0
    try:
        _install(json.load(sys.stdin))
    except BaseException as error:  # Rust's panics are no Exception
        print(error or type(error).__name__)
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
