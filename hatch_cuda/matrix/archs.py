"""One list of architectures must serve several CUDA versions, and other people's GPUs."""

from dataclasses import replace

from hatch_cuda import console, pipeline
from hatch_cuda.config.model import Project
from hatch_cuda.settings import Settings
from hatch_cuda.target.archs import ArchList, describe_archs
from hatch_cuda.target.discover import Target


def adapt_archs(project: Project, target: Target, settings: Settings) -> tuple[Project, Settings]:
    """Drop a project's `native`, and the architectures that are too new for the target's CUDA."""

    def known(wanted: ArchList | None) -> ArchList | None:
        if not (wanted and wanted.archs):
            return None
        toolchain = pipeline.find_toolchain(project, target, settings)
        codes = toolchain.capabilities  # the build itself tells of those that are too old
        kept = {a for a in wanted.archs if a.capability in codes or a.capability < min(codes)}
        if kept and (dropped := set(wanted.archs) - kept):
            console.say(f"CUDA {toolchain.cuda} is too old for {describe_archs(dropped)}: left out")
            if any(arch.ptx for arch in dropped):
                kept.add(replace(max(kept), ptx=True))
        return ArchList(tuple(sorted(kept or wanted.archs)))

    if override := pipeline.arch_override(settings):
        if not override.native and (adapted := known(override)):
            settings = replace(settings, archs=describe_archs(adapted.archs))
        return project, settings
    modules = {
        name: replace(module, archs=known(module.archs))
        for name, module in project.config.modules.items()
    }
    config = replace(project.config, archs=known(project.config.archs), modules=modules)
    return replace(project, config=config), settings
