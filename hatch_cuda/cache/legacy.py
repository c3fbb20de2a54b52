"""Recognise cache entries that have no marker file, as hatch-cuda 0.1.0 wrote them, by content.

Each `is_*` function may raise OSError, ValueError, LookupError or TypeError. All of these mean
that hatch-cuda did not make the directory.
"""

import csv
import json
import os
import re
from collections.abc import Set
from pathlib import Path

from hatch_cuda.cache.marks import first_bytes
from hatch_cuda.guest.shared.cache_folder import lock_file

DIGEST = "[0-9a-f]{16}"
PACKAGE_LIST = "packages.txt"


def is_build(folder: Path) -> bool:
    ninja = first_bytes(folder / "build.ninja") or b""
    return _has_lock(folder) and ninja.startswith(b"# Written by hatch-cuda.")


def is_module(folder: Path) -> bool:
    """Recognise a module built by `run`: each record names a directory after the binary's hash."""
    records = list(folder.glob("*.json"))
    for record in records:
        built = json.loads(record.read_bytes())["built"]
        if Path(built["file"]).parent.name != built["sha256"][:16]:
            return False
    return bool(records) and _has_lock(folder)


def is_headers(folder: Path) -> bool:
    sizes, _ = json.loads((folder / "index.json").read_bytes())
    return isinstance(sizes, dict) and bool(sizes) and _files(folder) == {*sizes, "index.json"}


def is_rebuild(folder: Path) -> bool:
    record = json.loads((folder / "record.json").read_bytes())
    return {"format", "install", "variables", "target", "config", "modules"} <= set(record)


def is_builder(folder: Path) -> bool:
    name, version, _ = folder.name.rsplit("-", 2)
    wanted = f"{name.replace('-', '_')}-{version}.dist-info".lower()
    return any(path.name.lower() == wanted for path in folder.glob("lib/python/site-packages/*"))


def is_toolchain(folder: Path) -> bool:
    return (folder / "hatch-cuda-inventory.json").is_file()


def is_torch(folder: Path) -> bool:
    """Return True for a directory with only the torch that it is named for, as uv installed it."""
    dist_info = folder / f"torch-{folder.name}.dist-info"
    if (dist_info / "INSTALLER").read_bytes().strip() != b"uv":
        return False
    rows = csv.reader((dist_info / "RECORD").read_text(encoding="utf-8").splitlines())
    sizes = {name: size for name, _, size in rows}
    for name in _files(folder) - {".lock"}:
        if "__pycache__/" not in name and sizes[name] not in ("", _size(folder / name)):
            return False
    return True


def is_python(folder: Path) -> bool:
    if folder.name != "micromamba":
        return (folder / "conda-meta/hatch-cuda-finished").is_file()
    # micromamba's package cache is ours if one of our Pythons was installed from it.
    if _names(folder) != {"pkgs"}:
        return False
    for record in folder.parent.glob("*/conda-meta/python-*.json"):
        if is_python(record.parents[1]) and b"/pythons/micromamba/pkgs/" in record.read_bytes():
            return True
    return False


def is_partial(folder: Path) -> bool:
    """Return True for an unfinished directory that a killed process left behind."""
    # `\w{8}` is the random part of a name from `tempfile`.
    if re.fullmatch(r"\.partial-\w{8}", folder.name):
        return _names(folder) == {"folder"}
    if re.fullmatch(rf"{DIGEST}\.partial-\w{{8}}", folder.name):
        names = _names(folder)
        return bool(names) and names <= {"headers", "prefix", "packages", "damaged"}
    return False


def is_download(folder: Path, claimed: Set[str]) -> bool:
    """Return True for an unfinished download that holds only files with `claimed` names."""
    if not re.fullmatch(r"\.download-\w{8}", folder.name):
        return False
    names = _names(folder)
    return bool(names) and names <= claimed


def claimed_packages(cache: Path) -> set[str]:
    """Return the file names that packages.txt lists as ours, or none if it is the user's file."""
    text = (first_bytes(cache / PACKAGE_LIST, -1) or b"").decode("latin-1")
    # Our list has an empty first line, and then one NAME-VERSION-BUILD a line.
    stems = text.split("\n")[1:]
    if not text.startswith("\n") or not all(re.fullmatch(r"\S+-\S+-\S+", stem) for stem in stems):
        return set()
    names: set[str] = set()
    for stem in stems:
        names.update([stem, f"{stem}.conda", f"{stem}.tar.bz2", f"{stem}.lock"])
    return names


def _has_lock(folder: Path) -> bool:
    """Return True if a lock file lies beside the directory. A copy made by the user has none."""
    return first_bytes(lock_file(folder)) is not None


def _size(file: Path) -> str:
    return str(file.lstat().st_size)


def _names(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("*")}


def _files(folder: Path) -> set[str]:
    """Return the relative path of every file under a directory."""
    files = set()
    for directory, _, names in os.walk(folder):
        for name in names:
            files.add(Path(directory, name).relative_to(folder).as_posix())
    return files
