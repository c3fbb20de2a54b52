"""The cache folder: a build's claim on it, what it holds, and cleaning it."""

import atexit
import contextlib
import functools
import glob
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from hatch_cuda import console
from hatch_cuda.errors import Error

IN_USE = "in-use.lock"
_PACKAGE_LIST = "packages.txt"

_DIGEST = "[0-9a-f]{16}"
_PARTIAL = re.compile(rf"(?:(?:{_DIGEST})?\.partial|\.download)-\w{{8}}")


class Kind(NamedTuple):
    """A folder of the cache. HATCH_CUDA_CACHE may be one that holds the user's files too."""

    holds: str
    downloaded: bool
    """Or otherwise beyond what a build without a network can make again."""
    names: str
    """The entries that we make there. Packages have any name, so those are listed instead."""
    proof: str = ""
    """Where names say too little: a file that we make with each entry, by its place from it."""


KINDS = {
    "builds": Kind("build folders and logs", False, rf".+-{_DIGEST}(\.lock)?"),
    "objects": Kind("ccache's compiled files", False, "[0-9a-f]", "{name}/**/stats"),
    "headers": Kind("lean copies of torch's headers", False, _DIGEST),
    "modules": Kind("modules built by `run`", False, rf".+-{_DIGEST}(\.lock)?"),
    "editables": Kind("rebuilds of editable installs", False, rf".+-{_DIGEST}"),
    "builders": Kind("copies of hatch-cuda for editable installs", True, rf".+-{_DIGEST}"),
    "toolchains": Kind("compilers", True, rf"{_DIGEST}(\.lock)?"),
    "packages": Kind("conda packages", True, ""),
    "torches": Kind("torches for `matrix`", True, r"\d[\w.+]*", "{name}/torch/version.py"),
    "pythons": Kind("Pythons for `matrix`", True, r"3\.\d+t?|micromamba", "micromamba/pkgs"),
}


@functools.cache
def hold(cache: Path) -> IO[bytes] | None:
    """Keep `cache clean` out until this process ends. The result stays open in the memo."""
    import fcntl  # absent on Windows, where this module must still import

    try:
        file = _open_lock(cache)
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            console.say("waiting for another process, which is cleaning the cache")
            fcntl.flock(file, fcntl.LOCK_SH)
    except OSError:  # the cache is read-only, or its file system has no locks
        return None
    return file


def _open_lock(cache: Path) -> IO[bytes]:
    """NFS grants an exclusive lock only to a writer, and a shared one only to a reader."""
    with contextlib.suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
        return (cache / IN_USE).open("a+b")
    return (cache / IN_USE).open("rb")


def is_writable(folder: Path) -> bool:
    """Tell whether files can be made in a folder, which need not exist yet."""
    return os.access(next(path for path in (folder, *folder.parents) if path.exists()), os.W_OK)


@functools.cache
def work_folder(cache: Path) -> Path:
    """Return where builds write: the cache, or a temporary folder if that is read-only."""
    if is_writable(cache / "builds"):
        return cache
    console.say(f"{cache} is read-only, so this build is made in a temporary folder")
    folder = Path(tempfile.mkdtemp(prefix="hatch-cuda-"))
    atexit.register(_remove_if_empty, folder)  # a failed build leaves its log there
    return folder


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def claim_packages(cache: Path, stems: Iterable[str]) -> None:
    """Note the packages, as NAME-VERSION-BUILD, that are about to be put into the cache."""
    new = sorted(set(stems) - _claimed(cache))
    with (cache / _PACKAGE_LIST).open("a", encoding="utf-8") as file:
        file.write("".join(f"\n{stem}" for stem in new))


def _claimed(cache: Path) -> set[str]:
    try:
        return set((cache / _PACKAGE_LIST).read_text(encoding="utf-8", errors="replace").split())
    except FileNotFoundError:
        return set()


def unfinished_packages(cache: Path) -> list[Path]:
    """Return what killed downloads left, and the folders in which py-rattler unpacks."""
    claimed = _claimed(cache)
    hidden = cache.glob("packages/.*")
    return [path for path in hidden if _PARTIAL.fullmatch(path.name) or path.name[1:-6] in claimed]


def entries(cache: Path, kind: str) -> list[Path]:
    """Return what we made of one kind. A link is the user's, and so is all behind it."""
    folder, about = cache / kind, KINDS[kind]
    if folder.is_symlink() or not folder.is_dir():
        return []

    listed = set()
    if kind == "packages":
        ends = ("", ".conda", ".tar.bz2", ".lock")
        listed = {stem + end for stem in _claimed(cache) for end in ends}
        listed |= {path.name for path in unfinished_packages(cache)}

    def is_ours(name: str) -> bool:
        if name in listed or _PARTIAL.fullmatch(name):
            return True
        if not re.fullmatch(about.names, name):
            return False
        return not about.proof or any(folder.glob(about.proof.format(name=glob.escape(name))))

    return sorted(path for path in folder.iterdir() if is_ours(path.name) and not path.is_symlink())


def size(paths: Iterable[Path], counted: set[int]) -> int:
    """Return the bytes on disk. Toolchains share their files with packages, by hard links."""
    total = 0
    for path in paths:
        inside = (f"{top}/{name}" for top, _, names in os.walk(path) for name in names)
        for file in (str(path), *inside):
            with contextlib.suppress(OSError):  # a build may be at work
                status = os.lstat(file)
                total += 0 if status.st_ino in counted else status.st_blocks * 512
                counted.add(status.st_ino)
    return total


@contextlib.contextmanager
def unused(cache: Path, force: bool) -> Iterator[None]:
    """Keep builds out. `force` is for a file system on which there is no telling."""
    try:
        import fcntl
    except ImportError:  # Windows, where nothing is built
        yield
        return

    what = f"cannot clean {cache}"
    with _open_lock(cache) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Error(what, "a build is using it.", "try again when that has ended.") from None
        except OSError:
            if not force:
                cause = "its file system has no locks, so a running build cannot be seen."
                raise Error(what, cause, "make sure that none is, and add --force.") from None
        yield


def remove(entry: Path) -> None:
    """A folder loses its name first, so that an interrupted removal leaves no half of it."""
    if not entry.is_dir():
        entry.unlink()
    elif _PARTIAL.fullmatch(entry.name):
        shutil.rmtree(entry)
    else:
        doomed = Path(tempfile.mkdtemp(prefix=".partial-", dir=entry.parent))
        shutil.rmtree(entry.replace(doomed))
