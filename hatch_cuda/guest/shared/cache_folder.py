"""The cache's lock files, and a spare directory for when the usual one cannot be written to."""

from __future__ import annotations

import os
import stat
import sys
import tempfile
from pathlib import Path
from typing import Iterable

from ..runtime._errors import Error


def lock_file(folder: Path) -> Path:
    """Return the file that a process locks while it works on a directory of the cache."""
    return folder.with_name(f"{folder.name}.lock")


def is_writable(folder: Path) -> bool:
    """Tell whether files can be made in a directory, which need not exist yet."""
    nearest = nearest_existing(folder)
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def nearest_existing(folder: Path) -> Path:
    """Return the directory if it exists and is visible to us, else its nearest such parent."""
    visible = (path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    return next(visible, Path(folder.anchor))


def spare_cache(torch_folders: Iterable[str | None]) -> Path:
    """Return a cache in the first writable of torch's build directories, else a temporary one."""
    for folder in filter(None, torch_folders):
        spare = Path(folder, "hatch-cuda")
        # torch leaves the ~ in place if there is no home.
        if spare.is_absolute() and "~" not in spare.parts and is_writable(spare):
            return spare
    return _private_folder()


def _private_folder() -> Path:
    """Return this user's cache in the temporary directory.

    Its name can be guessed and it will hold programs, so it is refused if others could write to it.
    """
    if sys.platform == "win32":  # where each user has a temporary directory
        return Path(tempfile.gettempdir(), "hatch-cuda")
    what = "cannot find a directory for the cache"
    next_step = "set HATCH_CUDA_CACHE to a directory that you may write to."
    try:
        folder = Path(tempfile.gettempdir(), f"hatch-cuda-{os.geteuid()}")
        folder.mkdir(0o700, exist_ok=True)
        status = folder.lstat()
    except OSError as error:
        cause = f"neither the usual one nor a temporary one can be made: {error}."
        raise Error(what, cause, next_step, code="read-only-cache") from None
    shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    if shared or status.st_uid != os.geteuid() or not stat.S_ISDIR(status.st_mode):
        cause = f"the usual one cannot be written to, and {folder} is not yours alone."
        raise Error(what, cause, next_step, code="read-only-cache")
    return folder
