"""The Hatch build hook `cuda`."""

import re
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.plugin import hookimpl

from hatch_cuda import console, pipeline
from hatch_cuda.config.model import Project
from hatch_cuda.config.parse import parse_config
from hatch_cuda.config.references import check_references
from hatch_cuda.errors import Error
from hatch_cuda.package.sdist import build_inputs
from hatch_cuda.package.stage import Binary, stage, wheel_tag
from hatch_cuda.settings import Settings, read_settings
from hatch_cuda.target.discover import Unsupported, check_platform, find_target, torch_requirement

# The keys that Hatchling itself reads in any hook's table.
_HATCH_KEYS = {
    "dependencies",
    "enable-by-default",
    "require-runtime-dependencies",
    "require-runtime-features",
}


class CudaBuildHook(BuildHookInterface[Any]):
    PLUGIN_NAME = "cuda"

    _staging: tempfile.TemporaryDirectory[str] | None = None

    def dependencies(self) -> list[str]:
        """Ask for torch only if the user has none: any other would not be the one that runs."""
        if self.target_name != "wheel":
            return []
        with console.exit_on_error():
            project, settings = self._project(), read_settings()
            try:
                check_platform(settings)
            except Unsupported:
                return []
            if settings.build == "reference" or find_target(project.root, settings):
                return []
            return [torch_requirement(project.config)]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        with console.exit_on_error():
            project = self._project()
            if self.target_name == "sdist":
                files = build_inputs(project)
            elif self.target_name == "wheel":
                files = self._wheel_files(project, build_data)
            else:
                return
            build_data["force_include"].update({str(file): name for file, name in files.items()})

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._staging:
            self._staging.cleanup()

    def _project(self) -> Project:
        if misplaced := sorted(set(self.config) - _HATCH_KEYS):
            raise Error(
                f"invalid `{misplaced[0]}` in the hook's table in pyproject.toml",
                "[tool.hatch.build.hooks.cuda] only switches the hook on.",
                "move it to [tool.cuda-kernels].",
            )
        config = parse_config(self.metadata.config)
        return Project(self.metadata.core.name, Path(self.root), config)

    def _wheel_files(self, project: Project, build_data: dict[str, Any]) -> dict[Path, str]:
        check_references(project, self._packaged(), self._requirements())
        binaries, skipped = _build(project, read_settings())
        if binaries:
            build_data.update(pure_python=False, tag=wheel_tag(binaries))
        self._staging = tempfile.TemporaryDirectory(prefix="hatch-cuda-")
        return stage(project, binaries, Path(self._staging.name), skipped)

    def _packaged(self) -> dict[str, Path]:
        try:
            files = list(self.build_config.builder.recurse_included_files())
        except ValueError:  # Hatchling finds no package: the wheel holds only what we build
            return {}
        return {Path(file.distribution_path).as_posix(): Path(file.path) for file in files}

    def _requirements(self) -> set[str]:
        names = (entry.name for entry in self.metadata.core.dependencies_complex.values())
        return {re.sub(r"[-.]", "_", name.lower()) for name in names}


def _build(project: Project, settings: Settings) -> tuple[list[Binary], str | None]:
    """Return the binaries, or none and the reason for a wheel of references."""
    lacking = [name for name, module in project.config.modules.items() if not module.has_reference]
    if settings.build == "reference":
        if lacking:
            raise Error(
                "cannot build a wheel without kernels",
                f"HATCH_CUDA_BUILD is `reference`, but {lacking[0]} has no reference.",
                "unset HATCH_CUDA_BUILD, or give the module a `reference`.",
            )
        console.say("HATCH_CUDA_BUILD is `reference`: the wheel holds the references only")
        return [], "HATCH_CUDA_BUILD was `reference`"
    try:
        check_platform(settings)
        if not (target := find_target(project.root, settings)):
            raise Error(
                "there is no torch to build for",
                "neither the build's environment nor yours has one.",
                f'run `pip install "{torch_requirement(project.config)}"`, '
                "or set HATCH_CUDA_PYTHON to a Python that has it.",
            )
        return pipeline.build(project, target, settings), None
    except Unsupported as error:
        if lacking or settings.build == "require":
            why = f"{lacking[0]} has no reference" if lacking else "HATCH_CUDA_BUILD is `require`"
            raise Error(error.what, f"{error.cause}\n{why}.", error.next_step) from None
        console.warn(f"{error}\nThe wheel holds the references only, which are slower.")
        return [], error.what


@hookimpl
def hatch_register_build_hook() -> type[CudaBuildHook]:
    return CudaBuildHook
