"""Read each unit's sources in a prepared build folder: how heavy is it, and can it be lean?"""

import dataclasses
import functools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hatch_cuda.compiler.lean import outside
from hatch_cuda.compiler.lean.index import API, SWITCH, load_index
from hatch_cuda.compiler.lean.reach import Reach
from hatch_cuda.compiler.lean.text import blank, includes, words
from hatch_cuda.compiler.model import Unit
from hatch_cuda.compiler.workspace import link
from hatch_cuda.files import digest, write_if_changed

_TORCH = "torch/include"
# Nothing in these uses torch.
_UNRELATED = ("python/", "cuda/", "tc/targets/")


class Findings(NamedTuple):
    size: int
    """The length of the project's code that it compiles."""
    heavy: bool
    """Whether it includes torch's C++ library."""
    lean: Unit | None = None
    key: str = ""
    """Stands for all that decides whether the lean form compiles."""
    with_thrust: Unit | None = None
    """A second lean form, if the first leaves out Thrust."""


class _File(NamedTuple):
    size: int
    words: set[str]
    includes: list[tuple[str, str]]
    pastes: bool
    digest: str


class _Copies(NamedTuple):
    folder: str
    originals: set[str]
    reach: Reach


class Survey:
    def __init__(self, folder: Path, header_caches: Sequence[Path]) -> None:
        """Without a cache for the copies of torch's headers, no unit is made lean."""
        self.folder, self.header_caches = folder, header_caches
        self.read = functools.cache(self._read)
        self.exists = functools.cache(lambda name: (folder / name).is_file())

    def examine(self, unit: Unit) -> Findings:
        # Declared operators are built on the stable ABI, whose headers are small.
        library = unit.language != "c" and f"{_TORCH}/{API}" in unit.flags
        files, uses_torch = self._scan(unit, into_torch=library and bool(self.header_caches))
        size = sum(file.size for name, file in files.items() if not name.startswith("torch/"))
        # What a macro includes is out of sight, and may ask what torch has declared.
        hidden = any(("", "") in file.includes for file in files.values())
        if not (library and uses_torch and self.header_caches) or hidden:
            return Findings(size, library and (uses_torch or hidden))
        folder, _, reach = self.copies
        used = set().union(*(file.words for file in files.values()))
        if re.search(r"-rdc=true|-compress", " ".join(unit.flags)):  # no table can be seen then
            used.add("thrust")
        switches = f"{unit.output}.lean.h"
        kept = self._switch_on(switches, used, any(file.pastes for file in files.values()))
        at = unit.flags.index(_TORCH) - 1
        flags = (
            *("-include", switches, *unit.flags[:at]),
            *("-isystem", folder, "-isystem", f"{folder}/{API}", *unit.flags[at:]),
        )
        key = digest(flags, [file.digest for file in files.values()])
        found = Findings(size, True, dataclasses.replace(unit, flags=flags), key)
        thrust = [f"-D{SWITCH}{n}" for n in reach.by_name[f"<{outside.THRUST}>"] if n not in kept]
        if thrust and unit.language == "cuda":
            return found._replace(with_thrust=dataclasses.replace(unit, flags=(*flags, *thrust)))
        return found

    def _switch_on(self, header: str, used: set[str], pastes: bool) -> list[int]:
        """Write the switches that these words need, unless the last build has, and return them."""
        folder, _, reach = self.copies
        title = f"// For {digest(folder, sorted(used), pastes)}\n"
        path = self.folder / header
        if path.is_file() and (text := path.read_text(encoding="latin-1")).startswith(title):
            return [int(number) for number in re.findall(rf"{SWITCH}(\d+)", text)]
        kept = reach.kept(used | set(reach.pasted(used) if pastes else ()))
        write_if_changed(path, title + "".join(f"#define {SWITCH}{n}\n" for n in kept))
        return kept

    @functools.cached_property
    def copies(self) -> _Copies:
        target, index = load_index(self.folder / _TORCH, self.header_caches)
        name = f"torch/lean-{target.name}"
        link(self.folder / name, target)
        originals = {f"{_TORCH}/{header}" for header in index.headers}
        return _Copies(name, originals, Reach(index, self._operator_words))

    def _scan(self, unit: Unit, into_torch: bool) -> tuple[dict[str, _File], bool]:
        """Return the files that stay whole, and whether they include any of torch's others."""
        flags = re.sub(r"(?<!\S)-I", "-I ", " ".join(unit.flags)).replace(",", " ")
        folders = [
            name
            for option in ("-I", "-isystem")
            for name in re.findall(rf"(?<!\S){option} (\S+)", flags)
            if not name.startswith(_UNRELATED)
        ]
        forced = re.findall(r"(?<!\S)-include (\S+)", flags)
        pending = [unit.source, *(p for n in forced for p in self._find(n, [".", *folders]))]
        files: dict[str, _File] = {}
        seen = set()
        uses_torch = False
        while pending:
            name = pending.pop()
            if name.startswith(f"{_TORCH}/") and (not into_torch or name in self.copies.originals):
                uses_torch = True
            elif (identity := (self.folder / name).stat().st_ino) not in seen:
                seen.add(identity)  # by `..`, a file has no end of names
                files[name] = self.read(name)
                for quote, included in files[name].includes:
                    beside = [name.rpartition("/")[0]] if quote == '"' else []
                    pending += self._find(included, [*beside, *folders])
        return files, uses_torch

    def _find(self, name: str, folders: list[str]) -> Iterator[str]:
        """Yield every match, not only the first: a header may pass on to the next of its name."""
        if name and not name.startswith("pybind11/"):
            options = (os.path.join(folder, name) for folder in folders)  # noqa: PTH118
            yield from filter(self.exists, options)

    def _read(self, name: str) -> _File:
        text = (self.folder / name).read_text(encoding="latin-1").removeprefix("\xef\xbb\xbf")
        found = includes(blank(text, literals=False))
        code = re.sub(r"(?m)^[ \t]*#[ \t]*include.*", "", blank(text, literals=True))
        named = {"pybind11", "thrust", "cub"} & {header.partition("/")[0] for _, header in found}
        named |= {"thrust"} if outside.DEVICE_VARIABLE.search(code) else set()
        return _File(len(text), words(code) | named, found, "##" in code, digest(text))

    def _operator_words(self, header: str) -> set[str]:
        file = self.read(f"{_TORCH}/{header}")
        parts = (name for _, name in file.includes if name.startswith("ATen/ops/"))
        return file.words.union(*map(self._operator_words, parts))
