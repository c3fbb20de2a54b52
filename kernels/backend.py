"""Hatchling, with hatch-cuda from this checkout or sdist as a build requirement.

hatch-cuda is not on PyPI, and `build-system.requires` cannot name a relative path.
"""

import importlib.util
from pathlib import Path
from typing import Any

from hatchling import build
from hatchling.build import build_editable as build_editable
from hatchling.build import build_sdist as build_sdist
from hatchling.build import build_wheel as build_wheel


def _hook() -> list[str]:
    if importlib.util.find_spec("hatch_cuda"):
        return []
    here = Path(__file__).resolve().parent
    carried = here / "hatch-cuda"
    return [f"hatch-cuda @ {(carried if carried.is_dir() else here.parent).as_uri()}"]


def get_requires_for_build_sdist(config_settings: dict[str, Any] | None = None) -> list[str]:
    return _hook() + build.get_requires_for_build_sdist(config_settings)


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    return _hook() + build.get_requires_for_build_wheel(config_settings)


def get_requires_for_build_editable(config_settings: dict[str, Any] | None = None) -> list[str]:
    return _hook() + build.get_requires_for_build_editable(config_settings)
