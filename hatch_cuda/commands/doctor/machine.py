"""Report on Python, torch, the GPUs and what a build would use, without downloading or writing."""

import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from hatch_cuda.commands.doctor.report import Report
from hatch_cuda.commands.doctor.visual_studio import examine_visual_studio
from hatch_cuda.compiler.flags.reader import flags_of_parts
from hatch_cuda.compiler.groups import choose_for_parts
from hatch_cuda.compiler.made_sources import package_folder
from hatch_cuda.compiler.module_archs import named_archs, wanted_archs
from hatch_cuda.compiler.second_runtime.libraries import has_second_runtime
from hatch_cuda.compiler.second_runtime.refusals import old_driver
from hatch_cuda.config.load import project_or_folder
from hatch_cuda.config.model import Config, Project
from hatch_cuda.config.sources import find_sources
from hatch_cuda.console import redact
from hatch_cuda.errors import Error
from hatch_cuda.files import real_path
from hatch_cuda.guest.runtime._compiler_variables import REPORTED_AS_IGNORED
from hatch_cuda.guest.runtime._fit import covers, dotted, pair
from hatch_cuda.guest.runtime._gpus import Gpus, Pair
from hatch_cuda.guest.shared.arch_choice import Compiler
from hatch_cuda.guest.shared.archs import Capability, describe_archs
from hatch_cuda.guest.shared.cache_folder import nearest_existing
from hatch_cuda.settings import Settings
from hatch_cuda.target.discover import Target, check_platform, check_target, unbuildable
from hatch_cuda.target.nearest import install_nearest
from hatch_cuda.target.support import OLDEST_CUDA, OLDEST_DRIVER, release_of
from hatch_cuda.target.torch import Torch
from hatch_cuda.target.user import user_target
from hatch_cuda.toolchain.install import check_installable, is_installed, prefix_of
from hatch_cuda.toolchain.lockfile import CHANNEL
from hatch_cuda.toolchain.model import Toolchain
from hatch_cuda.toolchain.network import read_network
from hatch_cuda.toolchain.pinned import pinned_toolchain
from hatch_cuda.toolchain.select import select_lock
from hatch_cuda.toolchain.system import system_toolchain

_NVIDIA_SMI_TIMEOUT_SECONDS = 30


def examine_target(report: Report, root: Path, settings: Settings) -> Target | None:
    """Report the Python and torch that a build would be for. Return None if none is found."""
    report.facts.update(python=None, torch=None)
    with report.noting():
        target = user_target(root, settings)
        if not target:
            raise Error(
                "there is no torch",
                "none was found in this environment, in the active one, or in .venv.",
                "run `pip install torch`, or set HATCH_CUDA_PYTHON to a Python that has it.",
                code="no-torch",
            )
        python, torch = target.python, target.torch
        version = ".".join(map(str, python.version))
        report.row("Python", f"{version}, {python.executable}", f"from {target.why}")
        report.row("torch", *_describe_torch(torch))
        report.facts["python"] = {
            "version": version,
            "executable": python.executable,
            "why": target.why,
        }
        report.facts["torch"] = {
            "version": torch.version,
            "path": torch.root,
            "cuda": torch.cuda,
            "hip": torch.hip,
            "cxx11_abi": torch.cxx11_abi,
            "archs": list(map(str, torch.archs)),
        }
        return target
    return None


def _describe_torch(torch: Torch) -> list[str]:
    if not torch.cuda:
        return [f"{torch.version}, built for {'ROCm' if torch.hip else 'the CPU only'}"]
    abi = "" if torch.platform.is_windows else f"_GLIBCXX_USE_CXX11_ABI={int(torch.cxx11_abi)}, "
    return [
        f"{torch.version}, built for CUDA {torch.cuda}",
        f"C++{torch.cxx_standard}, {abi}GPUs {describe_archs(torch.archs)}",
    ]


def examine_gpus(report: Report, gpus: Gpus, target: Target | None) -> None:
    """Report the driver and the GPUs, and whether torch can run on them."""
    release, names = _ask_nvidia_smi() if gpus.driver else (None, {})
    if gpus.driver:
        report.facts["driver"] = {"version": release, "cuda": dotted(gpus.driver)}
        report.row("Driver", f"{release or 'present'}, supports CUDA up to {dotted(gpus.driver)}")
    else:
        report.facts["driver"] = None
        report.row("Driver", "none, so no kernel can run here")

    report.facts["gpus"] = []
    lines = []
    for capability in map(dotted, gpus.capabilities):
        name = names.get(capability)
        report.facts["gpus"].append({"capability": capability, "name": name})
        lines.append(f"{name or 'GPU'}, capability {capability}")
    if not lines:
        lines.append("none")
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        lines.append(f"CUDA_VISIBLE_DEVICES={os.environ['CUDA_VISIBLE_DEVICES']}")
    report.row("GPUs", *lines)

    if not (target and target.torch.cuda and gpus.capabilities):
        return
    torch, cuda_major = target.torch, pair(target.torch.cuda)[0]
    if gpus.driver and gpus.driver[0] < cuda_major:
        report.problems.append(_old_driver(gpus.driver, torch, cuda_major))
    for gpu in sorted(set(gpus.capabilities)):
        if torch.archs and not covers(list(map(str, torch.archs)), gpu):
            report.problems.append(_torch_lacks_gpu(target, gpu))


def _old_driver(driver_cuda: Pair, torch: Torch, cuda_major: int) -> Error:
    if cuda_major in OLDEST_DRIVER:
        next_step = f"update the driver to {OLDEST_DRIVER[cuda_major]} or newer"
    else:
        next_step = f"update the driver to one for CUDA {cuda_major}"
    if driver_cuda >= release_of(OLDEST_CUDA):
        next_step += f", or install a torch built for CUDA {driver_cuda[0]}"
    return Error(
        f"the NVIDIA driver is too old for {torch}",
        f"the driver supports CUDA up to {dotted(driver_cuda)}, and torch was built for "
        f"CUDA {torch.cuda}.\nInstalling a CUDA toolkit changes neither.",
        f"{next_step}.",
        code="old-driver",
    )


def _torch_lacks_gpu(target: Target, gpu: Pair) -> Error:
    torch = target.torch
    # `pip install torch==X` would keep another build of X, such as the one that is installed.
    nearest = install_nearest(target.python, torch, f"!={dotted(pair(torch.version))}.*", gpu)
    age = "an older" if gpu < torch.archs[0].capability else "a newer"
    return Error(
        f"{torch} cannot run on the GPU of capability {dotted(gpu)}",
        f"it has code for {describe_archs(torch.archs)} only.",
        nearest or f"install a torch built for {age} CUDA than {torch.cuda}.",
        code="torch-lacks-gpu",
    )


def _ask_nvidia_smi() -> tuple[str | None, dict[str, str]]:
    """Return the driver's release, and the GPUs' names by capability."""
    query = ["--query-gpu=driver_version,compute_cap,name", "--format=csv,noheader"]
    try:
        answer = subprocess.check_output(
            ["nvidia-smi", *query], text=True, timeout=_NVIDIA_SMI_TIMEOUT_SECONDS
        )
        rows = [line.split(", ", 2) for line in answer.splitlines()]
        return rows[0][0], {capability: name for _, capability, name in rows}
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        return None, {}


def examine_build(
    report: Report, root: Path, target: Target | None, gpus: Gpus, settings: Settings
) -> None:
    """Report the toolchain, the project and the cache that a build in `root` would use."""
    report.facts.update(project=None, toolchain=None)
    project = Project(root.name, root, Config(modules={}))
    with report.noting():
        project = project_or_folder(root)
    toolchain = None
    with report.noting():
        check_platform(settings)
        if target:
            check_target(target, project.config)
            report.problems += list(unbuildable(target, project.config).values())[:1]
            toolchain = _examine_toolchain(report, project, target.torch, settings)
            if target.torch.platform.is_windows:
                examine_visual_studio(report, target.torch, settings)
            elif not project.config.modules:
                target.python.check_headers()
    nvcc = (report.facts["toolchain"] or {}).get("nvcc")
    if target and nvcc and has_second_runtime(target.torch, nvcc, not settings.system_toolchain):
        report.row("Runtime", "modules carry this nvcc's CUDA runtime, beside torch's older one")
        if error := old_driver(target.torch, dotted(pair(nvcc)), gpus):
            report.problems.append(error)
    # A driver runs machine code from any nvcc of its major version, but no PTX from a newer nvcc.
    if nvcc and gpus.driver and (pair(nvcc)[0], 0) <= gpus.driver < pair(nvcc):
        needed = dotted(pair(nvcc))
        report.row("PTX", f"PTX from this nvcc needs a CUDA {needed} driver; machine code runs")
    if project.config.modules:
        archs: dict[str, str | None] = dict.fromkeys(project.config.modules)
        with report.noting():
            archs |= _plan_archs(project, target, toolchain, gpus, settings)
        if target:
            _examine_package_headers(report, project, target)
        modules = (f"{name}, for {text}" if text else name for name, text in archs.items())
        report.row("Project", f"{project.name}, in {project.root}", *modules)
        report.facts["project"] = {"name": project.name, "path": project.root, "modules": archs}
    _examine_cache(report, settings.cache)


def _examine_package_headers(report: Report, project: Project, target: Target) -> None:
    """Report where `package-include-dirs` are. A build environment may have the missing ones."""
    for module in project.config.modules.values():
        for entry in module.package_include_dirs:
            found = package_folder(entry, target.python.path)
            absent = "is not in this environment, so only `build-system.requires` can bring it"
            report.row("Headers", str(found) if found else f"{entry} {absent}")


def _examine_cache(report: Report, cache: Path) -> None:
    nearest = nearest_existing(cache)
    free = f"{shutil.disk_usage(nearest).free / 1e9:.0f} GB free"
    report.row("Cache", f"{cache}, {free if os.access(nearest, os.W_OK) else 'read-only'}")
    report.facts["cache"] = cache


def _examine_toolchain(
    report: Report, project: Project, torch: Torch, settings: Settings
) -> Toolchain | None:
    """Report the toolchain that a build would use. Return it, or None if it is not installed."""
    if settings.system_toolchain and not torch.platform.is_windows:
        return _examine_system_toolchain(report, torch)
    lock, notes = select_lock(project, torch)
    prefix = prefix_of(lock, settings)
    installed = is_installed(prefix)
    if installed:
        state = f"installed in {prefix}"
    elif prefix.exists():
        state = f"damaged in {prefix}; the next build or `hatch-cuda fetch` repairs it"
    else:
        state = "not installed yet; the first build or `hatch-cuda fetch` downloads it"
    if mirror := read_network().mirror_of(CHANNEL):
        notes.append(f"mirror: {redact(mirror)}")
    report.row("Toolchain", lock.describe(), state, *notes)
    ignored = _examine_ignored(report)
    report.facts["toolchain"] = {
        "nvcc": lock.nvcc,
        "gcc": lock.gcc,
        "origin": lock.origin,
        "path": prefix,
        "installed": installed,
        "ignored": ignored,
    }
    if installed:
        return pinned_toolchain(lock, prefix)
    check_installable(lock, settings)
    return None


def _examine_system_toolchain(report: Report, torch: Torch) -> Toolchain:
    system = system_toolchain(torch)
    nvcc = real_path(system.nvcc, system.links) or Path(system.nvcc)
    report.row("Toolchain", str(system), str(nvcc), " ".join(system.cxx))
    report.facts["toolchain"] = {
        "nvcc": system.nvcc_version,
        "gcc": system.gcc_version,
        "origin": system.origin,
        "path": nvcc.parent.parent,
        "installed": True,
        "ignored": {},
    }
    return system


def _examine_ignored(report: Report) -> dict[str, str]:
    """Report and return the machine's compilers and variables that a pinned build ignores.

    The compilers are never run, not even for their versions, since they may be broken.
    """
    ignored = {}
    lines = []
    for name in "nvcc", "g++":
        if path := shutil.which(name):
            ignored[name] = path
            lines.append(f"{path}, on PATH")
    for name in REPORTED_AS_IGNORED:
        if value := os.environ.get(name):
            ignored[name] = value
            lines.append(f"{name}={value}")
    if lines:
        report.row("Ignored", *lines)
    return ignored


def _plan_archs(
    project: Project,
    target: Target | None,
    toolchain: Toolchain | None,
    gpus: Gpus,
    settings: Settings,
) -> dict[str, str]:
    """Check the sources and flags as a build would, and return each module's architectures."""
    sources, flags = find_sources(project), flags_of_parts(project)
    wanted = replace(wanted_archs(settings), gpus=[Capability(*gpu) for gpu in gpus.capabilities])
    if not (target and toolchain):
        return {}
    compiler = Compiler(toolchain.cuda, toolchain.capabilities, target.torch.archs)
    choices = choose_for_parts(wanted, named_archs(project, sources, flags), compiler)
    described = {}
    for name, choice in choices.items():
        if choice.archs or choice.skipped:
            described[name] = describe_archs(choice.archs) or f"none: {choice.skipped}"
    return described
