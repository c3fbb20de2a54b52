"""Stage an editable wheel: the first build, and the import hook that rebuilds stale modules."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.compiler.result import BuildResult
from hatch_cuda.config.model import Project
from hatch_cuda.editable.build import build_into
from hatch_cuda.editable.tool_copy import keep_builder
from hatch_cuda.files import digest, own_code, write_if_changed
from hatch_cuda.guest.runtime import _refresh, _stale
from hatch_cuda.guest.runtime._digests import tool_code
from hatch_cuda.guest.shared.cache_folder import is_writable
from hatch_cuda.package import module_init
from hatch_cuda.package.runtime_files import copy_runtime
from hatch_cuda.package.startup import package_homes, private_name, write_pth
from hatch_cuda.settings import Settings

PRIVATE_CACHE = ".hatch-cuda"
"""The directory in a checkout that holds rebuilds and tool copies if the cache is read-only."""


def stage_editable(
    project: Project, packaged: Mapping[str, Path], settings: Settings, folder: Path
) -> BuildResult:
    """Build the modules, and write the files of an editable wheel into `folder`.

    The wheel contains the first build, so a container image works without the build's cache.
    """
    package = folder / private_name(project, "editable")
    cache = settings.cache
    builds = Path("editables", f"{project.name}-{digest(str(project.root))}")
    if not all(is_writable(cache / kind) for kind in ("builders", "editables")):
        cache = project.root / PRIVATE_CACHE
        console.debug(f"rebuilds will be kept in {cache}, since {settings.cache} is read-only")
        builds = cache / builds
        write_if_changed(cache / ".gitignore", "*\n")
    builder = keep_builder(cache)
    install: dict[str, object] = {
        "format": _stale.FORMAT,
        "id": digest(*builder),
        "project": project.name,
        "root": str(project.root),
        "homes": {name: str(home) for name, home in package_homes(project, packaged).items()},
        "variables": _refresh.set_variables(),
        "search_paths": _stale.search_paths(),
        "cache": str(settings.cache),
        "builds": str(builds),
        # Rebuilds need this exact Python. The build's venv will be deleted, and uv may install
        # this wheel from its cache into an environment with another Python.
        "builder": {"python": _base_python(), "path": builder},
    }
    result = build_into(package / _refresh.FIRST_BUILD, project, settings, digest(*builder))
    # Record the copies of hatch-cuda that exist at install time: this one, and any in the user's
    # environment, which may be older. A different copy found there later counts as an upgrade.
    tools = [own_code()]
    if result.target:
        tools.append(tool_code(result.target.torch.root.with_name("hatch_cuda")))
    install["tools"] = tools
    write_if_changed(package / _refresh.INSTALL, json.dumps(install, indent=1))
    copy_runtime("_editable", package, as_init=True)
    # The modules with `loader = false`, by their parent package.
    bare: dict[str, list[str]] = {}
    for name, module in project.config.modules.items():
        if not module.loader and "." in name:
            bare.setdefault(name.rpartition(".")[0], []).append(name)
    write_pth(folder, package.name, str(project.root), list(project.config.modules), bare)
    _write_stubs(project, folder)
    return result


def _write_stubs(project: Project, folder: Path) -> None:
    """Let type checkers find the generated modules, which only an import hook can load.

    The format: https://peps.python.org/pep-0561/#partial-stub-packages
    """
    for name, module in project.config.modules.items():
        if module.is_declared:
            top, *rest = name.split(".")
            stubs = folder / f"{top}-stubs"
            write_if_changed(stubs.joinpath(*rest, "__init__.pyi"), module_init.stub(name, module))
            write_if_changed(stubs / "py.typed", "partial\n")


def _base_python() -> str:
    """Return the interpreter that the running venv was made from.

    In Python 3.10, `sys._base_executable` is the venv's own symlink, so it must be resolved.
    Later versions give the original, even if the venv has a copy of the interpreter.
    """
    return str(Path(vars(sys)["_base_executable"]).resolve())
