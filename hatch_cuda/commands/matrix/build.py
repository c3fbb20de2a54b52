"""The steps of `hatch-cuda matrix`: check the request, plan each platform, and build."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from hatch_cuda import console
from hatch_cuda.cache.locks import hold
from hatch_cuda.commands.matrix.plan import check_platforms, check_pythons, plan_matrix
from hatch_cuda.commands.matrix.pythons import version_of
from hatch_cuda.commands.matrix.torches import TorchRequest, find_release
from hatch_cuda.commands.matrix.wheels import build_wheels, reading_pyproject
from hatch_cuda.config.load import load_project, read_pyproject
from hatch_cuda.config.sources import find_sources
from hatch_cuda.platforms.model import PINNED, host_platform
from hatch_cuda.settings import Settings
from hatch_cuda.target.discover import check_platform
from hatch_cuda.target.python import running_python


class MatrixRequest(NamedTuple):
    """The command's options. None means the default."""

    torches: Sequence[TorchRequest]
    cudas: Sequence[str]
    pythons: Sequence[str] | None
    platforms: Sequence[str] | None
    index_url: str | None
    out: Path | None


def build_matrix(folder: Path, request: MatrixRequest, settings: Settings) -> Iterator[Path]:
    """Yield the path of each wheel as soon as it is written."""
    check_platform(dataclasses.replace(settings, system_toolchain=False))
    project = load_project(folder)
    find_sources(project)  # report a mistake in `sources` before gigabytes are downloaded
    platforms = [
        PINNED[name] for name in dict.fromkeys(request.platforms or [host_platform().name])
    ]
    check_platforms(project, platforms, settings)
    hold(settings.cache)
    pythons = list(dict.fromkeys(request.pythons or [version_of(running_python())]))
    with reading_pyproject():
        metadata = read_pyproject(project.root).get("project", {})
        check_pythons(pythons, SpecifierSet(str(metadata.get("requires-python", ""))))
    matrices = []
    for platform in platforms:
        find = functools.partial(
            find_release, index=request.index_url, settings=settings, platform=platform
        )
        matrices.append(plan_matrix(project, request.torches, request.cudas, pythons, find))
        label = f" on {platform.name}" if request.platforms else ""
        for python, releases in matrices[-1].items():
            versions = ", ".join(release.version for release in releases)
            console.say(f"Python {python}{label}: torch {versions}")
    out = (request.out or project.root / "dist").absolute()
    for matrix in matrices:
        yield from build_wheels(project, matrix, out, settings)
