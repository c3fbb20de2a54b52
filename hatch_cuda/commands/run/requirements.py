"""The child process that installs a project's missing build requirements into the cache.

`run` turns the build isolation of pip and uv off, because it hides the user's torch. They then
install no build requirements, so `guest/intercept/backend.py` asks this process for them.
"""

import contextlib
import importlib.metadata
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from hatch_cuda import console
from hatch_cuda.cache.atomic import publish, publishing
from hatch_cuda.cache.work import work_folder
from hatch_cuda.config.load import read_pyproject
from hatch_cuda.errors import Error
from hatch_cuda.files import digest
from hatch_cuda.guest.runtime import _protocol
from hatch_cuda.process import capture
from hatch_cuda.settings import read_settings
from hatch_cuda.target.frontend import FrontEnd, find_front_end
from hatch_cuda.target.support import PYTHON_WITHOUT_THE_TOOL, release_of

# The options of pip and uv that say where packages come from, with and without a value.
_WITH_VALUE = (
    *("-i", "--index-url", "--extra-index-url", "-f", "--find-links"),
    *("--cert", "--client-cert", "--proxy", "--trusted-host", "--keyring-provider"),
    *("--index", "--default-index", "--index-strategy", "--allow-insecure-host"),  # only uv's
)
_WITHOUT_VALUE = ("--no-index", "--offline", "--native-tls")
# The first setuptools that builds wheels without the package `wheel`.
_SETUPTOOLS_WITH_WHEEL = Version("70.1")
_QUOTED_LINES = 3


def main() -> None:
    request = _protocol.receive()
    with console.exit_on_error():
        if release_of(request["version"]) in PYTHON_WITHOUT_THE_TOOL and _uses_hook(Path.cwd()):
            _protocol.send({"needs_the_tool": True})
            return
        front_end, settings = find_front_end(request["parent"]), read_settings()
        if "--no-build-isolation" in front_end.argv or (settings.offline and not front_end.is_uv):
            return
        python = _Python(request["python"], request["version"], _installed(request["path"]))
        missing = python.lacks(_listed(Path.cwd(), python))
        if not missing:
            return
        sources = _sources(front_end.argv) + ["--offline"] * settings.offline
        # What a URL leads to may change, so such a requirement serves only one install.
        once = request["parent"] if any(entry.url for entry in missing) else None
        key = digest(list(map(str, missing)), python, sources, once)
        folder = work_folder(settings.cache) / "requirements" / key
        if folder.is_dir() or _install(missing, python, front_end, sources, folder):
            _protocol.send({"folder": str(folder)})


class _Python(NamedTuple):
    executable: str
    version: str
    installed: dict[str, str]
    """The version of each package in its environment."""

    def lacks(self, entries: Iterable[str], extra: str = "") -> list[Requirement]:
        """Return the requirements among `entries` that apply to this Python, and are not met."""
        markers = {
            "python_version": self.version.rpartition(".")[0],
            "python_full_version": self.version,
            "extra": extra,
        }
        found = []
        for entry in entries:
            with contextlib.suppress(InvalidRequirement):  # the front end reports it
                requirement = Requirement(entry)
                applies = not requirement.marker or requirement.marker.evaluate(markers)
                requirement.marker = None
                if applies and not self._meets(requirement) and requirement not in found:
                    found.append(requirement)
        return found

    def _meets(self, requirement: Requirement) -> bool:
        name = canonicalize_name(requirement.name)
        # The build must use the torch and the NumPy that will load it, whatever it asks for.
        is_numpy = name in ("numpy", "oldest-supported-numpy")
        if name == "torch" or (is_numpy and "numpy" in self.installed):
            return True
        if name == "wheel" and not self.has_old_setuptools:
            return True
        version = self.installed.get(name)
        return version is not None and requirement.specifier.contains(version, prereleases=True)

    @property
    def has_old_setuptools(self) -> bool:
        version = self.installed.get("setuptools")
        return version is not None and Version(version) < _SETUPTOOLS_WITH_WHEEL


def _installed(path: list[str]) -> dict[str, str]:
    versions: dict[str, str] = {}
    for distribution in importlib.metadata.distributions(path=path):
        name = distribution.metadata["Name"] or ""
        versions.setdefault(canonicalize_name(name), distribution.version)
    return dict(sorted(versions.items()))


def _uses_hook(root: Path) -> bool:
    """Tell whether a project is built by Hatchling with our hook."""
    with contextlib.suppress(Error):  # no pyproject.toml, or one that the front end will report
        document = read_pyproject(root)
        backend = document.get("build-system", {}).get("build-backend")
        return backend == "hatchling.build" and "cuda-kernels" in document.get("tool", {})
    return False


def _listed(root: Path, python: _Python) -> list[str]:
    """Return a project's build requirements, with those that its backend would ask for later."""
    table = {}
    with contextlib.suppress(Error):  # no pyproject.toml, or one that the front end will report
        table = read_pyproject(root).get("build-system", {})
    entries = list(table.get("requires", ()))
    backend = table.get("build-backend", "setuptools")
    if backend.startswith("setuptools"):
        entries += ["setuptools", "wheel"]
    elif backend.startswith("hatchling"):
        entries.append("editables")
    return entries


def _install(
    missing: list[Requirement],
    python: _Python,
    front_end: FrontEnd,
    sources: Sequence[str],
    folder: Path,
) -> bool:
    """Install these packages and their missing dependencies into `folder`. Tell if that worked."""
    names = ", ".join(map(str, missing))
    console.say(console.redact(f"installing the build requirements {names}"))
    installer = [python.executable, "-m", "pip", "install"]
    if front_end.is_uv:
        installer = [front_end.argv[0], "pip", "install", "--python", python.executable]
    # A requirement that has no wheel is built as it would be without `run`.
    environ = {k: v for k, v in front_end.environ.items() if not k.endswith("NO_BUILD_ISOLATION")}
    with publishing(folder.parent) as partial:
        # With `--target`, an installer ignores the environment, and would bring a second torch.
        # So it gets no dependencies to install, and this loop follows them.
        while missing:
            target = ["--no-deps", "--target", str(partial)]
            command = [*installer, *sources, *target, "--", *map(str, missing)]
            result = capture(command, cwd=front_end.folder, env=environ)
            if result.returncode:
                reason = "\n".join(result.stdout.strip().splitlines()[-_QUOTED_LINES:])
                console.warn(console.redact(f"going on without them:\n{reason}"))
                return False
            missing = _missing_dependencies(missing, partial, python)
        publish(partial, folder)
    return True


def _missing_dependencies(
    requirements: Iterable[Requirement], folder: Path, python: _Python
) -> list[Requirement]:
    """Return what these packages in `folder` need, and neither it nor the environment has."""
    needed = []
    for requirement in requirements:
        for found in importlib.metadata.distributions(name=requirement.name, path=[str(folder)]):
            for extra in "", *requirement.extras:
                needed += python.lacks(found.requires or (), extra)
    present = _installed([str(folder)])
    return [entry for entry in needed if canonicalize_name(entry.name) not in present]


def _sources(argv: Sequence[str]) -> list[str]:
    """Return the front end's options that say where packages come from."""
    kept = []
    for word, following in itertools.pairwise([*argv, ""]):
        if word in _WITH_VALUE:
            kept += [word, following]
        elif word.partition("=")[0] in (*_WITH_VALUE, *_WITHOUT_VALUE):
            kept.append(word)
    return kept
