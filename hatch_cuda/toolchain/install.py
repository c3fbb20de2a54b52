"""Install a lock's packages into the cache, where all projects with that lock share them."""

import json
import os
import shutil
import sys
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.cache import packages as package_list
from hatch_cuda.cache.atomic import publish, publishing
from hatch_cuda.cache.entries import is_our_folder
from hatch_cuda.cache.locks import hold, locked
from hatch_cuda.cache.marks import PARTIAL, in_the_way, partial_folder
from hatch_cuda.errors import Error
from hatch_cuda.files import digest, file_digest
from hatch_cuda.guest.runtime import _protocol
from hatch_cuda.guest.shared.cache_folder import is_writable, lock_file, nearest_existing
from hatch_cuda.platforms.paths import without_length_limit
from hatch_cuda.platforms.processes import inheritable
from hatch_cuda.settings import Settings
from hatch_cuda.toolchain import parts
from hatch_cuda.toolchain.assemble import assemble, unpack_wheel
from hatch_cuda.toolchain.lockfile import Lock, Package, check_hashes
from hatch_cuda.toolchain.network import read_network
from hatch_cuda.toolchain.specs import UNUSED_RUNTIMES, is_cuda_package
from hatch_cuda.toolchain.wheels import download_wheels

# Lists the size of every file of a finished install, so that damage can be detected.
_INVENTORY = "hatch-cuda-inventory.json"
_MAX_QUOTED_LINES = 3


def is_targets(package: Package) -> bool:
    """Return True for a package that the target provides: Python, a Python package, or torch."""
    return package.name in ("python", "libtorch") or "python" in package.depends


def installed_packages(lock: Lock) -> list[Package]:
    """Return the packages of a lock that are really installed, sorted by name."""
    packages = (p for p in lock.packages if not (is_targets(p) or p.name in UNUSED_RUNTIMES))
    return sorted(packages, key=lambda package: package.name)


def lock_digest(lock: Lock) -> str:
    """Identify a lock by the hashes of its packages, so that their URLs do not matter."""
    hashes = [package.sha256 for package in installed_packages(lock)]
    return digest(*hashes, lock.kind, parts.VERSION) if _parts(lock) else digest(*hashes)


def _parts(lock: Lock) -> dict[Package, parts.Parts]:
    """Return the packages that are not installed whole, each with the parts to take."""
    found = {package: parts.parts_of(package, lock) for package in installed_packages(lock)}
    return {package: wanted for package, wanted in found.items() if wanted is not None}


def prefix_of(lock: Lock, settings: Settings) -> Path:
    return settings.cache / "toolchains" / lock_digest(lock)


def is_installed(prefix: Path) -> bool:
    try:
        sizes = json.loads((prefix / _INVENTORY).read_bytes())
        return all(os.lstat(f"{prefix}/{name}").st_size == size for name, size in sizes.items())
    except (OSError, ValueError, AttributeError):
        return False


def missing_archives(lock: Lock, settings: Settings) -> list[Package]:
    """Return the packages that an install would have to download."""
    missing = []
    for package in installed_packages(lock):
        if file_digest(settings.cache / "packages" / package.file_name) != package.sha256:
            missing.append(package)
    return missing


def check_installable(lock: Lock, settings: Settings) -> None:
    """Raise if an install is sure to fail: offline with packages missing, or a read-only cache."""
    what = f"the toolchain ({lock.origin}) is not in {settings.cache}"
    if settings.offline and missing_archives(lock, settings):
        raise Error(
            what,
            "HATCH_CUDA_OFFLINE forbids downloading it.",
            "run `hatch-cuda fetch` on a connected machine that shares this cache,\n"
            "or set HATCH_CUDA_TOOLCHAIN=system to use this machine's nvcc.",
            code="offline",
        )
    for directory in settings.cache / "toolchains", settings.cache / "packages":
        if not is_writable(directory):
            nearest = nearest_existing(directory)
            raise Error(
                what,
                f"it cannot be installed there: {nearest} is not a writable directory.",
                "set HATCH_CUDA_CACHE to a writable directory,\n"
                "or ask the cache's owner to run `hatch-cuda fetch`.",
                code="read-only-cache",
            )


def install(lock: Lock, settings: Settings) -> Path:
    """Return the directory that holds the lock's packages, installing them if needed."""
    check_hashes(lock)
    hold(settings.cache)
    prefix = prefix_of(lock, settings)
    if is_installed(prefix):
        console.debug(f"the toolchain ({lock.origin}) is already installed in {prefix}")
        return prefix
    check_installable(lock, settings)
    with locked(lock_file(prefix), "installing the toolchain") as own:
        if not is_installed(prefix):
            # All toolchains share the package directory, so it has a file lock of its own.
            with locked(settings.cache / "packages.lock", "installing a toolchain") as shared:
                descriptors = [number for number in (own, shared) if number is not None]
                _install(lock, prefix, settings, descriptors)
    return prefix


def _install(lock: Lock, prefix: Path, settings: Settings, descriptors: list[int]) -> None:
    """Download and unpack the packages. `descriptors` are the held file locks, if locks work."""
    packages = installed_packages(lock)
    archives = settings.cache / "packages"
    archives.mkdir(exist_ok=True)
    verb = "repairing" if prefix.exists() else "installing"
    console.say(f"{verb} the toolchain ({lock.origin}) in {prefix}")
    stems = [f"{p.name}-{p.version}-{p.build}" for p in packages]
    unpacked_names = [*stems, *(f"{stem}.lock" for stem in stems)]
    archive_names = [package.file_name for package in packages]
    users_files = package_list.claim(settings.cache, [*archive_names, *unpacked_names])
    # Without file locks, a partial directory may belong to an install that is still running.
    if descriptors:
        _remove_abandoned(prefix, settings)
    if missing := missing_archives(lock, settings):
        from hatch_cuda.toolchain.download import download  # requests is slow to import

        for package in missing:
            if package.file_name in users_files:
                raise in_the_way(archives / package.file_name)
        if any(is_cuda_package(package.name) for package in missing):
            console.say("the CUDA packages come under NVIDIA's End User License Agreement")
        with partial_folder(archives) as work:
            if of_conda := [package for package in missing if not package.is_wheel]:
                download(of_conda, archives, Path(work), read_network())
            download_wheels([p for p in missing if p.is_wheel], archives, Path(work))
    with publishing(prefix.parent, prefix.name) as partial:
        # Packages are unpacked beside their archives, for later toolchains to share, unless:
        # - file locks do not work, so another process may be unpacking the same packages there;
        # - a user's file there has a package's name, so py-rattler would overwrite it.
        shared = descriptors and not users_files.intersection(unpacked_names)
        unpacked = archives if shared else partial.with_name("packages")
        console.debug(f"unpacking the packages in {unpacked}")
        in_parts, scratch = _parts(lock), without_length_limit(partial.with_name("parts"))
        only_unpack = []
        for package in in_parts:
            archive, folder = archives / package.file_name, scratch / package.name
            if package.is_wheel:
                unpack_wheel(archive, folder)
            else:
                only_unpack.append((str(archive), str(folder)))
        whole = [package for package in packages if package not in in_parts]
        _run_installer(whole, only_unpack, archives, unpacked, partial, descriptors)
        if in_parts:
            assemble(lock, in_parts, scratch, without_length_limit(partial))
            shutil.rmtree(scratch)
        _write_inventory(without_length_limit(partial))
        publish(partial, prefix, is_installed)


def _write_inventory(prefix: Path) -> None:
    sizes = {}
    for path in prefix.rglob("*"):
        if path.is_symlink() or path.is_file():
            sizes[path.relative_to(prefix).as_posix()] = path.lstat().st_size
    (prefix / _INVENTORY).write_text(json.dumps(sizes), encoding="utf-8")


def _remove_abandoned(prefix: Path, settings: Settings) -> None:
    """Remove the partial directories of installs that were killed."""
    folders = package_list.unfinished(settings.cache)
    for pattern in f"{PARTIAL}{prefix.name}*", f"{prefix.name}.partial-*":
        folders += (p for p in prefix.parent.glob(pattern) if is_our_folder(p, "toolchains"))
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def _run_installer(
    packages: list[Package],
    only_unpack: list[tuple[str, str]],
    archives: Path,
    unpacked: Path,
    prefix: Path,
    descriptors: list[int],
) -> None:
    """Install `packages` in `prefix`, and unpack each archive of `only_unpack` in its directory."""
    entries = []
    for package in packages:
        entry = {
            "name": package.name,
            "version": package.version,
            "build": package.build,
            "sha256": package.sha256,
            "archive": str(archives / package.file_name),
        }
        entries.append(entry)
    reply = _protocol.ask(
        [sys.executable, "-m", "hatch_cuda.toolchain.rattler_worker"],
        {
            "packages": entries,
            "prefix": str(prefix),
            "cache": str(unpacked),
            "only_unpack": only_unpack,
        },
        timeout=None,
        # `-m` imports from the current directory first, which must not be the user's project.
        cwd=prefix.parent,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        pass_fds=inheritable(descriptors),
    )
    if reply.status:
        output = reply.answer.get("error", reply.output)
        reason = "\n".join(output.strip().splitlines()[-_MAX_QUOTED_LINES:])
        free = shutil.disk_usage(archives).free / 1e9
        raise Error(
            "cannot unpack the toolchain",
            reason or f"the installer exited with status {reply.status}.",
            f"it needs about 1.5 GB, and {archives.parent} has {free:.1f} GB free "
            "(a quota may allow less).\n"
            "Free some disk space, or set HATCH_CUDA_CACHE to another directory, and try again.",
            code="unpack-failed",
        )
