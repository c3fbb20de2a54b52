"""Sort a module's flags by what they mean, so that none of them reaches a shell as code.

nvcc pastes its arguments into shell commands. Macros therefore travel in a header, paths through
links, and whatever else goes to nvcc must consist of harmless characters.
"""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hatch_cuda.config.model import Module
from hatch_cuda.config.sources import locate
from hatch_cuda.errors import Error
from hatch_cuda.target.archs import ArchList, parse_archs

_PLAIN = re.compile(r"[\w.,=+/:@%-]+", re.ASCII)
_MACRO = re.compile(r"([A-Za-z_]\w*)(\([\w\s,.]*\))?(?:=([^\r\n\0]*))?", re.ASCII)
_ABI = "_GLIBCXX_USE_CXX11_ABI"
_HOST_STANDARD = re.compile(r"(?:^|,)--?std=([^,]+)")
_STANDARDS = {"98": 3, "0x": 11, "1y": 14, "1z": 17, "2a": 20, "2b": 23}

# Options with a value, which may follow `=` or be the next word, by the spelling that we use.
_WITH_VALUE = {
    **dict.fromkeys(("-D", "--define-macro"), "-D"),
    **dict.fromkeys(("-U", "--undefine-macro"), "-U"),
    **dict.fromkeys(("-I", "--include-path", "-iquote"), "-I"),
    **dict.fromkeys(("-isystem", "--system-include"), "-isystem"),
    **dict.fromkeys(("-include", "--pre-include"), "-include"),
    **dict.fromkeys(("-std", "--std"), "-std"),
    **dict.fromkeys(("-ccbin", "--compiler-bindir"), "-ccbin"),
    **dict.fromkeys(("-Xcompiler", "--compiler-options"), "-Xcompiler"),
    **dict.fromkeys(("-gencode", "--generate-code"), "-gencode"),
    **dict.fromkeys(("-arch", "--gpu-architecture"), "-arch"),
    **dict.fromkeys(("-code", "--gpu-code"), "-code"),
    **dict.fromkeys(("-rdc", "--relocatable-device-code"), "-rdc"),
    **dict.fromkeys(("-L", "--library-path"), "-L"),
    "-l": "-l",
}


@dataclass
class CompileFlags:
    """What one compiler was asked for."""

    macros: list[str] = field(default_factory=list)
    """Lines of a header."""
    include_dirs: list[tuple[str, Path]] = field(default_factory=list)
    """`-I` or `-isystem`, and the folder."""
    forced_includes: list[Path | str] = field(default_factory=list)
    """Files, or names to look for on the include path."""
    other: list[str] = field(default_factory=list)
    standard: int = 0
    gnu: bool = False


@dataclass
class Flags:
    cxx: CompileFlags = field(default_factory=CompileFlags)
    nvcc: CompileFlags = field(default_factory=CompileFlags)
    link: list[tuple[str, Path | None]] = field(default_factory=list)
    """Each flag, and the path that follows it without a space."""
    archs: ArchList | None = None
    relocatable: bool = False
    notes: list[str] = field(default_factory=list)

    def include_folders(self) -> list[Path]:
        return [path for compiler in (self.cxx, self.nvcc) for _, path in compiler.include_dirs]

    def forced_files(self) -> list[Path]:
        forced = (*self.cxx.forced_includes, *self.nvcc.forced_includes)
        return [file for file in forced if isinstance(file, Path)]

    def link_files(self) -> list[Path]:
        """Return the files that the link reads: those named, and the archives that `-l` finds."""
        folders = [path for flag, path in self.link if path and flag == "-L"]
        wanted = [flag[2:] for flag, _ in self.link if flag.startswith("-l")]
        names = [name[1:] if name.startswith(":") else f"lib{name}.a" for name in wanted]
        found = [folder / name for name in names for folder in folders]
        named = [path for flag, path in self.link if path and flag != "-L"]
        return [*named, *filter(Path.is_file, found)]


def read_flags(name: str, module: Module, root: Path) -> Flags:
    flags = Flags()
    for compiler in flags.cxx, flags.nvcc:
        compiler.standard = module.cxx_standard or 0
        for entry in module.defines:
            _take_common(name, flags, compiler, "-D", entry, root)
    for option, value in _options(name, _separated(module.cxx_flags)):
        if not _take_common(name, flags, flags.cxx, option, value, root):
            flags.cxx.other += (option,) if value is None else (f"{option}={value}",)
    _read_nvcc(name, module, flags, root)
    for option, value in _options(name, _separated(module.link_flags)):
        if value is not None:
            _take_link(flags, option, value, root)
        elif script := re.fullmatch(r"(-Wl,--(?:version-script|dynamic-list)[=,])([^,]+)", option):
            flags.link.append((script[1], locate(root, script[2])))
        elif not option.startswith("-") and re.search(r"\.(a|o|so[.\d]*)$", option):
            flags.link.append(("", locate(root, option)))
        else:
            flags.link.append((option, None))
    flags.link += ((f"-l{library}", None) for library in module.libraries)
    for word in (*flags.cxx.other, *(word for word, _ in flags.link)):
        if re.search(r"[\r\n\0]", word):
            raise _refused(name, word, "it holds a line break.", "write it on one line.")
    return flags


def _separated(words: Iterable[str]) -> Iterator[str]:
    """Split an entry like `-O3 -Wall`. One that starts with a macro or a path stays whole."""
    for word in words:
        parts = word.split()
        several = all(part.startswith("-") and _PLAIN.fullmatch(part) for part in parts)
        yield from parts if several and not re.match(r"\s*-[DIL]", word) else (word,)


def _options(name: str, words: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    rest = iter(word for word in words if word.strip())
    for word in rest:
        head, value = [*re.split(r"=|\s+", word.strip(), maxsplit=1), None][:2]
        if head in _WITH_VALUE:
            if value is None and (value := next(rest, None)) is None:
                raise _refused(name, word, "its value is missing.", "add it, or remove the flag.")
            yield _WITH_VALUE[head], value
        elif match := re.fullmatch(r"(-[DUIL]|-isystem|-l(?!ineinfo$|to$))(.+)", word, re.DOTALL):
            yield match[1], match[2]
        else:
            yield word, None


def _take_common(
    name: str, flags: Flags, compiler: CompileFlags, option: str, value: str | None, root: Path
) -> bool:
    """Record an option that g++ and nvcc share, and tell whether it was one."""
    if value is None:
        return False
    if option == "-D" and value.partition("=")[0] == _ABI:
        flags.notes.append(f"dropped -D{value}: the ABI is torch's")
    elif option == "-D":
        compiler.macros.append(_define(name, value))
    elif option == "-U":
        compiler.macros.append(_define(name, value).partition("\n")[0])
    elif option in ("-I", "-isystem"):
        compiler.include_dirs.append((option, locate(root, value)))
    elif option == "-include":
        file = locate(root, value)
        if not (file.is_file() or _PLAIN.fullmatch(value)):
            raise _refused(name, f"-include {value}", f"{file} does not exist.", "correct it.")
        compiler.forced_includes.append(file if file.is_file() else value)
    elif option == "-std":
        if not (match := re.fullmatch(r"(c|gnu)\+\+(\d\d|0x|1[yz]|2[ab])", value)):
            flags.notes.append(f"dropped -std={value}, which is no C++ standard")
            return True
        compiler.standard = _STANDARDS.get(match[2]) or int(match[2])
        compiler.gnu = match[1] == "gnu"
    elif option in ("-L", "-l"):
        _take_link(flags, option, value, root)
    else:
        return False
    return True


def _take_link(flags: Flags, option: str, value: str, root: Path) -> None:
    if option == "-L":
        flags.link.append((option, locate(root, value)))
    elif option == "-l":
        flags.link.append((option + value, None))


def _read_nvcc(name: str, module: Module, flags: Flags, root: Path) -> None:
    archs: dict[str, list[str]] = {"-gencode": [], "-arch": [], "-code": []}
    for option, value in _options(name, module.nvcc_flags):
        if _take_common(name, flags, flags.nvcc, option, value, root):
            continue
        if value is None:
            if option in ("-dc", "--device-c"):
                flags.relocatable = True
            else:
                flags.nvcc.other += _plain(name, option)
        elif option == "-ccbin":
            flags.notes.append("dropped -ccbin: the toolchain has its own g++")
        elif option == "-rdc":
            flags.relocatable = value == "true"
        elif option == "-Xcompiler":
            for word in _plain(name, value):
                # nvcc tells g++ the standard itself, and the two must agree.
                for standard in _HOST_STANDARD.findall(word):
                    _take_common(name, flags, flags.nvcc, "-std", standard, root)
                if rest := _HOST_STANDARD.sub("", word).strip(","):
                    flags.nvcc.other.append(f"-Xcompiler={rest}")
        else:
            code = value.partition("code=")[2] if option == "-gencode" else value
            archs[option] += re.findall(r"[\w-]+", re.sub(r",\s*arch=\w+", "", code))
    # `-arch=sm_80` alone stands for machine code and PTX.
    implied = archs["-code"] or [f"{word}+PTX" if "sm" in word else word for word in archs["-arch"]]
    if words := [w for w in archs["-gencode"] + implied if w not in ("all", "all-major")]:
        try:
            flags.archs = parse_archs(words)
        except ValueError as error:
            next_step = 'remove it, and list the GPUs in `archs`, like ["8.0", "9.0+PTX"].'
            raise _refused(name, " ".join(words), f"{error}.", next_step) from None


def _plain(name: str, flag: str) -> list[str]:
    """Split a flag as the shell behind nvcc would, if that is all the shell would do to it."""
    try:
        words = [part for word in shlex.split(flag) for part in word.split()]
    except ValueError:
        words = [flag]
    if not all(map(_PLAIN.fullmatch, words)):
        raise _refused(
            name,
            flag,
            "nvcc would hand it to a shell, so it may hold only letters, digits and _.,=+/:@%-",
            "put macros in `defines` and folders in `include-dirs`, which take any text.",
        )
    return words


def _define(name: str, entry: str) -> str:
    match = _MACRO.fullmatch(entry)
    if not match or entry.rstrip().endswith("\\"):
        cause = "a macro is NAME or NAME=VALUE, on one line that does not end in a backslash."
        raise _refused(name, entry, cause, "correct it, or define the macro in a header.")
    value = "1" if match[3] is None else match[3]
    return f"#undef {match[1]}\n#define {match[1]}{match[2] or ''} {value}"


def _refused(name: str, flag: str, cause: str, next_step: str) -> Error:
    return Error(f"cannot build {name} with {flag!r}", cause, next_step)
