"""Where packages are fetched from, by the settings that conda users already have."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from hatch_cuda.errors import Error


def read_condarc(environ: Mapping[str, str] = os.environ) -> dict[str, Any]:
    """Return conda's settings, from the files that it reads; later files win."""
    home = Path(environ.get("HOME", "/nonexistent"))
    folders = [
        Path("/etc/conda"),
        *(Path(environ[name]) for name in ["CONDA_ROOT"] if environ.get(name)),
        Path(environ.get("XDG_CONFIG_HOME") or home / ".config") / "conda",
        home / ".conda",
        home,
        *(Path(environ[name]) for name in ["CONDA_PREFIX"] if environ.get(name)),
    ]
    files = [folder / name for folder in folders for name in (".condarc", "condarc")]
    settings: dict[str, Any] = {}
    for file in (*files, Path(environ.get("CONDARC", ""))):
        if os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises in a closed folder)
            try:
                settings |= yaml.safe_load(file.read_bytes()) or {}
            except (yaml.YAMLError, TypeError, ValueError) as error:
                cause = redact(" ".join(str(error).split()))
                raise Error(f"cannot read {file}", cause, "mend the file.") from None
    return settings


def channel_alias(environ: Mapping[str, str] = os.environ) -> str | None:
    """Return the URL under which conda-forge is found, or None for the installer's default."""
    alias = environ.get("CONDA_CHANNEL_ALIAS") or read_condarc(environ).get("channel_alias")
    return os.path.expandvars(alias).rstrip("/") if alias else None


def redact(text: str) -> str:
    """Hide the passwords and tokens in any URLs."""
    return re.sub(r"/t/[^/\s]+/", "/t/***/", re.sub(r"://[^/\s]*@", "://***@", text))
