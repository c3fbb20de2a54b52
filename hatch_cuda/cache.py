"""A build's claim on the cache folder."""

import contextlib
import functools
import os
import tempfile
from pathlib import Path
from typing import IO

from hatch_cuda import console

IN_USE = "in-use.lock"


@functools.cache
def hold(cache: Path) -> IO[bytes] | None:
    """Keep `cache clean` waiting until this process ends. The result stays open in the memo."""
    import fcntl  # absent on Windows, where this module must still import

    with contextlib.suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
        (cache / IN_USE).touch()
    try:
        file = (cache / IN_USE).open("rb")
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            console.say("waiting for another process, which is cleaning the cache")
            fcntl.flock(file, fcntl.LOCK_SH)
    except OSError:  # the cache is read-only, or its file system has no locks
        return None
    return file


@functools.cache
def work_folder(cache: Path) -> Path:
    """Return where builds write: the cache, or a temporary folder if that is read-only."""
    builds = cache / "builds"
    if os.access(next(path for path in (builds, *builds.parents) if path.exists()), os.W_OK):
        return cache
    console.say(f"{cache} is read-only, so this build is made in a temporary folder")
    return Path(tempfile.mkdtemp(prefix="hatch-cuda-"))
