"""Choose ccache's directory in the cache, and recognise ccache's files.

ccache's subdirectories have names such as `1`, which prove nothing, so each file is checked.
"""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.cache.marks import MARKER, first_bytes, mark
from hatch_cuda.cache.work import work_folder

# The subdirectory of `objects` that ccache gets if the user has files in `objects` itself.
SUBDIRECTORY = "hatch-cuda"
# A ccache entry starts with these bytes, and its name starts with a hash in base 32.
_ENTRY_MAGIC = b"\xcc\xac"
_ENTRY_NAME = re.compile(r"[0-9a-v]{28}")
# ccache's bookkeeping files.
_OTHER_NAMES = re.compile(r"stats|CACHEDIR\.TAG|\.cleaned|inode-cache-\d+\.v\d+")


def object_folder(root: Path) -> Path:
    """Return ccache's directory: `objects`, or a subdirectory if the user has files there.

    To make room, ccache deletes any old file in `0` to `f` and `tmp`, whoever wrote it.
    """
    folder = root / "objects"
    if not folder.is_dir():
        folder = work_folder(root) / "objects"
    if (folder / SUBDIRECTORY).is_dir():
        return folder / SUBDIRECTORY
    if not (folder / MARKER).exists():
        # Check the marker again after the search. Another build may have written it meanwhile,
        # and the unknown files may be temporary files of that build's ccache.
        if _has_users_files(folder) and not (folder / MARKER).exists():
            console.debug(f"ccache gets a subdirectory of {folder}, which holds other files")
            return work_folder(root) / "objects" / SUBDIRECTORY
        with contextlib.suppress(OSError):  # the marker only lets later builds skip the search
            folder.mkdir(parents=True, exist_ok=True)
            mark(folder, folder.name)
    return folder


def _has_users_files(folder: Path) -> bool:
    for path in (*folder.glob("[0-9a-f]/**/*"), *folder.glob("tmp/**/*")):
        known = _ENTRY_NAME.match(path.name) or _OTHER_NAMES.fullmatch(path.name)
        if not (known or path.is_dir()):
            return True
    return False


def object_files(objects: Path) -> Iterator[Path]:
    """Yield the files that are ccache's by both name and content, and are not behind a symlink."""
    for folder in objects, objects / SUBDIRECTORY:
        for path in folder.glob("[0-9a-f]/**/*"):
            no_symlink = path.resolve() == objects.resolve() / path.relative_to(objects)
            if no_symlink and _is_ccache_file(path):
                yield path


def _is_ccache_file(file: Path) -> bool:
    start = first_bytes(file) or b""
    if file.name == "stats":
        return bool(re.fullmatch(rb"(\d+\n){30,}", start))  # one counter a line
    if file.name == "CACHEDIR.TAG":
        return b"created by ccache" in start
    return bool(_ENTRY_NAME.match(file.name)) and start.startswith(_ENTRY_MAGIC)
