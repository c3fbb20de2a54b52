"""Read a built binary, and refuse one that would fail at import."""

import ctypes
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection
from elftools.elf.sections import SymbolTableSection

from hatch_cuda.bindings import cxx
from hatch_cuda.compiler.places import ServedModule, places
from hatch_cuda.config.model import Module
from hatch_cuda.errors import Error


@dataclass(frozen=True)
class Elf:
    needed: tuple[str, ...]
    versions: tuple[str, ...]
    """The symbol versions that it needs, such as `GLIBC_2.14`."""
    search_paths: tuple[str, ...]
    init_functions: tuple[str, ...]
    unresolved: tuple[str, ...]
    """Symbols that none of the libraries on the link line had, Python's own aside."""
    mapped_size: int
    """How much of the file the system's loader maps."""


def read_elf(path: Path) -> Elf:
    with path.open("rb") as file:
        elf = ELFFile(file)
        dynamic, table, needs = map(
            elf.get_section_by_name, (".dynamic", ".dynsym", ".gnu.version_r")
        )
        if not (isinstance(dynamic, DynamicSection) and isinstance(table, SymbolTableSection)):
            raise ELFError("it has no dynamic symbols")
        tags, symbols = list(dynamic.iter_tags()), list(table.iter_symbols())
        libraries = needs.iter_versions() if isinstance(needs, GNUVerNeedSection) else ()
        undefined = {s.name: s["st_info"] for s in symbols if s["st_shndx"] == "SHN_UNDEF"}
        return Elf(
            needed=tuple(tag.needed for tag in tags if hasattr(tag, "needed")),
            versions=tuple(version.name for _, versions in libraries for version in versions),
            search_paths=tuple(
                path
                for tag in tags
                for path in getattr(tag, "rpath", getattr(tag, "runpath", "")).split(":")
                if path
            ),
            init_functions=tuple(
                s.name for s in symbols if s.name.startswith("PyInit_") and s.name not in undefined
            ),
            # The linker gives an undefined symbol its type when it finds it in a library.
            unresolved=tuple(
                name
                for name, info in undefined.items()
                if (info["bind"], info["type"]) == ("STB_GLOBAL", "STT_NOTYPE")
                and not name.startswith(("Py", "_Py"))
            ),
            mapped_size=max(s["p_offset"] + s["p_filesz"] for s in elf.iter_segments("PT_LOAD")),
        )


def demangle(symbol: str) -> str:
    function = ctypes.CDLL("libstdc++.so.6").__cxa_demangle
    function.restype = ctypes.c_char_p
    name: bytes | None = function(symbol.encode(), None, None, None)
    return name.decode() if name and symbol.startswith("_Z") else symbol


def audit(name: str, module: Module, elf: Elf) -> None:
    place = places(name, module)
    if elf.unresolved:
        missing = sorted(map(demangle, elf.unresolved))
        for op_name, operator in module.ops.items():
            if any(
                symbol.startswith((f"ops::{op_name}(", f"ops::{op_name}[")) for symbol in missing
            ):
                raise Error(
                    f"the operator {op_name} has no kernel",
                    f"no source of {name} defines it with the types of its schema.",
                    "add its file to `sources`, include <hatch_cuda/ops.h> there, and define\n"
                    + cxx.signature(f"ops::{op_name}", operator.schema),
                )
        more = f"\nand {len(missing) - 3} more" if len(missing) > 3 else ""
        raise Error(
            f"{name} would fail at import with an undefined symbol",
            "nothing defines " + ",\n".join(missing[:3]) + f"{more}.",
            f"add its file to {place.sources},\nor its library to {place.libraries},\n"
            "and see that declaration and definition have the same types.",
        )
    for library in elf.needed:
        if "/" in library and not library.startswith("/"):
            file = Path(library).name
            raise Error(
                f"{name} would fail at import",
                f"{file} has no soname, so it would be looked for in the build's own folder.",
                f"link it as `-LFOLDER -l:{file}`, or link a static library.",
            )
    last = name.rpartition(".")[2]
    imported = module.imported if isinstance(module, ServedModule) else not module.ops
    if imported and elf.init_functions and f"PyInit_{last}" not in elf.init_functions:
        found = elf.init_functions[0].removeprefix("PyInit_")
        raise Error(
            f"{name} would fail at import",
            f"its sources define the module `{found}`, but {place.name} calls it `{last}`.",
            "write PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) in the source, or match the names.",
        )
