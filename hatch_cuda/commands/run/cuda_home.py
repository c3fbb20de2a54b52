"""The CUDA_HOME that programs see under `run`. It exists before any toolchain is installed.

| Name | Is |
| --- | --- |
| `bin/nvcc`, `bin/g++`, ... | scripts that install the pinned toolkit when a build calls them |
| `include`, `lib64`, ... | links through `current` |
| `current` | a link to the pinned toolkit. Until that is needed, to the machine's, if it has one |
| `last/cmake`, `last/make` | scripts for the end of PATH, which install these programs |

Each import here delays the user's program, so keep them few.
"""

import os
import shutil
from pathlib import Path

from hatch_cuda.cache.atomic import publish, publishing
from hatch_cuda.files import digest, file_digest
from hatch_cuda.guest.intercept import session
from hatch_cuda.guest.shared.cache_folder import is_writable, spare_cache

HOST_COMPILERS = ("gcc", "g++", "cc", "c++")
INSTALL_TOOLKIT = "install-toolkit"
_CURRENT = "current"
_PARTS = ("include", "lib", "lib64", "nvvm", "targets", "extras", "version.json")
_PROGRAMS = ("ptxas", "nvlink", "fatbinary", "bin2c")
# The programs that the pinned toolchain lacks.
_OF_THE_MACHINE = (
    "cuobjdump",
    "nvdisasm",
    "nvprune",
    "compute-sanitizer",
    "cuda-gdb",
    "ncu",
    "nsys",
)
_TO_THE_TOOL = session.NINJA_BIN / "ninja"
_HOST_COMPILER = session.SHIMS / "host-compiler"


def toolkits_folder(cache: Path) -> Path:
    if is_writable(cache / "toolkits"):
        return cache / "toolkits"
    return spare_cache([os.environ.get("TORCH_EXTENSIONS_DIR")]) / "toolkits"


def make_cuda_home(python: str, machines_toolkit: Path | None, cache: Path) -> Path:
    """Return the directory for this user, Python, torch and lock, and make it if it is missing."""
    environment = Path(python).parent.parent
    # Any of these may be the lock that a build finds.
    locks = (file_digest(folder / "conda-lock.yml") for folder in (Path.cwd(), *Path.cwd().parents))
    key = digest(
        os.geteuid(),
        python,
        sorted(found.name for found in environment.glob("lib/*/site-packages/torch-*")),
        list(filter(None, locks)),
        str(machines_toolkit),
        [file_digest(file) for file in (__file__, _TO_THE_TOOL, _HOST_COMPILER)],
    )
    home = toolkits_folder(cache) / f"home-{key}"
    if not home.is_dir():
        with publishing(home.parent) as partial:
            _write(partial, machines_toolkit)
            publish(partial, home)
    return home


def _write(home: Path, machines_toolkit: Path | None) -> None:
    scripts = dict.fromkeys(["bin/nvcc", "last/cmake", "last/make"], _TO_THE_TOOL)
    scripts[f"libexec/{INSTALL_TOOLKIT}"] = _TO_THE_TOOL
    for name in HOST_COMPILERS:
        scripts |= {f"bin/{name}": _HOST_COMPILER, f"libexec/{name}": _TO_THE_TOOL}
    for name, script in scripts.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(script, home / name)
        (home / name).chmod(0o755)
    for name in _PARTS:
        (home / name).symlink_to(f"{_CURRENT}/{name}")
    for name in _PROGRAMS:
        (home / "bin" / name).symlink_to(f"../{_CURRENT}/bin/{name}")
    if machines_toolkit:
        point_at(home, machines_toolkit)
        for name in _OF_THE_MACHINE:
            (home / "bin" / name).symlink_to(machines_toolkit.absolute() / "bin" / name)


def point_at(home: Path, toolkit: Path) -> None:
    """Make a CUDA_HOME show another toolkit, in one step, since other processes may be using it."""
    new = home / f".{_CURRENT}-{os.urandom(4).hex()}"
    new.symlink_to(toolkit.absolute())
    new.replace(home / _CURRENT)
