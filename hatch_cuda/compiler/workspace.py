"""The build folder: the links and generated files that a plan's commands expect."""

from pathlib import Path

from hatch_cuda.compiler.model import Plan
from hatch_cuda.compiler.ninja_file import render_ninja
from hatch_cuda.files import write_if_changed


def prepare(plan: Plan, folder: Path, object_cache: Path) -> None:
    links = dict(plan.links)
    if plan.toolchain.ccache:
        object_cache.mkdir(parents=True, exist_ok=True)
        links["ccache"] = object_cache
    for name, target in links.items():
        link = folder / name
        if not (link.is_symlink() and link.readlink() == target):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(target)
    for name, text in {**plan.files, "build.ninja": render_ninja(plan)}.items():
        write_if_changed(folder / name, text)
