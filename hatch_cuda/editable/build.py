"""Build for an editable install, and record what the build was made from."""

import json
import time
from pathlib import Path

from hatch_cuda import pipeline
from hatch_cuda.compiler.module_archs import wanted_archs
from hatch_cuda.compiler.result import Binary, BuildResult
from hatch_cuda.config.model import Project
from hatch_cuda.editable.compile_commands import write_compile_commands
from hatch_cuda.files import file_digest, own_code, write_if_changed
from hatch_cuda.guest.runtime import _fit, _refresh, _stale
from hatch_cuda.guest.runtime._sources import matching_files, matching_sources
from hatch_cuda.package.fallback import build_or_skip
from hatch_cuda.package.load_hook import write_load_records
from hatch_cuda.package.stage import stage, wheel_path
from hatch_cuda.settings import Settings
from hatch_cuda.target.discover import Target
from hatch_cuda.toolchain.select import lock_path


def build_into(folder: Path, project: Project, settings: Settings, install_id: str) -> BuildResult:
    """Build the modules into `folder`, with the record that later shows whether they are stale."""

    def build(target: Target) -> BuildResult:
        plan = pipeline.plan_build(project, target, settings, "this machine")
        # Write this before compiling, since the editor's help matters most when a compile fails.
        write_compile_commands(plan, pipeline.build_folder(plan, project, target, settings))
        return pipeline.run_plan(plan, project, target, settings)

    # Read the inputs before the build, so that a change during the build makes the result stale.
    started = time.time_ns()
    configs = (project.root / "pyproject.toml", lock_path(project))
    config = {str(file): file_digest(file) for file in configs}
    globs: dict[str, dict[str, list[str]]] = {name: {} for name in project.config.modules}
    input_globs = {}
    for part, module in project.config.parts.items():
        name = part.partition(":")[0]
        globs[name] |= {glob: matching_sources(project.root, glob) for glob in module.sources}
        inputs = module.generate.inputs if module.generate else ()
        input_globs[name] = {glob: matching_files(project.root, glob) for glob in inputs}
    result = build_or_skip(project, settings, build)
    stage(project, result.binaries, folder, result.skipped)
    write_load_records(project, result.binaries, folder, started)
    modules: dict[str, dict[str, object]] = {}
    for name in project.config.modules:
        modules[name] = {"file": f"{name.replace('.', '/')}/__init__.py", "globs": {}, "files": {}}
    for binary in result.binaries:
        name = binary.library.module
        modules[name]["globs"] = globs[name]
        modules[name]["input_globs"] = input_globs[name]
        modules[name]["files"] = binary.made_from(started)
        modules[name]["gpus_left_out"] = _gpus_left_out(binary, settings)
        if binary.looked_at_machine:
            modules[name]["search_paths"] = _stale.search_paths()
        if not project.config.modules[name].loader:
            modules[name]["file"] = wheel_path(project, binary)
    record = {
        "format": _stale.FORMAT,
        "install": install_id,
        "tool": own_code(),
        "variables": _refresh.set_variables(),
        "target": _target_record(result.target) if result.target else None,
        "config": config,
        "modules": modules,
    }
    write_if_changed(folder / _stale.RECORD, json.dumps(record, indent=1))
    return result


def _target_record(target: Target) -> dict[str, object]:
    return {
        "torch": _stale.torch_identity(target.torch.root),
        "python": target.python.suffix,
        "gpus": _stale.visible_gpus(),
    }


def _gpus_left_out(binary: Binary, settings: Settings) -> list[str]:
    """Return the compute capabilities whose GPUs should trigger a rebuild if one appears later.

    These are the ones that the binary does not cover. The list is empty unless the build fell
    back on default architectures, for lack of both a GPU and an explicit TORCH_CUDA_ARCH_LIST.
    """
    wanted = wanted_archs(settings)
    archs = [str(arch) for arch in binary.library.archs]
    if not archs or wanted.gpus or (wanted.listed and not wanted.listed.native):
        return []
    return [str(gpu) for gpu in binary.toolchain.capabilities if not _fit.covers(archs, gpu)]
