"""The build folder: the links and generated files that a plan's commands expect."""

from pathlib import Path

from hatch_cuda.compiler.model import Plan
from hatch_cuda.files import write_if_changed


def prepare(plan: Plan, folder: Path, object_cache: Path) -> None:
    links = dict(plan.links)
    if plan.toolchain.ccache:
        object_cache.mkdir(parents=True, exist_ok=True)
        links["ccache"] = object_cache
    for name, target in links.items():
        link(folder / name, target)
    for name, text in plan.files.items():
        write_if_changed(folder / name, text)


def link(path: Path, target: Path) -> None:
    if not (path.is_symlink() and path.readlink() == target):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(target)
