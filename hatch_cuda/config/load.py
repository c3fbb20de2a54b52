"""Load a project from its pyproject.toml, for commands. The hook gets that data from Hatchling."""

import sys
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from hatch_cuda.config.model import Config, Project
from hatch_cuda.config.parse import parse_config
from hatch_cuda.errors import Error

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def read_pyproject(root: Path) -> dict[str, Any]:
    file = root / "pyproject.toml"
    try:
        return tomllib.loads(file.read_text(encoding="utf-8"))
    except FileNotFoundError:
        next_step = "go to the project's directory, or write one with `hatch-cuda init`."
        raise Error(
            f"cannot read {file}", "it does not exist.", next_step, code="no-pyproject"
        ) from None
    except ValueError as error:
        next_step = "fix the file, and save it as UTF-8 without a byte order mark."
        raise Error(f"cannot read {file}", f"{error}.", next_step, code="bad-pyproject") from None


def load_project(root: Path) -> Project:
    root = root.resolve()
    pyproject = read_pyproject(root)
    name = str(pyproject.get("project", {}).get("name", root.name))
    return Project(canonicalize_name(name), root, parse_config(pyproject))


def check_is_folder(root: Path) -> None:
    if not root.is_dir():
        raise Error(
            f"cannot use {root}",
            "it is not a directory.",
            "name the project's directory.",
            code="not-a-directory",
        )


def project_or_folder(root: Path) -> Project:
    """Return the project in `root`, or one without modules if it declares no kernels."""
    check_is_folder(root)
    if (root / "pyproject.toml").exists():
        tools = read_pyproject(root).get("tool", {})
        if "cuda-kernels" in tools or _enables_hook(tools):
            return load_project(root)
    return Project(root.resolve().name, root.resolve(), Config(modules={}))


def _enables_hook(tools: dict[str, Any]) -> bool:
    return "cuda" in tools.get("hatch", {}).get("build", {}).get("hooks", {})
