"""Find the source files and include directories that a module's configuration names."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from hatch_cuda.config.model import Module, Project, table_name
from hatch_cuda.errors import Error
from hatch_cuda.guest.runtime._flags import compiles_as_cuda
from hatch_cuda.guest.runtime._sources import HEADER_SUFFIXES, LANGUAGES, matching_files

# A file with one of these suffixes is compiled only if `sources` lists it by name, not by a glob.
_RARE_LANGUAGES = {".C": "c++", ".c++": "c++", ".cp": "c++", ".CPP": "c++", ".cuh": "cuda"}
_MAX_LISTED_NAMES = 8


@dataclass(frozen=True)
class Sources:
    """A module's inputs, as absolute paths in an order that does not depend on the file system."""

    files: tuple[Path, ...]
    include_dirs: tuple[Path, ...]
    generated: Path | None = None
    """The directory that the module's `generate` script has filled."""
    generator: Mapping[Path, str | None] = field(default_factory=dict)
    """The digests of that script and its inputs."""


def language_of(source: Path) -> str:
    return (LANGUAGES | _RARE_LANGUAGES)[source.suffix]


def is_compiled(name: str, module: Module) -> bool:
    """Return True if a file that `sources` lists by name is compiled, and False for a header."""
    suffix = Path(name).suffix
    if suffix == ".cuh":
        return compiles_as_cuda(module.nvcc_flags)
    return suffix in LANGUAGES or suffix in _RARE_LANGUAGES


def absolute_path(root: Path, path: str) -> Path:
    """Return a user's path as an absolute one, without following links."""
    return Path(os.path.normpath(root / path.replace("\\", "/")))


def find_sources(project: Project) -> dict[str, Sources]:
    """Return the project's own files for each of `Config.parts`."""
    root = project.root
    sources = {}
    for name, module in project.config.parts.items():
        of_groups: set[Path] = set()
        for group in module.groups.values():
            for pattern in group.sources:
                of_groups.update(_matches(root, pattern))
        files = _files(root, name, module, of_groups)
        sources[name] = Sources(files, _include_dirs(root, name, module))
        generator_files(root, name, module)  # report a missing one before anything is built
    return sources


def generator_files(root: Path, name: str, module: Module) -> list[Path]:
    """Return a module's `generate` script and its inputs, or nothing if it has none."""
    if not module.generate:
        return []
    files = []
    for pattern in module.generate.script, *module.generate.inputs:
        if not (matches := _matches(root, pattern)):
            raise Error(
                f"no file matches `{pattern}`",
                f"`{table_name(name)}.generate` lists it, and its paths start from {root}.",
                missing_path_advice(root, absolute_path(root, pattern)),
                code="missing-source",
            )
        files += matches
    return files


def _matches(root: Path, pattern: str) -> list[Path]:
    return sorted(Path(os.path.normpath(root / name)) for name in matching_files(root, pattern))


def _excluded(root: Path, module: Module) -> set[Path]:
    excluded: set[Path] = set()
    for entry in module.exclude:
        if entry:  # an empty entry would give `/**/*`, which searches the whole disk
            excluded.update(_matches(root, entry))
            excluded.update(_matches(root, f"{entry}/**/*"))
    return excluded


def _files(root: Path, name: str, module: Module, of_groups: Collection[Path]) -> tuple[Path, ...]:
    key = f"`{table_name(name)}.sources`"
    excluded = _excluded(root, module)
    files: dict[Path, None] = {}  # an ordered set
    for pattern in module.sources:
        matches = _matches(root, pattern)
        if not matches:
            raise Error(
                f"no source file matches `{pattern}`",
                f"{key} lists it, and its paths start from {root}.",
                missing_path_advice(root, absolute_path(root, pattern)),
                code="missing-source",
            )
        if matches == [absolute_path(root, pattern)] and is_compiled(pattern, module):
            files[matches[0]] = None
        elif not any(path.suffix in (*LANGUAGES, *HEADER_SUFFIXES) for path in matches):
            raise Error(
                f"cannot compile {matches[0].name}",
                f"{key} lists `{pattern}`, but sources end in {', '.join(LANGUAGES)}.",
                "rename the file, or remove the entry.",
                code="unknown-source-type",
            )
        files |= {path: None for path in matches if path.suffix in LANGUAGES}
    kept = tuple(path for path in files if path not in excluded)
    if not kept and (module.sources or not module.generate):
        raise Error(
            f"{name} has nothing to compile",
            f"{key} holds no source file" + (" that `exclude` leaves in." if excluded else "."),
            'list its sources, like ["csrc/*.cpp", "csrc/*.cu"].',
            code="missing-source",
        )
    return tuple(path for path in kept if path not in of_groups)


def _include_dirs(root: Path, name: str, module: Module) -> tuple[Path, ...]:
    for entry in module.include_dirs:
        folder = absolute_path(root, entry)
        if not folder.is_dir():
            raise Error(
                f"the include directory `{entry}` does not exist",
                f"`{table_name(name)}.include-dirs` lists it, and its paths start from {root}.",
                missing_path_advice(root, folder),
                code="missing-include-dir",
            )
    return tuple(absolute_path(root, entry) for entry in module.include_dirs)


def submodule_advice(root: Path, path: Path) -> str | None:
    """Return advice on fetching `path` if it seems to be in an empty git submodule, else None."""
    folder = _nearest_folder(path)
    has_submodules = any((parent / ".gitmodules").is_file() for parent in (root, *root.parents))
    if not has_submodules or any(folder.iterdir()):
        return None
    return fetch_submodule_advice(folder, root)


def fetch_submodule_advice(folder: Path, root: Path) -> str:
    return (
        f"{os.path.relpath(folder, root)} is empty, like a git submodule that was never fetched; "
        "run `git submodule update --init --recursive`."
    )


def missing_path_advice(root: Path, path: Path) -> str:
    """Return the next step for a path that does not exist, with what its directory does hold."""
    folder = _nearest_folder(path)
    names = sorted(entry.name for entry in folder.iterdir() if not entry.name.startswith("."))
    if len(names) > _MAX_LISTED_NAMES:
        names = [*names[:_MAX_LISTED_NAMES], "..."]
    listing = ", ".join(names) or "nothing"
    where = "the project's directory" if folder == root else os.path.relpath(folder, root)
    return submodule_advice(root, path) or f"correct the entry; {where} holds {listing}."


def _nearest_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.is_dir())
