"""Say where to get a header or a library that a build has found nowhere."""

import itertools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hatch_cuda.config.locations import Places
from hatch_cuda.config.sources import fetch_submodule_advice

_MOST_FOLDERS_SEARCHED = 20_000


class _Package(NamedTuple):
    headers: str
    """A regex for the start of its headers' names."""
    libraries: str
    """A regex for its libraries, as they follow `-l`."""
    conda: str
    apt: str = ""


_PACKAGES = (
    _Package(r"boost/", r"boost_\w+", "libboost-devel", "libboost-all-dev"),
    _Package(r"cblas\.h|openblas", r"openblas|c?blas", "openblas", "libopenblas-dev"),
    _Package(r"cudnn", r"cudnn\w*", "cudnn"),
    _Package(r"cute/|cutlass/", r"", "cutlass"),
    _Package(r"EGL/", r"EGL", "libegl-devel", "libegl-dev"),
    _Package(r"Eigen/|eigen3/|unsupported/Eigen/", r"", "eigen", "libeigen3-dev"),
    _Package(r"fftw3\.h", r"fftw3\w*", "fftw", "libfftw3-dev"),
    _Package(r"GL/gl", r"GL", "libgl-devel", "libgl-dev"),
    _Package(r"glm/", r"", "glm", "libglm-dev"),
    _Package(r"glog/", r"glog", "glog", "libgoogle-glog-dev"),
    _Package(r"google/(?:dense|sparse)_hash|sparsehash/", r"", "sparsehash", "libsparsehash-dev"),
    _Package(r"jpeglib\.h", r"jpeg", "libjpeg-turbo", "libjpeg-dev"),
    _Package(r"libaio\.h", r"aio", "libaio", "libaio-dev"),
    _Package(r"mpi\.h", r"mpi", "openmpi", "libopenmpi-dev"),
    _Package(r"nccl", r"nccl", "nccl"),
    _Package(r"nlohmann/", r"", "nlohmann_json", "nlohmann-json3-dev"),
    _Package(r"numa\.h", r"numa", "libnuma", "libnuma-dev"),
    _Package(r"opencv2/", r"opencv_\w+", "libopencv", "libopencv-dev"),
    _Package(r"png\.h", r"png", "libpng", "libpng-dev"),
    _Package(r"(?:oneapi/)?tbb/", r"tbb", "tbb-devel", "libtbb-dev"),
    _Package(r"zlib\.h", r"z", "zlib", "zlib1g-dev"),
)


def header_advice(header: str, root: Path, include_dirs: Sequence[Path], place: Places) -> str:
    repository = _repository(root)
    package = next((row for row in _PACKAGES if re.match(row.headers, header)), None)
    empty = _empty_submodules(repository)
    for submodule in empty:
        if _may_hold(submodule, header, include_dirs, package):
            return fetch_submodule_advice(submodule, root)
    if folder := next(_folders_with(header, repository), None):
        shown = folder if place.in_call else os.path.relpath(folder, root)
        return f"{header} is in a directory that is not searched: {place.add_include_dir(shown)}."
    if package:
        return f"{header} is part of {_install_advice(package)}"
    advice = (
        f"install the package that has {header} with apt or conda, or pin it with\n"
        f"`hatch-cuda lock --add PACKAGE`. If you have the file, {place.add_include_dir('DIR')}."
    )
    if empty:
        advice += "\nThe repository also has git submodules that were never fetched."
    return advice


def library_advice(name: str, place: Places) -> str:
    for package in _PACKAGES:
        if re.fullmatch(package.libraries, name):
            return f"lib{name} is part of {_install_advice(package)}"
    return (
        f"install the package that has lib{name} with apt or conda, or pin it with\n"
        f"`hatch-cuda lock --add PACKAGE`. If you have the file, {place.add_library_dir('DIR')}."
    )


def _install_advice(package: _Package) -> str:
    ways = [f"`conda install -c conda-forge {package.conda}`"]
    ways += [f"`apt install {package.apt}`"] if package.apt else []
    return (
        f"{package.conda}. Pin it with `hatch-cuda lock --add {package.conda}`,\n"
        f"or run {' or '.join(ways)}."
    )


def _repository(root: Path) -> Path:
    """Return the top of the repository or project around `root`, which may be only its `csrc`."""
    for marks in (".gitmodules", ".git"), ("setup.py", "pyproject.toml"):
        for folder in root, *root.parents:
            if any((folder / mark).exists() for mark in marks):
                return folder
    return root


def _empty_submodules(repository: Path) -> list[Path]:
    listing = repository / ".gitmodules"
    content = listing.read_bytes() if listing.is_file() else b""
    names = re.findall(rb"(?m)^\s*path\s*=\s*(.*\S)", content)
    folders = (repository / os.fsdecode(name) for name in names)
    return [folder for folder in folders if not any(folder.glob("*"))]


def _may_hold(
    submodule: Path, header: str, include_dirs: Sequence[Path], package: _Package | None
) -> bool:
    """Tell whether an include directory, the header's name or its package points to a submodule."""
    if any(folder.is_relative_to(submodule) for folder in include_dirs):
        return True
    names = [*Path(header).with_suffix("").parts, *([package.conda] if package else [])]
    return _letters(submodule.name) in map(_letters, names)


def _letters(name: str) -> str:
    """Make names such as `tiny-cuda-nn`, `Eigen3` and `libigl` comparable."""
    return re.sub(r"^lib|[^a-z]", "", name.lower())


def _folders_with(header: str, repository: Path) -> Iterator[Path]:
    """Yield the repository's directories from which an include of `header` would find a file."""
    for folder, subfolders, files in itertools.islice(os.walk(repository), _MOST_FOLDERS_SEARCHED):
        is_environment = "pyvenv.cfg" in files or "conda-meta" in subfolders
        subfolders[:] = [] if is_environment else sorted(n for n in subfolders if n[0] != ".")
        if ".." not in header and Path(folder, header).is_file():
            yield Path(folder)
