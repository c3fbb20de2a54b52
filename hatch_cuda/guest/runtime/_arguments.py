"""Turn the arguments of torch.utils.cpp_extension into the keys of a module's config.

`run`, `init` and `replaces-load` all use this module, so that a call means the same to each.
"""

from __future__ import annotations

import os
import re
import shlex
import sysconfig
from pathlib import Path
from typing import Any, Dict, Iterable, Iterator, Mapping, Sequence, Tuple

from ._compat import is_inside
from ._flags import compiles_as_cuda, runs_a_command, split_folder_flag
from ._platform import SHARED_LIBRARY, nvidia_library_folders
from ._sources import HEADER_SUFFIXES

Keys = Dict[str, Tuple[str, ...]]
"""Keyword arguments for `config.model.Module`."""

# cpp_extension adds these libraries to every extension's arguments. Our build links them anyway,
# so they are dropped from the keys.
_TORCH_LIBRARIES = {"c10", "c10_cuda", "torch", "torch_cpu", "torch_cuda", "torch_python", "cudart"}
_TORCH_LIBRARIES |= {"torch_cuda_cpp", "torch_cuda_cu"}
# The flags of Python's own build that change the generated code: optimisation, macros, debug
# information, instruction sets and arithmetic. Its other flags may be unknown to our compiler.
_PYTHON_CODE_FLAG = re.compile(
    r"-[ODU].*|-g(gdb)?\d?|-m(arch=|avx|sse|ssse|fma|f16c|no-(avx|sse|fma)).*|-ffp-contract=.*"
    r"|-f(no-)?(wrapv|strict-overflow|strict-aliasing|fast-math|openmp|(un)?signed-char)"
)
# Options such as `-D`, `-Xcompiler` and `--ptxas-options`. The next word is their value, even if
# it looks like an option.
_TAKES_NEXT_WORD = re.compile(r"-[DU]|-X\w+|--\w+-options")
# One item in a list such as `-Wl,-T,FILE`: a prefix (@, -I, -L, -T or none), then a possible path.
_LIST_ITEM = re.compile(r"(?<![^,= ])(@|-[ILT]|)([^-,= ][^,= ]*)")
_PYTHONS_LIBRARIES = ("libpython3*", "python3*.lib", "python3*.dll")
# A directory with one of these files is CUDA's, torch's, Python's or the system's. The pipeline
# supplies such directories itself.
_MARKS_OF_SUPPLIED_FOLDERS = (
    "cuda_runtime.h",
    "libcudart.so",
    "libcuda.so",
    "ATen/ATen.h",
    "torch/all.h",
    "THCAtomics.cuh",
    "THGeneral.h",
    "libc10.so",
    "c10.lib",
    "Python.h",
    "stdio.h",
    "libc.so",
)


def load_keys(
    arguments: Mapping[str, Any], root: Path, nvcc_variables: Sequence[str] = ("", "")
) -> Keys:
    """Translate the arguments of `load`, by name. Paths inside `root` become relative to it.

    Relative paths start from the current directory. `nvcc_variables` are the values of
    NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS.
    """
    given = arguments["sources"]
    if isinstance(given, (str, os.PathLike)):
        given = [given]
    cxx = _shell_words(arguments.get("extra_cflags"))
    nvcc = _shell_words(arguments.get("extra_cuda_cflags"))
    link = _shell_words(arguments.get("extra_ldflags"))
    nvcc = _without_overridden_standard(nvcc, arguments.get("extra_cuda_cflags"))
    nvcc = _with_nvcc_variables(nvcc, nvcc_variables)
    sources = _sources(given, nvcc, root)
    if arguments.get("is_standalone"):
        no_module = ["-UTORCH_EXTENSION_NAME", "-UTORCH_API_INCLUDE_EXTENSION_H"]
        cxx, nvcc = [*no_module, *cxx], [*no_module, *nvcc]
    folders = (str(folder).strip() for folder in arguments.get("extra_include_paths") or ())
    return {
        "sources": sources,
        "include_dirs": _folders(folders, root),
        "cxx_flags": _flags([*_as_cxx(sources), *cxx], root),
        "nvcc_flags": _flags(nvcc, root, nvcc=True),
        "link_flags": _flags(link, root),
    }


def extension_keys(
    extension: Any,
    command: Any,
    root: Path,
    python_flags: Sequence[str] | None = None,
    nvcc_variables: Sequence[str] = ("", ""),
) -> Keys:
    """Translate a setuptools Extension, leaving out what CUDAExtension added to it.

    `command` is the finalised build_ext, whose options hold for every extension. `python_flags`
    are the flags that setuptools gives every C++ source. Relative paths start from the current
    directory, which holds setup.py.
    """
    include_dirs = [*extension.include_dirs, *_without_python_folders(command.include_dirs)]
    library_dirs = [*extension.library_dirs, *_without_python_folders(command.library_dirs)]
    given = extension.extra_compile_args or []
    by_tool = given if isinstance(given, Mapping) else {"cxx": given, "nvcc": given}
    cxx = list(_with_torch_first(by_tool.get("cxx") or (), include_dirs))
    nvcc = list(_with_torch_first(by_tool.get("nvcc") or (), include_dirs))
    device_link = list(_with_torch_first(by_tool.get("nvcc_dlink") or (), include_dirs))
    cxx = _without_overridden_standard(cxx, cxx)
    nvcc = _with_nvcc_variables(_without_overridden_standard(nvcc, nvcc), nvcc_variables)
    sources = _sources(sorted(map(os.fspath, extension.sources)), nvcc, root)
    defines, macro_flags = _macros(extension, command)
    debug = ["-g"] if getattr(command, "debug", False) else []
    language = _as_cxx(sources) if command.use_ninja else []
    cxx = [*_pythons_flags(python_flags, defines), *macro_flags, *debug, *cxx]
    link = [*extension.extra_objects, *(command.link_objects or ())]
    link += [f"-L{folder}" for folder in library_dirs]
    link += [f"-Wl,-rpath,{folder}" for folder in (*extension.runtime_library_dirs, *command.rpath)]
    libraries = [*extension.libraries, *command.libraries]
    if extension.extra_link_args:
        # setuptools puts `extra_link_args` after the libraries, but the pipeline puts the key
        # `libraries` last. To keep the order, the libraries become flags.
        link += [f"-l{name}" for name in libraries]
        link += extension.extra_link_args
        libraries = []
    keys = {
        "sources": sources,
        "include_dirs": _folders(include_dirs, root),
        "defines": defines,
        "cxx_flags": _flags([*language, *_without_language(cxx)], root),
        "nvcc_flags": _flags([*macro_flags, *debug, *nvcc], root, nvcc=True),
        "link_flags": _flags(link, root),
        "libraries": tuple(name for name in libraries if name not in _TORCH_LIBRARIES),
    }
    if "nvcc_dlink" in by_tool:
        keys["device_link_flags"] = _flags(device_link, root, nvcc=True) or ("-dlink",)
    return keys


def search_path_flags(module: str, site_packages: Path) -> tuple[str, ...]:
    """Return link flags with which a module finds torch's libraries before torch is imported."""
    folders = (site_packages / "torch/lib", *nvidia_library_folders(site_packages))
    up = "../" * module.count(".")
    return tuple(f"-Wl,-rpath,$ORIGIN/{up}{f.relative_to(site_packages)}" for f in folders)


def _without_overridden_standard(words: Sequence[str], entries: Iterable[Any] | None) -> list[str]:
    """Leave out a choice of C++ standard that torch would override.

    torch adds its own standard unless one of `entries`, the flags before they were split into
    `words`, starts with `-std=`.
    """
    if any(str(entry).startswith("-std=") for entry in entries or ()):
        return list(words)
    kept: list[str] = []
    rest = iter(words)
    for word in rest:
        if _TAKES_NEXT_WORD.fullmatch(word):
            kept += (word, next(rest, ""))
        elif word in ("-std", "--std"):
            next(rest, None)
        elif not word.startswith(("-std=", "--std=")):
            kept.append(word)
    return kept


def _macros(extension: Any, command: Any) -> tuple[tuple[str, ...], list[str]]:
    """Return the key `defines`, and the `-D` and `-U` flags that must follow it."""
    undefined = [*extension.undef_macros, *(command.undef or ())]
    entries = []
    for name, *value in (*extension.define_macros, *(command.define or ())):
        if not value:  # to setuptools, `(name,)` means to undefine
            undefined.append(name)
        elif value == [None]:
            entries.append(name)
        else:
            entries.append(f"{name}={value[0]}")
    if any(map(_is_cuda, extension.sources)):
        for entry in entries:
            _check_no_command(entry, entry)
    entries = [entry for entry in entries if not entry.startswith("TORCH_EXTENSION_NAME=")]
    undefine_flags = [f"-U{name}" for name in undefined]
    # nvcc and the C++ compiler read commas and backslashes differently. As flags, the macros keep
    # the meaning that each compiler gives them.
    if any("," in entry or "\\" in entry for entry in entries):
        return (), [f"-D{entry}" for entry in entries] + undefine_flags
    return tuple(entries), undefine_flags


def _pythons_flags(given: Sequence[str] | None, defines: Sequence[str]) -> list[str]:
    """Return the flags of Python's own build that setuptools gives to C++ sources only."""
    if given is None:  # for a project's config, which should ask for no particular CPU
        own = shlex.split(sysconfig.get_config_var("CFLAGS") or "")
        given = [flag for flag in own if not flag.startswith("-m")]
    overridden = {f"-D{entry.partition('=')[0]}" for entry in defines}
    flags = [flag for flag in given if _PYTHON_CODE_FLAG.fullmatch(flag)]
    flags = [flag for flag in flags if flag.partition("=")[0] not in overridden]
    last_of_each = list(dict.fromkeys(reversed(flags)))[::-1]
    if any(flag.startswith("-O") for flag in flags):
        return last_of_each
    return ["-O0", *last_of_each]


def _with_torch_first(flags: Iterable[Any], include_dirs: Sequence[Any]) -> Iterator[str]:
    """Yield the flags so that they override neither torch's headers nor the extension's name.

    Under setuptools they cannot, since it puts an extension's flags after torch's.
    """
    names: set[str] = set()  # the top directories of torch's headers, such as ATen and pybind11
    for include in map(Path, include_dirs):
        if (include / "ATen/ATen.h").is_file():
            names.update(entry.name for entry in include.iterdir() if entry.is_dir())
    for flag in map(str, flags):
        option, folder = split_folder_flag(flag)
        if option == "-I" and any(Path(folder, name).is_dir() for name in names):
            yield f"-isystem{folder}"
        elif not flag.startswith("-DTORCH_EXTENSION_NAME="):
            yield flag


def _without_language(flags: Sequence[str]) -> list[str]:
    """Leave out `-x` flags: setuptools puts them after the source's name, where they do nothing."""
    return [
        flag
        for previous, flag in zip(["", *flags], flags)
        if not (flag.startswith("-x") or previous == "-x")
    ]


def _as_cxx(sources: Iterable[str]) -> list[str]:
    """Return the flag that compiles C sources as C++, as torch does. Linkage depends on that."""
    return ["-xc++"] if any(name.endswith(".c") for name in sources) else []


def _is_cuda(source: Any) -> bool:
    return str(source).endswith((".cu", ".cuh"))


def _without_python_folders(folders: Iterable[Any]) -> Iterator[Any]:
    """Leave out the directories that build_ext adds itself: a venv's `include`, Python's `lib`."""
    for folder in folders:
        path = Path(folder)
        in_venv = (path.parent / "pyvenv.cfg").is_file()
        has_python = any(any(path.glob(pattern)) for pattern in _PYTHONS_LIBRARIES)
        if not (in_venv or has_python):
            yield folder


def _path(path: Any, root: Path) -> str:
    """Return a path relative to `root` if it is inside it, else absolute."""
    absolute = Path(os.path.abspath(path))  # unlike `resolve`, this keeps symbolic links
    return (absolute.relative_to(root) if is_inside(absolute, root) else absolute).as_posix()


def _sources(paths: Iterable[Any], nvcc_flags: Sequence[str], root: Path) -> tuple[str, ...]:
    """Return the paths without headers. With `-x cu` among the flags, a .cuh file is a source."""
    headers: tuple[str, ...] = HEADER_SUFFIXES
    if compiles_as_cuda(nvcc_flags):
        headers = tuple(suffix for suffix in headers if suffix != ".cuh")
    names = (_path(path, root) for path in paths)
    return tuple(dict.fromkeys(name for name in names if not name.endswith(headers)))


def _folders(paths: Iterable[Any], root: Path) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_path(path, root) for path in paths if _is_own_folder(path)))


def _is_own_folder(path: Any) -> bool:
    """Tell whether a directory exists, and is not one that the pipeline supplies."""
    folder = Path(path).absolute()
    if not folder.is_dir():
        return False
    return not any((folder / name).exists() for name in _MARKS_OF_SUPPLIED_FOLDERS)


def _shell_words(flags: Iterable[Any] | str | None) -> list[str]:
    """Split `load`'s flags as ninja and the shell would: torch pastes them into a ninja command."""
    if isinstance(flags, str):
        flags = [flags]
    # Undo ninja's escapes: `$$`, `$ ` and `$:`.
    entries = [re.sub(r"\$([$ :])", r"\1", str(flag)) for flag in flags or ()]
    for entry in entries:
        # The shell runs nothing that is behind a backslash or inside single quotes.
        _check_no_command(entry, unquoted=re.sub(r"\\.|'[^']*'", "", entry))
    try:
        return shlex.split(" ".join(entries))
    except ValueError:
        return entries


def _with_nvcc_variables(flags: Sequence[str], variables: Sequence[str]) -> list[str]:
    words = [*variables[0].split(), *flags, *variables[1].split()]
    for word in words:  # nvcc hands its flags to another shell, so even a quoted command would run
        _check_no_command(word, word)
    return words


def _check_no_command(flag: str, unquoted: str) -> None:
    """Refuse a flag for which a shell would run a command."""
    if "`" in unquoted or "$(" in unquoted:
        raise runs_a_command(flag)


def _flags(flags: Iterable[Any], root: Path, nvcc: bool = False) -> tuple[str, ...]:
    """Return the flags with paths that no longer depend on the current directory.

    Dropped are `-l` flags for torch's libraries, and `-I` or `-L` flags for directories that do not
    exist or that our build supplies.
    """
    kept: list[str] = []
    words = iter(map(str, flags))
    for word in words:
        option, value = split_folder_flag(word)
        if _TAKES_NEXT_WORD.fullmatch(word):
            value = next(words, "")
            kept += (word, value if word in ("-D", "-U") else _with_absolute_paths(value))
        elif option:
            value = value.lstrip("= ") or next(words, "")
            folders = value.split(",") if nvcc and not Path(value).is_dir() else [value]
            kept += (option + _path(f, root) for f in folders if f and _is_own_folder(f))
        elif word.startswith(("-Wl,", "@", "-T", "-X", "--options-file=", "-optf=")):
            kept.append(_with_absolute_paths(word))
        elif not word.startswith("-") and os.path.isfile(word):
            # The dynamic loader may look for a shared library by the path that it was linked by.
            shared = SHARED_LIBRARY.search(word)
            kept.append(os.path.abspath(word) if shared else _path(word, root))
        elif not (word.startswith("-l") and word[2:] in _TORCH_LIBRARIES):
            kept.append(word)
    return tuple(kept)


def _with_absolute_paths(word: str) -> str:
    """Make the paths of existing files and directories absolute, in a word like `-Wl,-T,FILE`."""

    def absolute(match: re.Match[str]) -> str:
        prefix, path = match.groups()
        follows_option = word[: match.start(2)].endswith(("-I", "-L", "-I,", "-L,"))
        is_folder = follows_option and os.path.isdir(path)
        if is_folder or os.path.isfile(path):
            return prefix + os.path.abspath(path)
        return match[0]

    if re.search(r"rpath|soname|-Map|-D", word):  # the values of these options are not inputs
        return word
    return _LIST_ITEM.sub(absolute, word)
