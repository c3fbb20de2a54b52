"""Follow the compiler's search for the project's files, whichever way their `#if`s go."""

import functools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

_LOOKUP = re.compile(
    rb'(?:^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include|__has_include[ \t]*\()[ \t]*(["<])([^">\r\n]+)',
    re.MULTILINE,
)


class Search(NamedTuple):
    files: list[Path]
    """Those that it started from, and all that they may include."""
    absent: set[Path]
    """The places that are tried in vain. A new file there would be included."""
    found: list[tuple[str, int]]
    """In turn, each name that was found, and how many places came before. It holds no path."""


class Includes:
    def __init__(self, include_dirs: Sequence[Path]) -> None:
        self._folders = include_dirs
        self._direct = functools.cache(self._read)
        self._identity = functools.cache(Path.resolve)

    def search(self, starts: Iterable[Path]) -> Search:
        whole = Search([], set(), [])
        seen = set()
        pending = list(starts)
        while pending:
            if self._identity(file := pending.pop()) not in seen:
                seen.add(self._identity(file))
                direct = self._direct(file)
                whole.files.append(file)
                whole.absent.update(direct.absent)
                whole.found.extend(direct.found)
                pending += direct.files
        return whole

    def _read(self, file: Path) -> Search:
        direct = Search([], set(), [])
        for quote, raw in _LOOKUP.findall(file.read_bytes()):
            name = os.fsdecode(raw)
            beside = [file.parent] if quote == b'"' else []
            for number, folder in enumerate([*beside, *self._folders]):
                if os.path.isfile(place := folder / name):  # noqa: PTH113 (it never raises)
                    plain = Path(os.path.normpath(place))
                    # `..` behind a link leads elsewhere than the text says.
                    direct.files.append(plain if plain.is_file() else place)
                    direct.found.append((name, number))
                    break
                direct.absent.add(place)
        return direct


def reachable(files: Iterable[Path], include_dirs: Sequence[Path]) -> set[Path]:
    return set(Includes(include_dirs).search(files).files)
