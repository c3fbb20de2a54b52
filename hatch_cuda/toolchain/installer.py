"""The child process in which py-rattler unpacks and links archives. It reads its job from stdin.

py-rattler's threads often crash an interpreter that is shutting down, so this process never
does: it ends with `os._exit`.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from rattler import PackageRecord, RepoDataRecord, install
from rattler.package import BuildString
from rattler.package_cache import PackageCache, ValidationMode

# Written into the packages' files in place of their folder. The compilers find their parts
# relative to themselves, so the folder can be renamed, and its name never reaches a binary.
_NOMINAL_PREFIX = "/nonexistent/hatch-cuda"


def _record(package: dict[str, str]) -> RepoDataRecord:
    archive = Path(package["archive"])
    record = PackageRecord(
        package["name"],
        package["version"],
        BuildString(package["build"]),
        0,
        "linux-64",
        sha256=bytes.fromhex(package["sha256"]),
    )
    return RepoDataRecord(record, archive.name, archive.as_uri(), archive.parent.as_uri())


def _install(job: dict[str, Any]) -> None:
    # A toolchain's files are hard links into this cache, so damage to one is damage to both.
    cache = PackageCache.new_layered([job["cache"]], validation_mode=ValidationMode.full())
    asyncio.run(
        install(
            [_record(package) for package in job["packages"]],
            job["prefix"],
            package_cache=cache,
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
