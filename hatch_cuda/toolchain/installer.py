"""The child process in which py-rattler installs packages. It reads its job from stdin.

py-rattler's threads often crash an interpreter that is shutting down, so this process never
does: it ends with `os._exit`.
"""

import asyncio
import json
import os
import sys
from typing import Any

from rattler import Channel, Client, PackageRecord, RepoDataRecord, install
from rattler.install import InstallerReporter
from rattler.package import BuildString
from tqdm import tqdm

from hatch_cuda.toolchain.lockfile import ALIAS

# Written into the packages' files in place of their folder. The compilers find their parts
# relative to themselves, so the folder can be renamed, and its name never reaches a binary.
_NOMINAL_PREFIX = "/nonexistent/hatch-cuda"
_TIMEOUT_SECONDS = 600


class _Progress(InstallerReporter):
    def __init__(self, packages: int) -> None:
        self.received: list[int] = []
        self.bar = tqdm(
            total=packages,
            bar_format="hatch-cuda: |{bar:30}| {n}/{total} packages{postfix} [{elapsed}]",
            # Where nothing can be redrawn, every update is another line in a log.
            mininterval=0.1 if sys.stderr.isatty() else 10,
            miniters=0,
        )

    def on_download_start(self, cache_entry: int) -> int:
        self.received.append(0)
        return len(self.received) - 1

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self.received[download_idx] = progress
        self.bar.set_postfix_str(f"{sum(self.received) / 1e6:.0f} MB", refresh=False)
        self.bar.update(0)

    def on_link_complete(self, index: int) -> None:
        self.bar.update()


def _record(package: dict[str, Any], alias: str) -> RepoDataRecord:
    url = package["url"].replace(ALIAS, alias)
    channel, subdir, file_name = url.rsplit("/", 2)
    record = PackageRecord(
        package["name"],
        package["version"],
        BuildString(package["build"]),
        0,
        subdir,
        sha256=bytes.fromhex(package["sha256"]),
    )
    return RepoDataRecord(record, file_name, url, channel)


def _install(job: dict[str, Any]) -> None:
    alias = job["alias"] or Channel("conda-forge").base_url.rstrip("/").rpartition("/")[0]
    progress = _Progress(len(job["packages"]))
    with progress.bar:
        asyncio.run(
            install(
                [_record(package, alias) for package in job["packages"]],
                job["prefix"],
                cache_dir=job["cache"],
                client=Client.default_client(timeout=_TIMEOUT_SECONDS),
                execute_link_scripts=False,
                show_progress=False,
                reporter=progress,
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
