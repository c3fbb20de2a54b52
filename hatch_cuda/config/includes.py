"""Find the project's files that its sources include, without a compiler."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_INCLUDE = re.compile(
    rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*["<]([^">\r\n]+)', re.MULTILINE
)


def reachable(files: Iterable[Path], include_dirs: Sequence[Path]) -> set[Path]:
    """Return `files` and all that they may include, whichever way their `#if`s go."""
    found: dict[Path, Path] = {}
    pending = list(files)
    while pending:
        file = pending.pop()
        if found.setdefault(file.resolve(), file) is not file:
            continue
        for name in _INCLUDE.findall(file.read_bytes()):
            options = (folder / os.fsdecode(name) for folder in (file.parent, *include_dirs))
            pending += [Path(os.path.normpath(p)) for p in options if os.path.isfile(p)][:1]  # noqa: PTH113
    return set(found.values())
