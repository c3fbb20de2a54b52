"""Build a project's modules for a target and check the binaries, for the hook and the commands."""

import os
import shutil
import time
from dataclasses import replace
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.binary.audit import audit
from hatch_cuda.binary.elf import depends_on_link_order
from hatch_cuda.binary.formats import content_to_ship
from hatch_cuda.binary.namespaces import registered_namespaces
from hatch_cuda.cache.locks import hold, locked
from hatch_cuda.cache.objects import object_folder
from hatch_cuda.cache.work import work_folder
from hatch_cuda.compiler import diagnostics, directory
from hatch_cuda.compiler.backports import with_backports
from hatch_cuda.compiler.crash_warnings import crash_warnings
from hatch_cuda.compiler.flags.reader import flags_of_parts
from hatch_cuda.compiler.inputs import Inputs
from hatch_cuda.compiler.made_sources import build_python, with_made_sources
from hatch_cuda.compiler.model import Library, Plan
from hatch_cuda.compiler.module_archs import named_archs, wanted_archs
from hatch_cuda.compiler.outside.places import find_outside
from hatch_cuda.compiler.plan import Request, make_plan
from hatch_cuda.compiler.result import Binary, BuildResult, Skipped
from hatch_cuda.compiler.retry import Compiled, build_plan
from hatch_cuda.compiler.second_runtime.apply import with_second_runtime
from hatch_cuda.compiler.second_runtime.libraries import find_libraries, has_second_runtime
from hatch_cuda.compiler.second_runtime.refusals import check_calls, old_driver
from hatch_cuda.compiler.windows.apply import for_windows
from hatch_cuda.config.model import Project
from hatch_cuda.config.sources import find_sources
from hatch_cuda.dialects.messages import resource_report
from hatch_cuda.files import digest
from hatch_cuda.guest.runtime._compiler_variables import REPORTED_AS_IGNORED
from hatch_cuda.guest.runtime._gpus import find_gpus
from hatch_cuda.guest.shared.arch_choice import Purpose
from hatch_cuda.guest.shared.archs import describe_archs
from hatch_cuda.guest.shared.cache_folder import lock_file
from hatch_cuda.settings import Settings
from hatch_cuda.target.discover import (
    Target,
    check_platform,
    check_target,
    oldest_torch,
    unbuildable,
)
from hatch_cuda.toolchain.install import install
from hatch_cuda.toolchain.model import Toolchain
from hatch_cuda.toolchain.pinned import pinned_toolchain
from hatch_cuda.toolchain.select import select_lock
from hatch_cuda.toolchain.system import system_toolchain


def build(
    project: Project,
    target: Target,
    settings: Settings,
    purpose: Purpose = "wheel",
    built_apart: Project | None = None,
) -> BuildResult:
    """Build every module that a wanted GPU can run.

    `built_apart` has the modules of the same wheel that another call builds. They count only in
    the choice of architectures.
    """
    plan = plan_build(project, target, settings, purpose, built_apart)
    return run_plan(plan, project, target, settings)


def plan_build(
    project: Project,
    target: Target,
    settings: Settings,
    purpose: Purpose = "wheel",
    built_apart: Project | None = None,
) -> Plan:
    """Install the toolchain if needed, and return the plan. The arguments are those of `build`."""
    # Read the project first, so that its mistakes are reported before anything is downloaded.
    sources = find_sources(project)
    flags = flags_of_parts(project)
    wanted = wanted_archs(settings, purpose)
    if built_apart:
        named = named_archs(built_apart, find_sources(built_apart), flags_of_parts(built_apart))
        modules = {name: named[name] for name in built_apart.config.modules}
        wanted = replace(wanted, built_apart=modules)
    check_target(target, project.config)
    project, only_references = _without_unbuildable(project, target, settings)
    console.say(f"building for {target}")
    python = build_python(target.python, lasting=purpose == "this machine")
    sources = with_made_sources(sources, project, python, settings)
    toolchain = find_toolchain(project, target, settings)
    message = f"using {toolchain}"
    ignored = [name for name in REPORTED_AS_IGNORED if os.environ.get(name)]
    if ignored and toolchain.pinned:
        message += f"; ignoring {', '.join(ignored)}"
    console.say(message)
    outside = find_outside(target, toolchain, settings)
    plan = make_plan(Request(project, sources, flags, wanted, target, toolchain, settings, outside))
    if plan.notes:
        console.say("; ".join(plan.notes))
    if toolchain.platform.is_windows:
        plan = for_windows(plan)
    elif has_second_runtime(target.torch, toolchain.cuda, toolchain.pinned):
        _check_driver(plan, purpose)
        plan = with_second_runtime(plan, find_libraries(target.torch))
    return replace(with_backports(plan, target.torch), only_references=only_references)


def _without_unbuildable(
    project: Project, target: Target, settings: Settings
) -> tuple[Project, dict[str, str]]:
    """Leave out the modules that can get no kernels here. Return the reason for each."""
    errors = unbuildable(target, project.config)
    if not errors:
        return project, {}
    modules, first = project.config.modules, next(iter(errors.values()))
    kept = {name: module for name, module in modules.items() if name not in errors}
    have_references = all(modules[name].has_reference for name in errors)
    if not (kept and have_references) or settings.build == "require":
        raise first
    console.warn(f"{first}\nThey get their references, which are slower.")
    reasons = {name: error.what for name, error in errors.items()}
    return replace(project, config=replace(project.config, modules=kept)), reasons


def _check_driver(plan: Plan, purpose: Purpose) -> None:
    """Report a driver that runs torch and not our code. A wheel may be for another machine."""
    has_kernels = any(library.archs for library in plan.libraries)
    error = old_driver(plan.torch, plan.toolchain.cuda, find_gpus())
    if error and has_kernels:
        if purpose == "this machine":
            raise error
        console.warn(str(error))


def check_and_find_toolchain(project: Project, target: Target, settings: Settings) -> Toolchain:
    """`find_toolchain` outside a build. A machine or torch that cannot build raises an error."""
    check_platform(settings)
    check_target(target, project.config)
    return find_toolchain(project, target, settings)


def find_toolchain(project: Project, target: Target, settings: Settings) -> Toolchain:
    """Return the toolchain to build with. A pinned one is installed into the cache if needed."""
    hold(settings.cache)
    # Visual Studio cannot build through this pipeline, so Windows always gets the pinned clang.
    if settings.system_toolchain and not target.torch.platform.is_windows:
        return system_toolchain(target.torch)
    lock, notes = select_lock(project, target.torch)
    for note in notes:
        console.say(note)
    return pinned_toolchain(lock, install(lock, settings))


def build_folder(plan: Plan, project: Project, target: Target, settings: Settings) -> Path:
    """Return the build directory for this project, torch, Python and toolchain.

    Its name depends on no path, because front ends such as pip copy the project and install torch
    into new temporary directories for each build.
    """
    torch, python = target.torch, target.python
    key = digest(
        (torch.version, torch.git_version, torch.cuda, torch.cxx11_abi),
        (python.version, python.suffix),
        plan.toolchain.identity,
    )
    return work_folder(settings.cache) / "builds" / f"{project.name}-{key}"


def run_plan(plan: Plan, project: Project, target: Target, settings: Settings) -> BuildResult:
    """Compile and link what the plan says, and return the checked binaries."""
    started = time.monotonic()
    folder = build_folder(plan, project, target, settings)
    console.debug(f"the build directory is {folder}")
    _announce(plan)
    binaries = []
    work = work_folder(settings.cache)
    with locked(lock_file(folder), f"building {project.name}") as lock:
        directory.prepare(plan, folder, object_folder(settings.cache))
        built = build_plan(plan, folder, settings, lock)
        if built is None:
            raise diagnostics.explain(plan, project, target, folder)
        if built.note:
            console.say(built.note)
        log = (folder / "build.log").read_text(encoding="utf-8")
        for warning in crash_warnings(log, plan, absolute_paths=project.from_call):
            console.warn(warning)
        if any(library.reports_resources for library in plan.libraries):
            for line in resource_report(log):
                console.say(line)
        for library in plan.libraries:
            module = project.config.modules[library.module]
            info = built.binaries[library.output]
            if plan.torchs_libraries:
                check_calls(library.module, info, plan, plan.torchs_libraries)
            audit(library.module, module, info, target.torch)
            objects = [folder / unit.output for unit in library.units]
            binary = Binary(
                library=library,
                kind=module.kind,
                target=target,
                toolchain=plan.toolchain,
                info=info,
                content=content_to_ship(folder / library.output),
                inputs=_inputs_of(library, built),
                links=plan.real_dirs,
                order_matters=sum(map(depends_on_link_order, objects)) > 1,
                # A stripped binary has lost the names, and the objects lack an archive's code.
                namespaces=registered_namespaces([*objects, folder / library.output]),
                bundled=built.bundled[library.output],
                machine_dirs=(*plan.outside.header_dirs, *plan.outside.library_dirs),
                stable_abi=oldest_torch(module),
            )
            _report_outside_files(binary)
            binaries.append(binary)
    took = f"built in {time.monotonic() - started:.1f} s"
    if work == settings.cache:
        console.say(f"{took}; log and build.ninja in {folder}")
    else:  # the cache is read-only, so the build used a temporary directory
        console.say(took)
        for child in work.iterdir():
            shutil.rmtree(child)
    skipped = {name: Skipped(reason, for_gpus=True) for name, reason in plan.skipped.items()}
    skipped |= {name: Skipped(reason) for name, reason in plan.only_references.items()}
    return BuildResult(binaries, skipped, target)


def _announce(plan: Plan) -> None:
    """Print the modules to be compiled, with one line for each list of architectures."""
    by_archs: dict[str, list[str]] = {}
    for library in plan.libraries:
        by_archs.setdefault(describe_archs(library.archs), []).append(library.module)
    for archs, names in by_archs.items():
        console.say(f"compiling {', '.join(names)}" + (f" for {archs}" if archs else ""))


def _report_outside_files(binary: Binary) -> None:
    module = binary.library.module
    if files := binary.from_machine():
        console.say(f"{module} takes from this machine, unpinned: {', '.join(map(str, files))}")
    if binary.bundled:
        names = ", ".join(file.name for file in binary.bundled)
        console.say(f"{module} comes with copies of {names}, under their own licences")


def _inputs_of(library: Library, built: Compiled) -> Inputs:
    """Return the user's files that the library's link and all its compiles have read."""
    inputs = dict(built.inputs[library.output])
    for unit in library.units:
        inputs |= built.inputs[unit.output]
    return inputs
