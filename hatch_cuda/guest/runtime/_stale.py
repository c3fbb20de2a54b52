"""Decide whether the build of an editable install is up to date."""

from __future__ import annotations

import functools
import importlib.machinery
import importlib.util
import os
from pathlib import Path
from typing import Any, Mapping

from . import _gpus
from ._compat import shown_from
from ._compiler_variables import SEARCHED_LAST
from ._digests import file_digest, first_change, input_digest
from ._sources import matching_files, matching_sources

FORMAT = 1
RECORD = "record.json"

Record = Mapping[str, Any]
"""What a build was made from. `hatch_cuda/editable/build.py` writes it."""


def torch_identity(folder: Path) -> str | None:
    return file_digest(folder / "version.py")


def visible_gpus() -> list[str]:
    return sorted({f"{major}.{minor}" for major, minor in _gpus.find_gpus().capabilities})


def search_paths() -> dict[str, str]:
    """Return the variables that are set, among those that name directories of this machine."""
    return {name: os.environ[name] for name in SEARCHED_LAST if os.environ.get(name)}


def _changed_variable(recorded: Mapping[str, str], present: Mapping[str, str]) -> str | None:
    for variable in sorted({*recorded, *present}):
        if recorded.get(variable) != present.get(variable):
            return f"{variable} has changed"
    return None


class Present:
    """Compares records with the current files and process. Each file is read only once."""

    def __init__(
        self, root: str, variables: Mapping[str, str], search_paths: Mapping[str, str]
    ) -> None:
        self.root, self.variables, self.search_paths = root, variables, search_paths
        self.content = functools.lru_cache(maxsize=None)(input_digest)

    def changed_config(self, record: Record) -> str | None:
        return self._changed(record["config"])

    def why_stale(self, record: Record, name: str) -> str | None:
        """Return why the recorded build of the module `name` is stale, or None."""
        return (
            self.changed_config(record)
            or self._other_process(record)
            or self._lacking_gpu(record["modules"].get(name))
            or self._other_search_path(record["modules"].get(name))
            or self._changed_sources(record["modules"].get(name))
        )

    def _other_process(self, record: Record) -> str | None:
        reason = _changed_variable(record["variables"], self.variables)
        if reason:
            return reason
        target = record["target"]
        if target:
            torch = importlib.util.find_spec("torch")
            folder = Path(torch.origin).parent if torch and torch.origin else None
            if folder and torch_identity(folder) != target["torch"]:
                return "it was built for another torch"
            if target["python"] != importlib.machinery.EXTENSION_SUFFIXES[0]:
                return "it was built for another Python"
            # For a build that saw no GPU, see `_lacking_gpu`.
            if target["gpus"] and not set(visible_gpus()) <= set(target["gpus"]):
                return "it was built for another GPU"
        return None

    def _lacking_gpu(self, module: Record | None) -> str | None:
        """Report a build that was made without a GPU, if it lacks code for a GPU present."""
        left_out = module.get("gpus_left_out") if module else None
        if left_out and set(left_out) & set(visible_gpus()):
            return "it was built for another GPU"
        return None

    def _other_search_path(self, module: Record | None) -> str | None:
        """Only a module that looked for a file on this machine has `search_paths`."""
        if module and "search_paths" in module:
            return _changed_variable(module["search_paths"], self.search_paths)
        return None

    def _changed_sources(self, module: Record | None) -> str | None:
        if module is None:
            return None
        # `input_globs` are those of a `generate` script. Older records lack them.
        for key, matching in ("globs", matching_sources), ("input_globs", matching_files):
            for pattern, known in module.get(key, {}).items():
                different = sorted(set(known) ^ set(matching(self.root, pattern)))
                if different:
                    return f"{different[0]} is {'gone' if different[0] in known else 'new'}"
        return self._changed(module["files"])

    def _changed(self, files: Mapping[str, str | None]) -> str | None:
        file = first_change(files, self.content)
        if not file:
            return None
        return f"{shown_from(self.root, file)} {'has changed' if files[file] else 'is new'}"
