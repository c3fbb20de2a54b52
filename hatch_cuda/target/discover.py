"""Find the Python and torch to build for, and check that they and the platform are supported."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from hatch_cuda import console
from hatch_cuda.config.model import Config, Module
from hatch_cuda.errors import Error
from hatch_cuda.guest.runtime._compat import shell_join
from hatch_cuda.guest.runtime._fit import dotted
from hatch_cuda.platforms.model import PINNED, host_platform
from hatch_cuda.settings import Settings, python_named
from hatch_cuda.target import frontend
from hatch_cuda.target.nearest import install_nearest
from hatch_cuda.target.python import Python, inspect_python, pip_install, running_python
from hatch_cuda.target.support import OLDEST_CUDA, OLDEST_PYTHON, OLDEST_STABLE_ABI, OLDEST_TORCH
from hatch_cuda.target.torch import Torch, read_torch


class Unsupported(Error):
    """No kernel can be built here. A project with references can still be installed."""


@dataclass(frozen=True)
class Target:
    """The Python and torch that a build is for."""

    python: Python
    torch: Torch
    why: str
    """Where they were found, as a phrase for messages, such as "the active venv"."""

    def __str__(self) -> str:
        return f"{self.torch}, {self.python}, from {self.why} ({self.python.executable})"


def check_platform(settings: Settings) -> None:
    host = host_platform()
    if host.conda or (host.can_build and settings.system_toolchain):
        return
    pinned = ", ".join(known.description for known in PINNED.values())
    raise Unsupported(
        f"cannot build CUDA kernels on {host.system} {host.machine}",
        f"the pinned toolchains are for {pinned}.",
        host.advice,
        code="unsupported-platform",
    )


def check_linux(command: str) -> None:
    """Raise on Windows, for a command that needs Linux."""
    host = host_platform()
    if host.is_windows:
        raise Unsupported(
            f"cannot run `{command}` on {host.system} {host.machine}",
            "it needs Linux.",
            "run it inside WSL2 (`wsl --install`).",
            code="unsupported-platform",
        )


def target_of(python: Python, why: str) -> Target | None:
    return Target(python, read_torch(python.torch), why) if python.torch else None


def named_target(name: str, why: str = "HATCH_CUDA_PYTHON") -> Target:
    """Return the target that HATCH_CUDA_PYTHON names: an interpreter, or an environment."""
    path = python_named(name)
    what = f"cannot build for HATCH_CUDA_PYTHON={name}"
    try:
        python = inspect_python(path, _user_environ(frontend.find_front_end()))
    except OSError as error:
        cause = f"{error.strerror or error}."
        raise Error(
            what, cause, "set it to the path of a Python that has torch.", code="bad-variable"
        ) from None
    if target := target_of(python, why):
        console.debug(f"chose {target}")
        return target
    raise Error(
        what, "that Python has no torch.", f"run `{pip_install(path)} torch`.", code="no-torch"
    )


def find_target(root: Path, settings: Settings) -> Target | None:
    """Return the user's Python and torch, or None if the front end must install a torch."""
    if settings.python:
        return named_target(settings.python)
    own = running_python()
    # Hatch reuses its build environment, which may still hold a torch from an earlier build.
    under_hatch = os.environ.get("HATCH_ENV_ACTIVE") == "hatch-build"
    front_end = frontend.find_front_end()
    # During an install, a torch from `build-system.requires` is not the one that will load the
    # module, so the user's environment is searched first. uv isolates a build in a venv named
    # `.tmp*`; in any other prefix, uv is building in the user's own environment.
    may_be_isolated = not front_end.is_uv or Path(sys.prefix).name.startswith(".tmp")
    search_first = under_hatch or (front_end.installs and may_be_isolated)
    if own.torch and not search_first:
        console.debug(f"chose the torch of the build environment, in {own.torch}")
        return target_of(own, "the build environment")
    candidates = frontend.candidates(front_end, root, under_hatch)
    if under_hatch:
        build_environment = Path(sys.executable).parent
        candidates = (found for found in candidates if found.python.parent != build_environment)
    for target in targets_among(candidates, _user_environ(front_end)):
        # Require the same Python ABI: pip would silently install a wheel for another Python.
        if under_hatch or target.python.suffix == own.suffix:
            console.debug(f"chose {target}")
            return target
        console.debug(f"passed over {target}: the build runs under {own}")
    if own.torch:
        console.debug(f"found no other torch, so chose the build environment's, in {own.torch}")
    return target_of(own, "the build environment")


def targets_among(
    candidates: Iterable[frontend.Candidate], environ: Mapping[str, str]
) -> Iterator[Target]:
    """Yield a target for each candidate that runs and has torch. Each directory is tried once."""
    seen = set()
    for candidate in candidates:
        if candidate.python.parent in seen:
            continue
        seen.add(candidate.python.parent)
        try:
            python = inspect_python(candidate.python, environ)
        except OSError as error:
            console.debug(f"passed over {candidate.python} ({candidate.why}): {error}")
            continue
        if target := target_of(python, candidate.why):
            yield target
        else:
            console.debug(f"passed over {candidate.python} ({candidate.why}): it has no torch")


def _user_environ(front_end: frontend.FrontEnd) -> dict[str, str]:
    """Return the environment variables for running the user's Python.

    Front ends isolate a build by changing the `PYTHON*` variables, so these are taken from the
    front end's own process.
    """
    environ = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    if front_end.argv:
        for name, value in front_end.environ.items():
            if name.startswith("PYTHON"):
                environ[name] = value
    # Windows tells a process's variables as they are now, after pip has changed its own.
    if "pip-build-env-" in environ.get("PYTHONPATH", ""):
        del environ["PYTHONPATH"]
        environ.pop("PYTHONNOUSERSITE", None)
    return environ


def oldest_torch(module: Module) -> str | None:
    """Return the torch whose stable ABI a module is built for, or None if it uses another."""
    return OLDEST_STABLE_ABI if module.is_declared else module.stable_abi


def torch_requirement(config: Config) -> str:
    """Return the torch versions that a project can be built for, as a requirement."""
    floors = [oldest_torch(module) or OLDEST_TORCH for module in config.modules.values()]
    floor = f">={max(floors, key=Version, default=OLDEST_TORCH)}"
    return f"torch{config.torch & floor if config.torch else floor}"


def check_target(target: Target, config: Config) -> None:
    """Raise if the project cannot be built for this Python and torch."""
    check_floors(target)
    python, torch = target.python, target.torch
    pip, requirement = pip_install(python.executable), torch_requirement(config)
    asked = ""
    if config.torch and not (_release(torch) in config.torch or torch.version in config.torch):
        asked = f"`torch` in [tool.cuda-kernels] asks for {config.torch}"
    for name, module in config.modules.items():
        if module.stable_abi and _release(torch) < Version(module.stable_abi):
            asked = f"`stable-abi` of {name} asks for {module.stable_abi} or newer"
    if asked:
        nearest = install_nearest(python, torch, requirement.removeprefix("torch"))
        raise Error(
            f"cannot build for {torch}",
            f"{asked}.\n{_origin(target)}.",
            nearest or f'run `{pip} --upgrade "{requirement}"`.',
            code="unsupported-torch",
        )
    if not torch.cuda:
        raise _without_cuda(target, requirement)
    needs_headers = not all(module.is_declared for module in config.modules.values())
    if needs_headers and not torch.platform.is_windows:
        python.check_headers()


def _without_cuda(target: Target, requirement: str) -> Unsupported:
    torch, python = target.torch, str(target.python.executable)
    cause = f"it is a {'ROCm' if torch.hip else 'CPU-only'} build"
    # `2.1.0+cpu` already satisfies the requirement, so pip must be forced to replace it.
    command = f'`{pip_install(python)} --force-reinstall "{requirement}"`'
    if torch.platform.is_windows and not torch.hip:
        cause += ", which is all that PyPI has for Windows"
        replace = ["--python", python, "--reinstall-package", "torch", "--torch-backend=auto"]
        command = (
            f"`{pip_install(python)} uv`, then\n"
            f'`{shell_join([python, "-m", "uv", "pip", "install", *replace])} "{requirement}"`,\n'
            "which takes the one for your driver from PyTorch's own index"
        )
    return Unsupported(
        f"cannot build CUDA kernels for {torch}",
        f"{cause}.\n{_origin(target)}.",
        f"install a CUDA build: {command}.",
        code="torch-without-cuda",
    )


def check_floors(target: Target) -> None:
    """Raise if this Python, torch or torch's CUDA is older than hatch-cuda can serve."""
    python, torch = target.python, target.torch
    floor = f">={OLDEST_TORCH}"
    if python.version < OLDEST_PYTHON:
        cause = f"hatch-cuda needs Python {dotted(OLDEST_PYTHON)} or newer"
        if _release(torch) < Version(OLDEST_TORCH):
            cause += f", and torch {OLDEST_TORCH} or newer"
        raise Error(
            f"cannot build for {python} with {torch}",
            f"{cause}.\n{_origin(target)}.",
            install_nearest(python, torch, floor) or "",
            code="unsupported-python",
        )
    if _release(torch) < Version(OLDEST_TORCH):
        cause = f"hatch-cuda needs torch {OLDEST_TORCH} or newer"
    elif torch.cuda and Version(torch.cuda) < Version(OLDEST_CUDA):
        cause = f"it uses CUDA {torch.cuda}, and hatch-cuda needs {OLDEST_CUDA} or newer"
        # pip would take `1.7.1+cu101` for `1.7.1`, and keep it.
        floor = f">{_release(torch)}"
    else:
        return
    raise Error(
        f"cannot build for {torch}",
        f"{cause}.\n{_origin(target)}.",
        install_nearest(python, torch, floor) or "",
        code="unsupported-torch",
    )


def unbuildable(target: Target, config: Config) -> dict[str, Unsupported]:
    """Return the modules that can get no kernels for this target, each with the reason."""
    torch, errors = target.torch, {}
    for name, module in config.modules.items():
        if module.is_declared and _release(torch) < Version(OLDEST_STABLE_ABI):
            errors[name] = Unsupported(
                f"declared operators need torch {OLDEST_STABLE_ABI} or newer, not {torch}",
                f"{name} is built on torch's stable ABI.\n{_origin(target)}.",
                install_nearest(target.python, torch, f">={OLDEST_STABLE_ABI}") or "",
                code="unsupported-torch",
            )
        elif torch.platform.is_windows and not module.is_declared:
            errors[name] = needs_visual_studio(name)
    return errors


def needs_visual_studio(module: str) -> Unsupported:
    return Unsupported(
        "the hook builds only declared operators for Windows",
        f"{module} has handwritten bindings, which only Visual Studio can link to torch.",
        "build inside WSL2 (`wsl --install`), where the GPU works too. Or build the\n"
        "project's setup.py or `load` call under `hatch-cuda run`, which is experimental\n"
        "on Windows and needs Visual Studio.",
        code="unsupported-platform",
    )


def _release(torch: Torch) -> Version:
    """Return torch's version without its suffixes, so that a nightly counts as its release."""
    return Version(Version(torch.version).base_version)


def _origin(target: Target) -> str:
    return f"{target.torch} comes from {target.why} ({target.python.executable})"
