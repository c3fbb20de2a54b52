"""Say where a header or a library is among NVIDIA's wheels and this machine's directories."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hatch_cuda.files import digest
from hatch_cuda.guest.runtime._cuda_libraries import library_named, library_of_header
from hatch_cuda.guest.runtime._platform import nvidia_header_folders, nvidia_library_folders
from hatch_cuda.platforms import search_dirs
from hatch_cuda.platforms.model import host_platform
from hatch_cuda.settings import Settings
from hatch_cuda.target.discover import Target
from hatch_cuda.toolchain.model import Toolchain

WHEELS = "wheels/"
MACHINE = "machine/"
"""In a build directory, the names of the links to such files begin with these prefixes."""

# The top-level headers of another CUDA, torch, Python or C++ library, which would not fit ours.
_NEVER_FROM_THE_MACHINE = re.compile(
    r"cuda.*|cub|thrust|nv|crt|ATen|c10|caffe2|torch|THC?|python\d.*|c\+\+|.*-linux-gnu.*"
)


@dataclass(frozen=True)
class Outside:
    wheel_header_dirs: tuple[Path, ...] = ()
    wheel_library_dirs: tuple[Path, ...] = ()
    header_dirs: tuple[Path, ...] = ()
    """This machine's include directories. Empty for the system's compilers, which search them."""
    library_dirs: tuple[Path, ...] = ()
    own_header_dirs: tuple[Path, ...] = ()
    """The toolchain's include directories, with those of its C library."""
    own_library_dirs: tuple[Path, ...] = ()

    @property
    def names(self) -> dict[str, Path]:
        """Return the real directory behind each name that a build directory may have for one."""
        folders = (*self.wheel_header_dirs, *self.header_dirs, *self.library_dirs)
        return {self.name_of(folder): folder for folder in folders}

    def name_of(self, folder: Path) -> str:
        if folder in self.wheel_header_dirs:
            return WHEELS + folder.parent.name
        return MACHINE + digest(str(folder))

    def find_header(self, name: str) -> Path | None:
        """Return the directory that has this header, unless the toolchain has it too."""
        for folder in (*self.wheel_header_dirs, *self.header_dirs):
            if not _is_file(folder / name):
                continue
            if any(_is_file(own / name) for own in self.own_header_dirs):
                return None
            if folder in self.wheel_header_dirs or self._may_take(name.partition("/")[0]):
                return folder
        return None

    def empty_places(self, names: Iterable[str]) -> Iterator[Path]:
        """Yield the paths at which this machine might get one of these headers later."""
        for name in names:
            if self._may_take(name.partition("/")[0]):
                places = (folder / name for folder in self.header_dirs)
                yield from (place for place in places if not os.path.lexists(place))

    def usable_headers(self, folder: Path) -> dict[str, Path]:
        """Return the entries of one of this machine's include directories that a build may see."""
        return {entry.name: entry for entry in _entries(folder) if self._may_take(entry.name)}

    def _may_take(self, entry: str) -> bool:
        """Tell whether a top-level file or directory of headers may come from this machine.

        A whole directory such as `sys` is left out if our C library has one of that name. The
        machine's newer C library has headers there whose functions ours lacks.
        """
        library = library_of_header(entry)
        if _NEVER_FROM_THE_MACHINE.fullmatch(entry) or (library and library.conda):
            return False
        return not any(os.path.lexists(own / entry) for own in self.own_header_dirs)

    def find_wheel_library(self, name: str) -> Path | None:
        """Return the file for `-lNAME`. The wheels have `libnccl.so.2`, but no `libnccl.so`."""
        for folder in self.wheel_library_dirs:
            for file_name in file_names(name):
                for file in _entries(folder):
                    if file.name == file_name or file.name.startswith(f"{file_name}."):
                        return file
        return None

    def find_machine_library(self, name: str) -> Path | None:
        for folder in self.library_dirs:
            for file_name in file_names(name):
                if _is_file(folder / file_name) and not _is_of_a_toolkit(file_name):
                    return folder / file_name
        return None

    def usable_libraries(self) -> dict[str, Path]:
        """Return this machine's libraries by file name, without those that the toolchain has."""
        taken: set[str] = set()
        for folder in self.own_library_dirs:
            taken.update(entry.name.partition(".")[0] for entry in _entries(folder))
        found: dict[str, Path] = {}
        for folder, pattern in itertools.product(self.library_dirs, file_names("*")):
            for file in folder.glob(pattern):
                if file.name.partition(".")[0] not in taken and not _is_of_a_toolkit(file.name):
                    found.setdefault(file.name, file)
        return found


def find_outside(target: Target, toolchain: Toolchain, settings: Settings) -> Outside:
    site_packages = target.torch.root.parent
    wheel_headers = tuple(nvidia_header_folders(site_packages))
    wheel_libraries = tuple(nvidia_library_folders(site_packages))
    own_headers = toolchain.header_folders()
    if toolchain.platform.is_windows or toolchain.platform != host_platform():
        return Outside()  # nothing on this machine is known to suit the binary
    if not toolchain.pinned:
        return Outside(wheel_headers, wheel_libraries, own_header_dirs=own_headers)
    # The target's conda environment counts even if it is not activated.
    environment = target.python.executable.parent.parent
    prefixes = [environment] if (environment / "conda-meta").is_dir() else []
    prefixes += [settings.conda_prefix] if settings.conda_prefix else []
    return Outside(
        wheel_headers,
        wheel_libraries,
        _existing([*settings.include_path, *search_dirs.header_dirs(prefixes)]),
        _existing([*settings.library_path, *search_dirs.library_dirs(prefixes)]),
        own_headers,
        toolchain.library_folders(),
    )


def file_names(library: str) -> list[str]:
    """Return the files that `-lLIBRARY` may mean, in the linker's order. `:FILE` names one."""
    if library.startswith(":"):
        return [library[1:]]
    platform = host_platform()
    return [platform.shared_library(library), platform.static_library(library)]


def _is_of_a_toolkit(file_name: str) -> bool:
    """Tell whether a library belongs to one CUDA release, as `libnppc_static.a` does."""
    library = library_named(file_name.partition(".")[0].removeprefix("lib").removesuffix("_static"))
    return bool(library and library.conda)


def _existing(folders: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(filter(os.path.isdir, dict.fromkeys(folders)))


def _entries(folder: Path) -> list[Path]:
    return sorted(folder.glob("*"))


# Unlike Path.is_file, this never raises, even for an include whose name is too long for a path.
_is_file = os.path.isfile
