"""Turn the arguments of torch.utils.cpp_extension into the keys of a module's config.

This runs inside the user's program, so it needs only the standard library.
"""

import os
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

Keys = dict[str, tuple[str, ...]]
"""Arguments for `config.model.Module`."""

# What cpp_extension adds to every extension, and the pipeline adds in its own way.
_TORCH_LIBRARIES = {"c10", "c10_cuda", "torch", "torch_cpu", "torch_cuda", "torch_python", "cudart"}
_LINKED = (".a", ".o", ".so")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl")


def load_keys(arguments: Mapping[str, Any], root: Path) -> Keys:
    """Translate the arguments of `load`, by name. Paths inside `root` become relative to it.

    Relative paths start from the current folder, as they do for torch.
    """
    sources = arguments["sources"]
    sources = _sources([sources] if isinstance(sources, str | os.PathLike) else sources, root)
    return dict(  # noqa: C408
        sources=sources,
        include_dirs=_folders(arguments.get("extra_include_paths") or (), root),
        cxx_flags=_flags([*_shell_words(arguments.get("extra_cflags")), *_as_cxx(sources)], root),
        nvcc_flags=_flags(_shell_words(arguments.get("extra_cuda_cflags")), root),
        link_flags=_flags(_shell_words(arguments.get("extra_ldflags")), root),
    )


def extension_keys(extension: Any, command: Any, root: Path) -> Keys:
    """Translate a setuptools Extension, leaving out what CUDAExtension added to it.

    `command` is the finalised build_ext, whose options hold for every extension. Relative paths
    start from the current folder, which is that of setup.py.
    """
    sources = _sources(extension.sources, root)
    include_dirs, library_dirs = (
        [*own, *(folder for folder in shared if not _is_pythons(Path(folder)))]
        for own, shared in (
            (extension.include_dirs, command.include_dirs),
            (extension.library_dirs, command.library_dirs),
        )
    )
    macros = [*(command.define or ()), *extension.define_macros]
    libraries = [*extension.libraries, *command.libraries]
    given = extension.extra_compile_args or []
    cxx, nvcc = (
        (given.get("cxx") or [], given.get("nvcc") or [])
        if isinstance(given, Mapping)
        else (given, given)
    )
    undefined = [f"-U{name}" for name in (*(command.undef or ()), *extension.undef_macros)]
    # Under setuptools C++ sources get Python's own flags too, and CUDA sources do not.
    python = [] if "NDEBUG" in extension.undef_macros else ["-DNDEBUG"]
    language = _as_cxx(sources) if command.use_ninja else []
    # The device link that cpp_extension is asked for follows from -rdc here.
    relocatable = ["-rdc=true"] if isinstance(given, Mapping) and "nvcc_dlink" in given else []
    link = [
        *extension.extra_objects,
        *(command.link_objects or ()),
        *(f"-L{folder}" for folder in library_dirs),
        *(f"-Wl,-rpath,{folder}" for folder in (*extension.runtime_library_dirs, *command.rpath)),
        *extension.extra_link_args,
    ]
    return dict(  # noqa: C408
        sources=sources,
        include_dirs=_folders(include_dirs, root),
        defines=tuple(
            name if value in ([], [None]) else f"{name}={value[0]}" for name, *value in macros
        ),
        cxx_flags=_flags([*python, "-fwrapv", *undefined, *cxx, *language], root),
        nvcc_flags=_flags([*undefined, *nvcc, *relocatable], root),
        link_flags=_flags(link, root),
        libraries=tuple(name for name in libraries if name not in _TORCH_LIBRARIES),
    )


def _as_cxx(sources: Iterable[str]) -> list[str]:
    """torch's build.ninja gives C sources to the C++ compiler, and their linkage depends on it."""
    return ["-xc++"] if any(name.endswith(".c") for name in sources) else []


def _is_pythons(folder: Path) -> bool:
    """Tell whether build_ext itself has added it: a venv's `include`, or Python's `lib`."""
    return (folder.parent / "pyvenv.cfg").is_file() or any(folder.glob("libpython3*"))


def _path(path: Any, root: Path) -> str:
    absolute = Path(os.path.abspath(path))  # noqa: PTH100 (`..` is folded, links are kept)
    return str(absolute.relative_to(root) if absolute.is_relative_to(root) else absolute)


def _sources(paths: Iterable[Any], root: Path) -> tuple[str, ...]:
    names = (_path(path, root) for path in paths)
    return tuple(dict.fromkeys(name for name in names if not name.endswith(_HEADERS)))


def _folders(paths: Iterable[Any], root: Path) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_path(path, root) for path in paths if _is_own_folder(path)))


def _is_own_folder(path: Any) -> bool:
    """Leave out what a compiler would pass over, and the folders that the pipeline supplies."""
    folder = Path(path).absolute()
    supplied = (
        *("cuda_runtime.h", "libcudart.so", "libcuda.so"),
        *("ATen/ATen.h", "torch/all.h", "THCAtomics.cuh", "libc10.so"),
        *("Python.h", "stdio.h", "libc.so"),
    )
    return folder.is_dir() and not any((folder / name).exists() for name in supplied)


def _shell_words(flags: Iterable[Any] | str | None) -> list[str]:
    """Split `load`'s flags as the shell does that torch pastes them into."""
    words = []
    for flag in map(str, [flags] if isinstance(flags, str) else flags or ()):
        try:
            words += shlex.split(flag)
        except ValueError:
            words.append(flag)
    return words


def _flags(flags: Iterable[Any], root: Path) -> tuple[str, ...]:
    """Make the paths among flags independent of the current folder."""
    kept: list[str] = []
    words = iter(map(str, flags))
    for word in words:
        if option := next((o for o in ("-I", "-L", "-isystem") if word.startswith(o)), None):
            folder = word.removeprefix(option).lstrip("= ") or next(words, "")
            if folder and _is_own_folder(folder):
                kept.append(option + _path(folder, root))
        elif not word.startswith("-") and word.endswith(_LINKED + _HEADERS):
            kept.append(_path(word, root) if Path(word).is_file() else word)
        elif not (word.startswith("-l") and word[2:] in _TORCH_LIBRARIES):
            kept.append(word)
    return tuple(kept)
