"""Recognise a file by its code. `python fingerprints.py FILE...` prints lines for known.txt."""

import functools
import os
import re
import sys
from collections.abc import Iterable

# Copies in other repositories differ in their licence headers, line ends and imports.
_IGNORED_IN_PYTHON = re.compile(rb"\s*(#.*)?|(from [\w.]+ )?import [\w., ]+")
_IGNORED_IN_CXX = re.compile(rb"\s*(//.*)?")
_HEADER = re.compile(rb"\A(\xef\xbb\xbf)?(\s*/\*.*?\*/)?", re.DOTALL)


def fingerprint(path: str) -> str:
    """Return the file's name and a digest of its code."""
    import hashlib  # slow to import, and most programs never come here

    ignored = _IGNORED_IN_PYTHON if path.endswith(".py") else _IGNORED_IN_CXX
    with open(path, "rb") as file:
        lines = map(bytes.rstrip, _HEADER.sub(b"", file.read()).splitlines())
    code = b"\n".join(line for line in lines if not ignored.fullmatch(line))
    return f"{os.path.basename(path)} {hashlib.sha256(code).hexdigest()[:16]}"


@functools.cache
def known() -> set[str]:
    with open(os.path.join(os.path.dirname(__file__), "known.txt"), encoding="utf-8") as file:
        return {line.partition("#")[0].strip() for line in file}


def first_unknown(paths: Iterable[str]) -> str | None:
    return next((path for path in paths if fingerprint(path) not in known()), None)


if __name__ == "__main__":
    print(*map(fingerprint, sys.argv[1:]), sep="\n")
