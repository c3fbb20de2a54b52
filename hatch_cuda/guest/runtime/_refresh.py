"""Find an up-to-date build of an editable install, or start hatch-cuda to rebuild it."""

from __future__ import annotations

import contextlib
import functools
import importlib.machinery
import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Any, Mapping

from . import _advice, _compat, _protocol, _stale, _variables
from ._compiler_variables import USED_BY_SYSTEM_TOOLCHAIN
from ._digests import file_digest, tool_code
from ._errors import import_error

INSTALL = "install.json"
FIRST_BUILD = "built"
VARIABLES = (
    "HATCH_CUDA_BUILD",
    "HATCH_CUDA_DEBUG",
    "HATCH_CUDA_HEADERS",
    "HATCH_CUDA_TOOLCHAIN",
    "TORCH_CUDA_ARCH_LIST",
)

# The install's directory. It need not hold this file: see editable/takeover.py.
_HERE = Path(str(sys.modules[str(__package__)].__file__)).parent
_imported: dict[str, Path] = {}


def set_variables(at_install: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return the variables that steer a build. One that is unset keeps its value `at_install`."""

    def value(name: str) -> str:
        return _variables.text(name) or (at_install or {}).get(name, "")

    names: tuple[str, ...] = VARIABLES
    if value("HATCH_CUDA_TOOLCHAIN").lower() == "system":
        names += ("CUDA_HOME", "CUDA_PATH", *USED_BY_SYSTEM_TOOLCHAIN)
    return {name: value(name) for name in names if value(name)}


@functools.lru_cache(maxsize=None)
def _install() -> dict[str, Any]:
    return dict(json.loads((_HERE / INSTALL).read_bytes()))


def find_spec(name: str) -> importlib.machinery.ModuleSpec | None:
    _check_checkout(name)
    file = locate(name)
    if not file:
        return None
    loaded = name in sys.modules or f"{name}._loader" in sys.modules
    if loaded and _imported.get(name, file) != file:
        cause = "it has been rebuilt, and this process still holds the old binary"
        raise import_error(name, cause, "restart Python.", code="restart-needed")
    _imported[name] = file
    return importlib.util.spec_from_file_location(name, file)


def _check_checkout(name: str) -> None:
    """Raise if the module's package was imported from another checkout than the installed one."""
    for package, home in _install()["homes"].items():
        folders = list(getattr(sys.modules.get(package), "__path__", ()))
        if not (folders and name.startswith(f"{package}.")):
            continue
        if Path(home).resolve() not in (Path(folder).resolve() for folder in folders):
            raise import_error(
                name,
                f"{package} was imported from {folders[0]}, but the editable install builds {home}",
                "start Python in another directory, or install this copy: `pip install -e .`",
                code="wrong-checkout",
            )


def locate(name: str) -> Path | None:
    """Return the file to import, or None if the project no longer has this module."""
    folder, record = _current(name)
    module = record["modules"].get(name)
    if not module:
        return None
    file: Path = folder / module["file"]
    home = _install()["homes"].get(name.rpartition(".")[0])
    if file.suffix == ".py" or not home:
        return file
    # A binary without a loader is copied into its package's source directory.
    beside = Path(home, file.name)
    if file_digest(beside) != file_digest(file):
        # Replace the file and do not overwrite it: another process may have it mapped.
        partial = beside.with_name(f".{beside.name}.{os.urandom(4).hex()}")
        partial.write_bytes(file.read_bytes())
        partial.replace(beside)
    return beside


def _current(name: str) -> tuple[Path, _stale.Record]:
    """Return the directory and the record of an up-to-date build, rebuilding if there is none."""
    install = _install()
    variables = set_variables(install["variables"])
    cache = _variables.cache(default=install["cache"])
    # Older installs lack `search_paths`.
    search_paths = {**install.get("search_paths", {}), **_stale.search_paths()}
    present = _stale.Present(install["root"], variables, search_paths)
    # The reference needs only the declarations, so nothing is compiled for it.
    only_reference = _variables.mode() == "reference"
    reasons = []
    for folder, record in _builds(cache / install["builds"]):
        if only_reference:
            reason = present.changed_config(record)
        else:
            reason = present.why_stale(record, name)
            if not reason and _is_by_another_tool(record):
                reason = "hatch-cuda has changed"
        if not reason:
            return folder, record
        reasons.append(reason)
    if only_reference:
        variables["HATCH_CUDA_BUILD"] = "reference"
    reason = reasons[0] if reasons else "its build is gone"
    variables = {**search_paths, **variables, "HATCH_CUDA_CACHE": str(cache)}
    folder = _rebuild(name, reason, variables)
    return folder, json.loads((folder / _stale.RECORD).read_bytes())


def _is_by_another_tool(record: _stale.Record) -> bool:
    """Tell whether a build was made by another hatch-cuda than the one that would rebuild it."""
    tool = _users_tool()
    if tool:
        return tool != record.get("tool")
    # The user may have upgraded hatch-cuda and gone back, which leaves the newer version's builds.
    return record.get("tool") not in _install().get("tools", ()) and _has_hatch_cuda()


@functools.lru_cache(maxsize=None)
def _users_tool() -> str | None:
    """Return the digest of a hatch-cuda that the user installed after the editable install.

    None means that there is no hatch-cuda here, or that it is one which the editable install knew.
    """
    spec = importlib.util.find_spec("hatch_cuda")
    if not (spec and spec.origin):
        return None
    code = tool_code(Path(spec.origin).parent)
    if code in _install().get("tools", ()):
        return None
    return code if _has_hatch_cuda() else None


def _builds(later: Path) -> list[tuple[Path, _stale.Record]]:
    """Return the install's own build and the rebuilds in the directory `later`, newest first."""
    found = []
    folders = [_HERE / FIRST_BUILD]
    with contextlib.suppress(OSError):
        folders += (folder for folder in later.iterdir() if not folder.name.startswith("."))
    for folder in folders:
        with contextlib.suppress(OSError, ValueError, KeyError):
            record = json.loads((folder / _stale.RECORD).read_bytes())
            if (record["format"], record["install"]) == (_stale.FORMAT, _install()["id"]):
                found.append((folder.stat().st_mtime_ns, folder, record))
    return [entry[1:] for entry in sorted(found, key=lambda entry: -entry[0])]


def _rebuild(name: str, reason: str, variables: dict[str, str]) -> Path:
    install = _install()
    environ = {**os.environ, **variables, "HATCH_CUDA_PYTHON": sys.executable}
    python, copies = install["builder"]["python"], install["builder"]["path"]
    if not _users_tool() and all(Path(path).exists() for path in (python, *copies)):
        command = [python, "-S"]
        environ["PYTHONPATH"] = os.pathsep.join(copies)
    elif _has_hatch_cuda():
        command = [sys.executable]
    else:
        cause = f"its binary is stale ({reason}), and there is no hatch-cuda to rebuild it"
        raise _cannot_rebuild(name, cause)
    _tell(f"hatch-cuda: rebuilding {name}: {reason}\n")
    command += ["-m", "hatch_cuda.editable.rebuild", str(_HERE / INSTALL)]
    answer = _protocol.ask_showing_output(command, {}, cwd=_HERE, env=environ).answer
    if "folder" in answer:
        return Path(answer["folder"])
    if "error" in answer:
        # Print the error too, since the importing code may swallow the exception.
        _tell(f"hatch-cuda: error: {answer['error'].splitlines()[0]}\n")
        raise ImportError(f"cannot rebuild {name}: {answer['error']}", name=name)
    cause = f"its binary is stale ({reason}), and the rebuild failed as shown above"
    raise _cannot_rebuild(name, cause)


def _cannot_rebuild(name: str, cause: str) -> ImportError:
    command = _advice.rebuild_command(_install()["project"])
    return import_error(name, cause, f"run `{command}`", code="rebuild-failed")


def _has_hatch_cuda() -> bool:
    """Tell whether hatch-cuda is installed. A bare checkout imports, but lacks its dependencies."""
    return _compat.find_distribution("hatch-cuda") is not None


def _tell(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
