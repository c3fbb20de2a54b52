"""A wheel's tag, from what its binaries really need."""

import platform
import re
from collections.abc import Iterable

from hatch_cuda.package.audit import Elf

# The newest symbol versions that each manylinux glibc version guarantees. torch needs 2.28.
_POLICIES = {
    28: {"GLIBCXX": (3, 4, 24), "CXXABI": (1, 3, 11), "GCC": (7, 0, 0)},
    31: {"GLIBCXX": (3, 4, 28), "CXXABI": (1, 3, 12), "GCC": (7, 0, 0)},
    34: {"GLIBCXX": (3, 4, 29), "CXXABI": (1, 3, 13), "GCC": (7, 0, 0)},
    35: {"GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13), "GCC": (12, 0, 0)},
    39: {"GLIBCXX": (3, 4, 33), "CXXABI": (1, 3, 15), "GCC": (14, 0, 0)},
}
# Libraries that every such system has, or that come with torch or the driver.
_PROVIDED = re.compile(
    r"(ld-linux.*|lib(c|m|dl|rt|pthread|util|z|stdc\+\+|gcc_s|gomp|c10(_cuda)?|torch(_\w+)?"
    r"|cuda|cudart|cublas(Lt)?|cusparse|cusolver|curand|cufft|cudnn|nvrtc|nccl))\.so[.\d]*"
)


def outside_needs(elf: Elf) -> list[str]:
    """Return the libraries and folders that a binary looks for, and that its users may lack."""
    folders = [path for path in elf.search_paths if not path.startswith(("$ORIGIN", "${ORIGIN}"))]
    beside = len(folders) < len(elf.search_paths)  # then the wheel may well hold the libraries
    return [*(name for name in elf.needed if not (beside or _PROVIDED.fullmatch(name))), *folders]


def platform_tag(binaries: Iterable[Elf]) -> str:
    binaries = list(binaries)
    pattern = re.compile(r"([A-Z]+)_(\d+(?:\.\d+)*)")
    matches = (pattern.fullmatch(version) for elf in binaries for version in elf.versions)
    needs = {(match[1], tuple(map(int, match[2].split(".")))) for match in matches if match}
    if all(_PROVIDED.fullmatch(library) for elf in binaries for library in elf.needed):
        for glibc, policy in _POLICIES.items():
            limits = {**policy, "GLIBC": (2, glibc)}
            if all(version <= limits.get(name, version) for name, version in needs):
                return f"manylinux_2_{glibc}_{platform.machine()}"
    return f"linux_{platform.machine()}"
