"""A plan: every decision of a build. All its paths are relative to the build folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from hatch_cuda.target.archs import Arch
from hatch_cuda.toolchain.model import Toolchain


@dataclass(frozen=True)
class Unit:
    """One source file, compiled to one object."""

    source: str
    output: str
    language: str
    """`cuda`, `c++` or `c`."""
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Library:
    """The binary of one module."""

    module: str
    output: str
    units: tuple[Unit, ...]
    archs: tuple[Arch, ...]
    link_flags: tuple[str, ...]
    absent: tuple[Path, ...] = ()
    """Real paths at which a new header would change the binary."""
    link_inputs: tuple[str, ...] = ()
    """The user's archives and objects among the flags."""
    device_link_flags: tuple[str, ...] | None = None
    """None unless the device code is relocatable."""


@dataclass(frozen=True)
class Plan:
    toolchain: Toolchain
    libraries: tuple[Library, ...]
    links: Mapping[str, Path]
    files: Mapping[str, str]
    """Generated headers and sources, by name."""
    notes: tuple[str, ...] = ()
    """What the user should be told was changed."""

    @property
    def units(self) -> list[Unit]:
        return [unit for library in self.libraries for unit in library.units]
