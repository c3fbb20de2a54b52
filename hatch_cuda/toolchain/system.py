"""Find and check the machine's own compilers, for HATCH_CUDA_TOOLCHAIN=system."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.dialects import gnu
from hatch_cuda.dialects import nvcc as nvcc_dialect
from hatch_cuda.errors import Error
from hatch_cuda.files import digest
from hatch_cuda.guest.runtime._compiler_variables import READ_BY_COMPILERS
from hatch_cuda.guest.runtime._platform import nvidia_header_folders
from hatch_cuda.guest.shared.system_nvcc import find_system_nvcc, toolkit_variable
from hatch_cuda.target.torch import Torch
from hatch_cuda.toolchain.model import Toolchain, ask, is_harmless_for_ccache, list_capabilities
from hatch_cuda.toolchain.select import unsuitable

_WHAT = "cannot use the system's toolchain"
_OR_PINNED = "\nor unset HATCH_CUDA_TOOLCHAIN to get a pinned toolchain."


def system_toolchain(torch: Torch, environ: Mapping[str, str] = os.environ) -> Toolchain:
    environ = _compiler_environ(environ)
    nvcc = _find_nvcc(environ)
    cxx = _find_compiler("CXX", "g++", environ)
    cc = _find_compiler("CC", "gcc", environ) if environ.get("CC") else cxx
    fix_nvcc = f"set CUDA_HOME to a working CUDA {torch.cuda} toolkit,{_OR_PINNED}"
    fix_cxx = f"set CXX to a g++ that this nvcc accepts,{_OR_PINNED}"
    nvcc_about = ask([nvcc, "--version"], environ, fix_nvcc)
    cxx_about = ask([*cxx, *gnu.VERSION_QUERY], environ, fix_cxx)
    nvcc_version = re.search(r", V(\d+\.\d+\.\d+)", nvcc_about)  # as in "release 12.8, V12.8.93"
    gcc_version = re.match(r"\d+(\.\d+)*", cxx_about)
    if not (nvcc_version and gcc_version):
        program, fix = (cxx[-1], fix_cxx) if nvcc_version else (nvcc, fix_nvcc)
        raise Error(_WHAT, f"{program} does not tell its version.", fix, code="system-toolchain")
    if problem := unsuitable(nvcc_version[1], gcc_version[0], torch):
        raise Error(
            _WHAT,
            f"{problem.reason}.",
            fix_cxx if problem.compiler == "gcc" else fix_nvcc,
            code="system-toolchain",
        )

    # nvcc accepts only one program as its host compiler, so drop flags and wrappers such as ccache.
    ccbin = next(word for word in reversed(cxx) if not word.startswith("-"))
    ccbin = shutil.which(ccbin, path=environ.get("PATH")) or ccbin
    console.debug(f"the system's nvcc is {nvcc}, with the host compiler {ccbin}")
    ask([nvcc, *nvcc_dialect.host_compiler_check(ccbin)], environ, fix_cxx)
    dry_run = ask([nvcc, *nvcc_dialect.dry_run(ccbin)], environ, fix_nvcc)
    includes, libraries = nvcc_dialect.toolkit_folders(dry_run)
    # If the toolkit lacks the CUDA libraries' headers, use those in torch's NVIDIA wheels.
    wheels = nvidia_header_folders(torch.root.parent)
    if not any((folder / "cusparse.h").is_file() for folder in [*includes, Path("/usr/include")]):
        console.debug("the toolkit has no cusparse.h, so adding any headers from NVIDIA's wheels")
        includes += wheels
    include_links = {f"cuda/include{n}": folder for n, folder in enumerate(includes)}
    library_links = {f"cuda/lib{n}": folder for n, folder in enumerate(libraries)}

    def flags(*names: str) -> tuple[str, ...]:
        words: list[str] = []
        for name in names:
            words += _split(name, environ)
        return tuple(words)

    # Drop any C++ standard in these variables (conda sets one), so that the module's own applies.
    cxx_flags = gnu.without_standard(flags("CPPFLAGS", "CXXFLAGS"))
    implicit = [environ.get(name) for name in READ_BY_COMPILERS]
    return Toolchain(
        identity=digest(str(nvcc), nvcc_about, cxx, cxx_about, implicit),
        origin="system, unpinned",
        nvcc_version=nvcc_version[1],
        gcc_version=gcc_version[0],
        capabilities=list_capabilities(nvcc, nvcc_version[1], environ, fix_nvcc),
        links={"cuda/home": nvcc.parent.parent, **include_links, **library_links},
        nvcc=f"cuda/home/{nvcc.parent.name}/{nvcc.name}",
        ccbin=ccbin,
        cxx=cxx,
        cc=cc,
        include_dirs=tuple(include_links),
        library_dirs=tuple(library_links),
        environ=environ,
        cxx_flags=cxx_flags,
        link_flags=flags("LDFLAGS"),
    )


def _compiler_environ(environ: Mapping[str, str]) -> dict[str, str]:
    """Return the user's environment with the C locale, and without unsafe ccache settings.

    Those settings matter because CXX may be ccache, or a symlink to it.
    """
    kept = {}
    for name, value in environ.items():
        if not name.startswith("CCACHE_") or is_harmless_for_ccache(name):
            kept[name] = value
    return {**kept, "LC_ALL": "C"}


def _find_nvcc(environ: Mapping[str, str]) -> Path:
    found = find_system_nvcc(environ)
    if not found:
        cause = "there is no nvcc on PATH, and CUDA_HOME is not set."
        if variable := toolkit_variable(environ):
            cause = f"{variable} is {environ[variable]}, which has no bin/nvcc."
        raise Error(
            _WHAT, cause, f"set CUDA_HOME to a CUDA toolkit,{_OR_PINNED}", code="system-toolchain"
        )
    return Path(found).resolve()


def _find_compiler(variable: str, default: str, environ: Mapping[str, str]) -> tuple[str, ...]:
    """Return the command in `variable`, or `default`, with its program as an absolute path."""
    program, *rest = _split(variable, environ) or [default]
    found = shutil.which(program, path=environ.get("PATH"))
    if not found:
        cause = f"there is no program `{program}`."
        raise Error(
            _WHAT, cause, f"set {variable} to your {default},{_OR_PINNED}", code="system-toolchain"
        )
    return str(Path(found).absolute()), *rest


def _split(variable: str, environ: Mapping[str, str]) -> list[str]:
    try:
        return shlex.split(environ.get(variable, ""))
    except ValueError as error:
        raise Error(
            _WHAT,
            f"{variable} cannot be read: {error}.",
            "fix its quotes.",
            code="system-toolchain",
        ) from None
