"""Put a lock's packages into the cache, once, for every project that needs them."""

import dataclasses
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.errors import Error
from hatch_cuda.files import digest, locked
from hatch_cuda.settings import Settings
from hatch_cuda.toolchain.lockfile import Lock, Package, check_hashes
from hatch_cuda.toolchain.network import channel_alias, redact
from hatch_cuda.toolchain.specs import UNUSED_RUNTIMES

# The size of every file of a finished install, by which a damaged one is known.
_INVENTORY = "hatch-cuda-inventory.json"


def installed_packages(lock: Lock) -> list[Package]:
    packages = (package for package in lock.packages if package.name not in UNUSED_RUNTIMES)
    return sorted(packages, key=lambda package: package.name)


def lock_digest(lock: Lock) -> str:
    """Name a lock by its packages' contents, whichever host serves them."""
    return digest(*(package.sha256 for package in installed_packages(lock)))


def prefix_of(lock: Lock, settings: Settings) -> Path:
    return settings.cache / "toolchains" / lock_digest(lock)


def is_installed(prefix: Path) -> bool:
    try:
        sizes = json.loads((prefix / _INVENTORY).read_bytes())
        return all(os.lstat(f"{prefix}/{name}").st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


def install(lock: Lock, settings: Settings) -> Path:
    """Return the folder that holds the lock's packages, installing them if need be."""
    check_hashes(lock)
    prefix = prefix_of(lock, settings)
    if is_installed(prefix):
        return prefix
    if settings.offline:
        raise Error(
            f"the toolchain ({lock.origin}) is not in {settings.cache}",
            "HATCH_CUDA_OFFLINE forbids downloading it.",
            "run `hatch-cuda fetch` on a connected machine that shares this cache,\n"
            "or set HATCH_CUDA_TOOLCHAIN=system to use this machine's nvcc.",
        )
    with locked(prefix.with_suffix(".lock"), "installing the toolchain") as descriptor:
        if not is_installed(prefix):
            _install(lock, prefix, settings, descriptor)
    return prefix


def _install(lock: Lock, prefix: Path, settings: Settings, descriptor: int | None) -> None:
    packages = installed_packages(lock)
    downloads = settings.cache / "packages"
    console.say(f"installing {len(packages)} packages ({lock.origin}) into {prefix}")
    if lock.nvcc:
        console.say("nvcc and the CUDA libraries come under NVIDIA's End User License Agreement")
    if prefix.exists():
        # Its files are hard links to the unpacked packages, so those may be damaged too.
        for package in packages:
            unpacked = downloads / f"{package.name}-{package.version}-{package.build}"
            shutil.rmtree(unpacked, ignore_errors=True)
        shutil.rmtree(prefix)
    if descriptor is not None:
        for abandoned in prefix.parent.glob(f"{prefix.name}.partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"{prefix.name}.partial-", dir=prefix.parent) as work:
        partial = Path(work, "prefix")
        _run_installer(packages, partial, downloads, descriptor)
        files = (path for path in partial.rglob("*") if path.is_symlink() or path.is_file())
        sizes = {str(path.relative_to(partial)): path.lstat().st_size for path in files}
        (partial / _INVENTORY).write_text(json.dumps(sizes), encoding="utf-8")
        try:
            partial.rename(prefix)
        except OSError:
            # Without working locks, another process may have finished first.
            if not is_installed(prefix):
                raise


def _run_installer(
    packages: list[Package], prefix: Path, downloads: Path, descriptor: int | None
) -> None:
    job = {
        "packages": [dataclasses.asdict(package) for package in packages],
        "prefix": str(prefix),
        "cache": str(downloads),
        "alias": channel_alias(),
    }
    result = subprocess.run(
        [sys.executable, "-m", "hatch_cuda.toolchain.installer"],
        input=json.dumps(job).encode(),
        stdout=subprocess.PIPE,
        # `-m` imports from the current folder first, which must not be the user's project.
        cwd=prefix.parent,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        pass_fds=[] if descriptor is None else [descriptor],
    )
    if result.returncode:
        reason = redact(result.stdout.decode(errors="replace").strip())
        raise Error(
            "cannot install the toolchain",
            reason or f"the installer ended with status {result.returncode}.",
            "check the connection and try again; finished downloads are kept. A mirror is set\n"
            "by CONDA_CHANNEL_ALIAS, a proxy by HTTPS_PROXY, a certificate by SSL_CERT_FILE.",
        )
