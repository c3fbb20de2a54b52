"""All that the guest knows about the operating system: Linux with glibc's loader, or Windows.

The guest cannot import `hatch_cuda/platforms/` or `hatch_cuda/binary/`.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import re
import struct
import sys
from pathlib import Path
from typing import BinaryIO

IS_WINDOWS = sys.platform == "win32"
DRIVER_LIBRARY = "nvcuda.dll" if IS_WINDOWS else "libcuda.so.1"
NVML_LIBRARY = "nvml.dll" if IS_WINDOWS else "libnvidia-ml.so.1"
LIBRARY_SUFFIX = ".so"
"""On Linux, of both shared libraries and extension modules."""
BINARY_SUFFIXES = (".pyd", ".dll") if IS_WINDOWS else (LIBRARY_SUFFIX,)
SHARED_LIBRARY = re.compile(r"\.so[.\d]*$")

_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_SHT_DYNAMIC = 6
_DT_SONAME = 14
_DYNAMIC_ENTRY_BYTES = 16
_E_SHOFF_OFFSET = 0x28
_LONGEST_SONAME = 4096


def system_and_machine() -> tuple[str, str]:
    """Return what `platform.system()` and `platform.machine()` do, which are slow on Windows."""
    if sys.platform == "win32":
        return "Windows", "AMD64" if "(AMD64)" in sys.version else "ARM64"
    return os.uname().sysname, os.uname().machine


def change_time(path: Path) -> int:
    """Return when a file last changed, in nanoseconds. On Windows, ctime is when it was made."""
    status = path.stat()
    return max(status.st_ctime_ns, status.st_mtime_ns) if IS_WINDOWS else status.st_ctime_ns


def with_variable(name: str, quoted_value: str, command: str) -> str:
    """Return a command for the user to type, which runs with this variable set."""
    if IS_WINDOWS:
        return f"set {name}={quoted_value}&& {command}"
    return f"{name}={quoted_value} {command}"


def nvidia_library_folders(site_packages: Path) -> list[Path]:
    """Return where NVIDIA's wheels, which torch depends on, have their libraries."""
    return sorted(site_packages.glob("nvidia/*/lib"))


def nvidia_header_folders(site_packages: Path) -> list[Path]:
    return sorted(site_packages.glob("nvidia/*/include"))


def library_name(file: str) -> str:
    """Return `cublas` for `libcublas.so.13` or `cublas64_13.dll`, and "" for no shared library."""
    match = re.fullmatch(r"lib(.+)\.so[.\d]*", file) or re.fullmatch(r"(.+?)(64_\d+)?\.dll", file)
    return match[1] if match else ""


def is_loaded(library: Path) -> bool:
    if sys.platform == "win32":
        return bool(ctypes.WinDLL("kernel32").GetModuleHandleW(str(library)))
    try:
        ctypes.CDLL(str(library), os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


def missing_library(message: str) -> str | None:
    """Return the file name, if an error of the dynamic loader says that one was not found."""
    match = re.match(r"(\S+): cannot open", message)
    return match[1] if match else None


def outdated_library(message: str) -> str | None:
    """Explain the dynamic loader's "version not found", which omits the version that it found."""
    match = re.match(r"(/.*?): version `([A-Z]+)_([\d.]+)' not found", message)
    if not match:
        return None
    library, family, needed = match.groups()
    # The library names each version that it has in a C string such as `GLIBCXX_3.4.30`.
    pattern = rb"\0%b_(\d+(?:\.\d+)+)(?=\0)" % family.encode()
    present = re.findall(pattern, Path(library).read_bytes())
    if not present:
        return None
    newest = max(present, key=lambda version: [int(part) for part in version.split(b".")])
    return f"it needs {family} {needed}, and {library} has {newest.decode()}"


def cpu_features() -> str:
    """Return the line that lists the instruction sets of this machine's CPU."""
    for line in Path("/proc/cpuinfo").read_text(encoding="latin-1").splitlines():
        if line.startswith(("flags", "Features")):
            return line
    return ""


def soname(file: BinaryIO) -> bytes | None:
    """Return a shared library's soname, which is empty if it has none.

    Return None for any other file, such as a linker script with a library's name.
    """

    def read(offset: int, layout: str) -> tuple[int, ...]:
        file.seek(offset)
        return struct.unpack(layout, file.read(struct.calcsize(layout)))

    if file.read(len(_ELF_64_LITTLE_ENDIAN)) != _ELF_64_LITTLE_ENDIAN:
        return None
    with contextlib.suppress(struct.error, IndexError, ValueError, OverflowError):
        # e_shoff, e_shentsize and e_shnum; then each section's sh_type, sh_offset, sh_size, sh_link
        table, header_size, count = read(_E_SHOFF_OFFSET, "<Q10xHH")
        sections = [read(table + number * header_size, "<4xI16xQQI") for number in range(count)]
        for kind, start, size, strings in sections:
            if kind != _SHT_DYNAMIC:
                continue
            for entry in range(start, start + size, _DYNAMIC_ENTRY_BYTES):
                tag, value = read(entry, "<QQ")
                if tag == _DT_SONAME:
                    file.seek(sections[strings][1] + value)
                    return file.read(_LONGEST_SONAME).partition(b"\0")[0]
            return b""
    return None
