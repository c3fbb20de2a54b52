"""What a binary tells about itself, whoever built it."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from hatch_cuda.errors import Error
from hatch_cuda.package.audit import read_elf
from hatch_cuda.target.archs import Arch, Capability

# NVIDIA's fat binaries: a header, then entries of machine code or PTX.
_FATBIN = struct.Struct("<IHHQ")  # magic, version, size of the header, size of the rest
_ENTRY = struct.Struct("<H2xIQ12xI8xQ")  # kind, size of the header, size of the rest, arch, flags
_MAGIC = struct.pack("<I", 0xBA55ED50)
_PTX, _MACHINE_CODE = 1, 2
_SUFFIXES = {0x100000: "a", 0x200000: "f"}


@dataclass(frozen=True)
class BinaryFacts:
    path: Path
    archs: tuple[Arch, ...]
    cuda: int | None
    """The major version of the CUDA runtime that it links."""
    cxx11_abi: bool | None
    """None if it passes no string to torch, so that either ABI will do."""
    libraries: tuple[str, ...]
    folders: tuple[str, ...]
    symbols: tuple[str, ...]
    """Those that other libraries must define."""


def read_binary(path: Path) -> BinaryFacts:
    try:
        elf = read_elf(path)
        with path.open("rb") as file:
            sections = ELFFile(file)
            fatbin = sections.get_section_by_name(".nv_fatbin")
            archs = set(_archs(fatbin.data())) if fatbin else set()
            symbols = tuple(
                symbol.name
                for table in sections.iter_sections("SHT_DYNSYM")
                if isinstance(table, SymbolTableSection)
                for symbol in table.iter_symbols()
                if (symbol["st_shndx"], symbol["st_info"]["bind"]) == ("SHN_UNDEF", "STB_GLOBAL")
            )
    except (OSError, ELFError, AttributeError, struct.error) as error:
        cause = f"it is damaged, or is no shared library for Linux ({error})."
        raise Error(f"cannot read {path}", cause, "build or install it anew.") from None
    runtimes = (re.fullmatch(r"libcudart[-\w]*\.so\.(\d+)[.\d]*", name) for name in elf.needed)
    of_torch = " ".join(s for s in symbols if re.match(r"_ZNK?(3c10|2at|5torch)", s))
    old_strings = re.search(r"(RK|[RO])Ss|Ss\b", of_torch)
    return BinaryFacts(
        path=path,
        archs=tuple(sorted(archs)),
        cuda=next((int(match[1]) for match in runtimes if match), None),
        cxx11_abi=True if "cxx11" in of_torch else False if old_strings else None,
        libraries=elf.needed,
        folders=tuple(
            re.sub(r"\$\{?ORIGIN\}?", lambda _: str(path.parent), f) for f in elf.search_paths
        ),
        symbols=symbols,
    )


def _archs(data: bytes) -> Iterator[Arch]:
    end = 0
    while (start := data.find(_MAGIC, end)) >= 0:
        _, _, header, size = _FATBIN.unpack_from(data, start)
        offset, end = start + header, start + max(header + size, _FATBIN.size)
        while offset < end:
            kind, header, size, number, flags = _ENTRY.unpack_from(data, offset)
            if kind in (_PTX, _MACHINE_CODE):
                suffix = "".join(letter for bit, letter in _SUFFIXES.items() if flags & bit)
                yield Arch(Capability(*divmod(number, 10)), suffix, ptx=kind == _PTX)
            offset += max(header + size, _ENTRY.size)
