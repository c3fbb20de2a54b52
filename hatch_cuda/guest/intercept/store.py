"""The cache of the binaries that `run` has built.

Each call has a directory. Its name is a digest of all that is known before a build: sources, flags,
torch, Python, toolchain and hatch-cuda itself, but no path of this machine.

The directory holds binaries, named after their contents, and one record for each build. A record
lists the build's architectures, the other files that it read, and the files that it looked for and
did not find. It is written last, so the binary that it names is complete.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import shutil
import stat
import sysconfig
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping, NamedTuple, Sequence

from ..runtime import _variables
from ..runtime._compat import is_inside
from ..runtime._compiler_variables import USED_BY_SYSTEM_TOOLCHAIN
from ..runtime._digests import digest, file_digest, first_change, input_digest, own_code
from ..runtime._fit import gpu_mismatch
from ..runtime._flags import depends_on_this_cpu
from ..runtime._gpus import Gpus
from ..runtime._platform import cpu_features
from ..runtime._variables import uses_system_toolchain
from ..shared import console
from ..shared.files import write_if_changed
from ..shared.system_nvcc import find_system_nvcc
from . import reuse, session
from .call import Call

FORMAT = 2


class CachedBinary(NamedTuple):
    """A binary in the cache, and what is needed to load it."""

    file: str
    """Its path in the call's directory."""
    sha256: str
    archs: list[str]
    nvcc: str
    needed: list[str]
    """The shared libraries that it links."""
    namespaces: list[str]
    """The operator namespaces that it claims with TORCH_LIBRARY."""
    undefined: list[str] | None = None
    """If it has undefined symbols, the fields of the `Error` to raise should loading fail."""
    bundled: Sequence[str] = ()
    """The libraries that must lie beside it, by their paths from its own directory."""

    def is_intact(self, folder: Path) -> bool:
        file = folder / self.file
        has_libraries = all((file.parent / name).is_file() for name in self.bundled)
        return has_libraries and file_digest(file) == self.sha256

    def unfit(self, gpus: Gpus) -> list[str]:
        """Return a reason for each GPU on which the binary cannot run."""
        reasons = (
            gpu_mismatch(self.archs, self.nvcc, gpu, gpus.driver) for gpu in gpus.capabilities
        )
        return [reason.text for reason in reasons if reason]


def find_conda_lock(root: Path) -> Path | None:
    """Return the first conda-lock.yml that has an nvcc.

    Look in `root` and its parents, the current directory, and the directory where `run` started.
    A lock decides which programs run, so a stranger's lock in a place like /tmp is ignored.
    """
    trusted = {0, os.geteuid(), root.stat().st_uid}
    for folder in (root, *root.parents, Path.cwd(), Path(session.current().folder)):
        file = folder / "conda-lock.yml"
        with contextlib.suppress(OSError):
            if folder.stat().st_mode & stat.S_IWOTH and file.lstat().st_uid not in trusted:
                console.debug(f"ignoring {file}: another user put it into a public directory")
            elif file.exists() and not os.access(file, os.R_OK):
                _warn_unreadable(file)
            elif b"cuda-nvcc" in file.read_bytes():
                console.debug(f"found the lock {file}")
                return file
            else:
                console.debug(f"ignoring {file}: it has no cuda-nvcc")
    return None


@functools.lru_cache(maxsize=None)
def _warn_unreadable(file: Path) -> None:
    console.warn(f"ignoring {file}, which you may not read")


def folder_of(call: Call, torch: Any) -> Path:
    """Return the directory of a call's builds."""
    version = torch.version
    lock = find_conda_lock(Path(call.root))
    keys = call.anchored()[0]
    key = digest(
        own_code(),  # this covers the built-in locks
        # The order of the sources varies, since programs glob them or keep them in a set.
        {**keys, "sources": sorted(keys["sources"])},
        [file_digest(source) for source in sorted(call.sources)],
        cpu_features() if depends_on_this_cpu(keys["cxx_flags"], keys["nvcc_flags"]) else None,
        (version.__version__, version.git_version, version.cuda, torch.compiled_with_cxx11_abi()),
        sysconfig.get_config_var("EXT_SUFFIX"),
        "system" if uses_system_toolchain() else lock and file_digest(lock),
        (_variables.is_on("HATCH_CUDA_DEBUG"), _variables.headers()),
        call.executable and torch.__file__,  # an executable holds the path of torch's libraries
    )
    return session.cache() / "modules" / f"{call.name}-{key}"


def system_tools() -> str | None:
    """Return a digest of the system's compilers, or None if they are not in use or are absent."""
    if not uses_system_toolchain():
        return None
    environ = session.own_environment()
    nvcc = find_system_nvcc(environ)
    if not nvcc:
        return None
    cxx = [shutil.which(word) for word in (environ.get("CXX") or "g++").split()]
    files = [Path(program).stat() for program in (nvcc, *cxx) if program]
    variables = [environ.get(name) for name in USED_BY_SYSTEM_TOOLCHAIN]
    return digest([(file.st_size, int(file.st_mtime)) for file in files], variables)


def find(folder: Path, call: Call, gpus: Gpus) -> CachedBinary | None:
    """Return a cached build of the call's files as they are, or None if one must be made.

    A usable build that differs from what building here would give, say in its architectures, is
    returned only if nothing can be built here.
    """
    content = functools.lru_cache(maxsize=None)(input_digest)
    anchors = call.anchored()[1]
    tools = system_tools()
    near = []
    for record, built, made in _records(folder):
        passing_over = f"passing over {folder / built.file}"
        differences = reuse.differences(built.archs, built.nvcc, made, call, gpus)
        if differences is None:
            console.debug(f"{passing_over}: it has code only for {', '.join(built.archs)}")
            continue
        if tools is not None and tools != record["tools"]:
            console.debug(f"{passing_over}: the system's compilers or their variables differ")
            continue
        changed = _changed_input(record, anchors, content)
        if changed:
            console.debug(f"{passing_over}: {changed} has changed")
            continue
        if not built.is_intact(folder):
            console.debug(f"{passing_over}: it is damaged or gone")
            continue
        if not differences:
            with contextlib.suppress(OSError):  # the cache may be read-only
                os.utime(folder)  # marks the directory as recently used
            return built
        compilers = (session.cache() / made.toolchain).is_dir() if made.toolchain else tools
        if compilers and os.access(folder, os.W_OK):
            console.debug(f"{passing_over}: it was {' and '.join(differences)}")
        else:
            near.append((differences, built))
    if not near:
        return None
    differences, built = min(near, key=lambda entry: len(entry[0]))
    console.say(f"nothing can be built here, so {call.name} is one {' and '.join(differences)}")
    return built


def publish_binary(folder: Path, name: str, content: bytes) -> None:
    write_if_changed(folder / name, content)
    with contextlib.suppress(PermissionError):  # another user has published the same file
        mode = (folder / name).stat().st_mode
        # Whoever may read the file may also execute it.
        (folder / name).chmod(mode | (mode & 0o444) >> 2)


def publish_record(
    folder: Path,
    call: Call,
    built: CachedBinary,
    made: reuse.Circumstances,
    inputs: Mapping[Path, str | None],
) -> None:
    """Write a build's record. `inputs` has each file's digest, or None if it must stay absent."""
    anchors = call.anchored()[1]
    entries = []
    elsewhere: dict[str, str | None] = {}
    for path, content in sorted(inputs.items()):
        # Record the file under every anchor that holds it: on another machine they may lie apart.
        inside = [n for n, anchor in enumerate(anchors) if is_inside(path, anchor)]
        entries += [(n, str(path.relative_to(anchors[n])), content) for n in inside]
        if inside:
            continue
        elsewhere[str(path)] = content
        if content is not None:
            continue
        # An #include with `..` may have led to this absent file. In another checkout it leads
        # elsewhere, so record the path relative to each anchor too.
        for n, anchor in enumerate(anchors):
            way = os.path.relpath(path, anchor)
            if not os.path.lexists(anchor / way):
                entries.append((n, way, None))
    record = {
        "built": built._asdict(),
        "circumstances": made._asdict(),
        "tools": system_tools(),
        "inputs": entries,
        "elsewhere": elsewhere,
    }
    write_if_changed(folder / f"{digest(record)}.json", json.dumps({"format": FORMAT, **record}))


def _records(folder: Path) -> Iterator[tuple[dict[str, Any], CachedBinary, reuse.Circumstances]]:
    for file in sorted(folder.glob("*.json")):
        try:
            record = json.loads(file.read_bytes())
            built = CachedBinary(**record["built"])
            made = reuse.Circumstances(**record["circumstances"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            console.debug(f"passing over the damaged record {file}: {error!r}")
            continue
        yield record, built, made


def _changed_input(
    record: Mapping[str, Any], anchors: Sequence[Path], content: Callable[[str], str | None]
) -> str | None:
    """Return a file that is not as it was when the record was written."""
    files = {str(anchors[n] / name): known for n, name, known in record["inputs"]}
    # After a build with the system's compilers, a machine without any need not have their headers.
    if system_tools() or not record["tools"]:
        files.update(record["elsewhere"])
    return first_change(files, content)


def copy_binary(file: Path, built: CachedBinary, destination: Path) -> None:
    """Copy a binary out of the cache, with the libraries that must lie beside it."""
    write_if_changed(destination, file.read_bytes())
    destination.chmod(0o755)
    for name in built.bundled:
        write_if_changed(destination.parent / name, (file.parent / name).read_bytes())
