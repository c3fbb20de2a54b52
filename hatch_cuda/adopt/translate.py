"""Turn the arguments of torch.utils.cpp_extension into a module's config."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hatch_cuda.adopt.arguments import extension_keys, load_keys
from hatch_cuda.config.model import Module


def from_load(arguments: Mapping[str, Any], root: Path) -> Module:
    """Translate the arguments of `load`, by name. Paths inside `root` become relative to it."""
    keys: dict[str, Any] = load_keys(arguments, root)
    return Module(**keys)


def from_extension(extension: Any, root: Path) -> Module:
    """Translate a setuptools Extension, leaving out what CUDAExtension added to it."""
    keys: dict[str, Any] = extension_keys(extension, root)
    return Module(**keys)
