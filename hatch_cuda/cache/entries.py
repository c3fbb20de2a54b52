"""List, measure and remove the entries of the cache.

HATCH_CUDA_CACHE may name a directory that also holds the user's files. So a path counts as "ours"
only with proof that hatch-cuda made it, such as a marker file. A matching name is not enough.
"""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from hatch_cuda import console
from hatch_cuda.cache import legacy, packages
from hatch_cuda.cache.legacy import DIGEST
from hatch_cuda.cache.locks import LOCK_SIGNATURE
from hatch_cuda.cache.marks import MARKER, PARTIAL, first_bytes, is_marked
from hatch_cuda.cache.objects import SUBDIRECTORY, object_files
from hatch_cuda.guest.shared.cache_folder import lock_file


class CacheKind(NamedTuple):
    """A top-level directory of the cache."""

    holds: str
    """Its description in the output of `hatch-cuda cache`."""
    downloaded: bool
    """True if its entries cannot be recreated offline."""


KINDS = {
    "builds": CacheKind("build directories and logs", False),
    "objects": CacheKind("ccache's compiled files", False),
    "headers": CacheKind("lean copies of torch's headers", False),
    "modules": CacheKind("modules built by `run`", False),
    "toolkits": CacheKind("the CUDA_HOME of `run`, made of links", False),
    "requirements": CacheKind("build requirements that `run` installed", True),
    "editables": CacheKind("rebuilds of editable installs", False),
    "builders": CacheKind("copies of hatch-cuda for editable installs", True),
    "toolchains": CacheKind("compilers", True),
    "packages": CacheKind("conda packages", True),
    "torches": CacheKind("torches for `matrix`", True),
    "pythons": CacheKind("Pythons for `matrix`", True),
}

_NAMED_DIGEST = rf".+-{DIGEST}"
# For each kind of directories that 0.1.0 had: a regex for their names, and a function that
# recognises an entry without a marker file.
_FOLDERS: dict[str, tuple[str, Callable[[Path], bool]]] = {
    "builds": (_NAMED_DIGEST, legacy.is_build),
    "headers": (DIGEST, legacy.is_headers),
    "modules": (_NAMED_DIGEST, legacy.is_module),
    "editables": (DIGEST, legacy.is_rebuild),
    "builders": (_NAMED_DIGEST, legacy.is_builder),
    "toolchains": (DIGEST, legacy.is_toolchain),
    "torches": (r"\d[\w.+]*", legacy.is_torch),  # such as 2.8.0+cu126
    "pythons": (r"3\.\d+t?|micromamba", legacy.is_python),  # such as 3.12 or 3.13t
}
# Small bookkeeping files, mostly of ccache and py-rattler. `cache clean` neither removes them nor
# reports them as the user's.
_HOUSEKEEPING = {"objects": ("lock", "tmp", MARKER, SUBDIRECTORY), "packages": (".cache.lock",)}
_BLOCK_BYTES = 512  # the unit of `st_blocks`


def entries(cache: Path, kind: str) -> list[Path]:
    """Return the files and directories of one kind that hatch-cuda made, in the order to remove.

    A lock file or list that proves an entry to be ours comes after that entry. A symlink, and
    everything behind it, belongs to the user.
    """
    folder = cache / kind
    if folder.is_symlink():
        return []
    if kind == "objects":
        return list(object_files(folder))
    if kind == "packages":
        return _packages(cache)
    if kind == "editables":  # has one more level: a directory for each checkout
        found: list[Path] = []
        for checkout in _children(folder):
            if re.fullmatch(_NAMED_DIGEST, checkout.name):
                found += _ours_in(checkout, kind)
        return found
    return list(_ours_in(folder, kind))


def others(cache: Path, kind: str, ours: Iterable[Path]) -> list[Path]:
    """Return the paths in a kind's directory that neither are, nor contain, one of `ours`."""
    folder = cache / kind
    known = {folder / name for name in _HOUSEKEEPING.get(kind, ())}
    for entry in ours:
        known.add(entry)
        known.update(entry.parents)
    _log_symlinks(folder)
    unknown = [path for path in _children(folder) if path not in known]
    for path in unknown:
        console.debug(f"leaving {path} alone: nothing proves that hatch-cuda made it")
    return unknown


def _log_symlinks(folder: Path) -> None:
    for path in [folder] if folder.is_symlink() else sorted(folder.glob("*")):
        if path.is_symlink():
            console.debug(f"leaving {path} alone: it is a symlink, and hatch-cuda makes none there")


def _children(folder: Path) -> list[Path]:
    """Return a directory's contents, without listing or following any symlink."""
    if folder.is_symlink():
        return []
    return sorted(path for path in folder.glob("*") if not path.is_symlink())


def _packages(cache: Path) -> list[Path]:
    claimed = packages.claimed(cache)
    found = packages.unfinished(cache)
    found += [path for path in _children(cache / "packages") if path.name in claimed]
    # Remove the lists of names too, or they would claim files that the user later gives such names.
    own_list = cache / "packages" / packages.LIST
    if first_bytes(own_list) is not None:
        found.append(own_list)
    if legacy.claimed_packages(cache):
        found.append(cache / legacy.PACKAGE_LIST)
    return found


def _ours_in(folder: Path, kind: str) -> Iterator[Path]:
    for path in _children(folder):
        if path.is_dir():
            if is_our_folder(path, kind):
                yield path
        elif path.suffix == ".lock":
            content = first_bytes(path)
            # hatch-cuda 0.1.0 left its lock files empty.
            unsigned_but_ours = content == b"" and is_our_folder(path.with_suffix(""), kind)
            if content == LOCK_SIGNATURE or unsigned_but_ours:
                yield path


def is_our_folder(folder: Path, kind: str) -> bool:
    """Return True if hatch-cuda provably made this directory."""
    if folder.is_symlink():
        return False
    if folder.name.startswith(PARTIAL) or is_marked(folder):
        return True
    # A lock file with our signature also proves a directory whose name ends in a digest: we
    # computed that digest, so a directory of the user's would not have the name.
    signed = first_bytes(lock_file(folder)) == LOCK_SIGNATURE
    if signed and re.fullmatch(rf"(.+-)?{DIGEST}", folder.name):
        return True
    if kind not in _FOLDERS:
        return False
    name_pattern, has_our_contents = _FOLDERS[kind]
    try:
        if re.fullmatch(name_pattern, folder.name):
            return has_our_contents(folder)
        return legacy.is_partial(folder)
    except (OSError, ValueError, LookupError, TypeError):
        return False


def size(paths: Iterable[Path], counted: set[int]) -> int:
    """Return the disk space that the paths use, in bytes, and add their inodes to `counted`.

    Each inode counts once, since a toolchain's files are hard links into the unpacked packages.
    """
    total = 0
    for path in paths:
        for file in _with_files_inside(path):
            with contextlib.suppress(OSError):  # a running build may have removed the file
                status = os.lstat(file)
                if status.st_ino not in counted:
                    blocks = getattr(status, "st_blocks", None)  # not on Windows
                    total += status.st_size if blocks is None else blocks * _BLOCK_BYTES
                    counted.add(status.st_ino)
    return total


def _with_files_inside(path: Path) -> Iterator[str]:
    yield str(path)
    for directory, _, names in os.walk(path):
        for name in names:
            yield f"{directory}/{name}"


def remove(entry: Path, cache: Path) -> None:
    """Delete an entry, and any parent directories below its kind's that become empty.

    A directory is renamed first, so that an interrupted removal leaves no incomplete entry.
    """
    if not entry.is_dir():
        entry.unlink()
    elif entry.name.startswith(PARTIAL):
        shutil.rmtree(entry)
    else:
        trash = Path(tempfile.mkdtemp(prefix=PARTIAL, dir=entry.parent))
        entry.rename(trash / entry.name)
        shutil.rmtree(trash)
    with contextlib.suppress(OSError):  # stops at the first parent that is not empty
        for parent in entry.relative_to(cache).parents[:-2]:
            (cache / parent).rmdir()
