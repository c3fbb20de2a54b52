"""Let a project's unedited calls of `cpp_extension.load` get the modules that its wheel holds."""

import os
from pathlib import Path
from typing import Any

from hatch_cuda.adopt.init import _installed
from hatch_cuda.compiler.flags import read_flags
from hatch_cuda.config.includes import reachable
from hatch_cuda.config.model import Project
from hatch_cuda.config.sources import find_sources
from hatch_cuda.files import file_digest, write_if_changed
from hatch_cuda.package.startup import private_name, write_pth


def write_load_hook(project: Project, folder: Path, editable: bool) -> None:
    """Add the start-up files to a staged wheel, if any module has `replaces-load`."""
    modules = {n: module for n, module in project.config.modules.items() if module.replaces_load}
    if not modules:
        return
    found = find_sources(project)
    entries: list[dict[str, Any]] = []
    for name, module in modules.items():
        flags, sources = read_flags(name, module, project.root), found[name]
        folders = [*sources.include_dirs, *flags.include_folders()]
        home = sources.files[0].parent
        digests = {
            os.path.relpath(file, home): None if editable else file_digest(file)
            for file in sorted(reachable(sources.files, folders))
        }
        words = [*(f"-D{entry}" for entry in module.defines), *module.cxx_flags, *module.nvcc_flags]
        entries.append(
            {
                "module": name,
                "sources": [os.path.relpath(file, home) for file in sources.files],
                "digests": digests,
                "macros": _installed.macros(words),
                # An editable module follows the files in the checkout.
                "home": str(home) if editable else None,
            }
        )
    hook = private_name(project, "load")
    write_if_changed(folder / f"{hook}.py", Path(_installed.__file__).read_bytes())
    write_pth(folder, hook, project.name, entries)
