"""One request for a binary, as it goes from the program to the cache and the worker process."""

from __future__ import annotations

import enum
import os
import re
from pathlib import Path
from typing import Any, Callable, Iterable, NamedTuple

from ..runtime import _variables
from ..runtime._arguments import Keys, load_keys
from ..runtime._compiler_variables import NVCC_FLAGS
from ..runtime._errors import Error
from ..runtime._flags import BadFlag, named_folders, split_folder_flag
from ..runtime._platform import SHARED_LIBRARY


class CallKind(str, enum.Enum):
    MODULE = "module"
    """`load`, whose result is imported."""
    LIBRARY = "library"
    """`load(is_python_module=False)`"""
    EXECUTABLE = "executable"
    """`load(is_standalone=True)`"""
    SETUPTOOLS = "setuptools"
    """An extension in a setup.py. It goes into a package, which may run on other machines."""


class Call(NamedTuple):
    name: str
    root: str
    """The directory that holds all the sources. The relative paths in `keys` start from it."""
    keys: Keys
    kind: CallKind = CallKind.MODULE

    @property
    def executable(self) -> bool:
        return self.kind is CallKind.EXECUTABLE

    @property
    def variables_taken(self) -> tuple[str, ...]:
        """The environment variables whose flags are already in `keys`."""
        of_setuptools = ("CFLAGS", "CPPFLAGS") if self.kind is CallKind.SETUPTOOLS else ()
        return (*NVCC_FLAGS, *of_setuptools)

    @property
    def sources(self) -> list[Path]:
        return [Path(self.root, name) for name in self.keys["sources"]]

    @property
    def include_folders(self) -> list[Path]:
        folders = [Path(self.root, name) for name in self.keys["include_dirs"]]
        return [*folders, *self._folders("-I"), *self._folders("-isystem")]

    @property
    def library_folders(self) -> list[Path]:
        return self._folders("-L")

    @property
    def libraries(self) -> list[str]:
        in_flags = [word[2:] for word in self.keys["link_flags"] if word.startswith("-l")]
        return [*in_flags, *self.keys.get("libraries", ())]

    def _folders(self, *options: str) -> list[Path]:
        """Return the directories that these options, such as `-I`, name in any of the flags."""
        flags: list[str] = []
        for key, words in self.keys.items():
            if "flags" in key:
                flags += words
        return [Path(self.root, folder) for folder in named_folders(flags, *options)]

    def absolute(self) -> Keys:
        """Return the keys with absolute paths."""

        def whole(key: str, word: str) -> str:
            option, name = split_folder_flag(word)
            path = Path(self.root, name)
            is_path = option or key in ("sources", "include_dirs") or os.path.isfile(path)
            return f"{option}{path}" if is_path else word

        return {key: tuple(whole(key, word) for word in words) for key, words in self.keys.items()}

    def anchored(self) -> tuple[Keys, list[Path]]:
        """Return the keys with each absolute path replaced by a number, and those paths in order.

        These paths, of which `root` is the first, are the call's "anchors". The cache names files
        relative to them, so that a build can be reused by a checkout in another place.
        """
        anchors = {self.root: 0}

        def numbered(word: str) -> str:
            # A shared library keeps its path, since the dynamic loader may look for it there.
            option, path = split_folder_flag(word)
            if not os.path.isabs(path) or SHARED_LIBRARY.search(word):
                return word
            return f"{option}/{anchors.setdefault(path, len(anchors))}"

        keys = {key: tuple(map(numbered, words)) for key, words in self.keys.items()}
        return keys, [Path(anchor) for anchor in anchors]


def make_call(
    name: str,
    sources: Iterable[Any],
    translate: Callable[[Path], Keys],
    kind: CallKind = CallKind.MODULE,
) -> Call:
    """Check a request and return its `Call`. `translate` makes the keys, given the call's root."""
    what = f"cannot build {name}"
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise Error(
            what,
            "that is no module name.",
            "use letters, digits and underscores.",
            code="bad-argument",
        )
    files = [Path(os.path.abspath(source)) for source in sources]
    if not files:
        raise Error(
            what,
            "its list of sources is empty.",
            "see whether a glob found nothing.",
            code="missing-source",
        )
    for file in files:
        if not file.is_file():
            raise Error(
                what,
                f"its source {file} does not exist.",
                "start the program in the directory that its README names, and fetch submodules\n"
                "with `git submodule update --init --recursive`.",
                code="missing-source",
            )
    root = os.path.commonpath([file.parent for file in files])
    try:
        return Call(name, root, translate(Path(root)), kind)
    except BadFlag as error:
        raise error.in_module(name) from None


def are_ours(sources: list[Any], torch: Any) -> bool:
    """Tell whether we build these sources.

    A torch without CUDA builds C++ itself. CUDA sources still come to us, for a clear error.
    """
    return bool(torch.version.cuda) or any(
        str(source).endswith((".cu", ".cuh")) for source in sources
    )


def with_users_flags(keys: Keys, root: Path) -> Keys:
    """Add the flags with which the user changes a build without editing it."""
    given = {
        "sources": [],
        "extra_cflags": _variables.text("HATCH_CUDA_CXX_FLAGS"),
        "extra_ldflags": _variables.text("HATCH_CUDA_LINK_FLAGS"),
    }
    added = load_keys(given, root)
    return {**keys, **{key: keys[key] + added[key] for key in ("cxx_flags", "link_flags")}}


def nvcc_variables() -> tuple[str, str]:
    """Return NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, unless nvcc will read them itself."""
    if _variables.uses_system_toolchain():
        return "", ""
    before, after = (os.getenv(name, "") for name in NVCC_FLAGS)
    return before, after
