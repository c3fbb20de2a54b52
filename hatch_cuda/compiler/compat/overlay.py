"""Choose the headers that go in front of torch's for one module.

A name comes back only if a source uses it and has none of its own, so new code is left alone.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hatch_cuda.compiler.compat import removed
from hatch_cuda.compiler.compat.scan import Code
from hatch_cuda.files import digest
from hatch_cuda.target.torch import Torch

_HEADERS = Path(__file__).with_name("include")
_TH_HEADER = re.compile(r"(?:THC?/)?(TH(?:[A-Z][A-Za-z]*)?\.(?:h|cuh|hpp))")
_TYPE_IN_DISPATCH = r'AT_DISPATCH\w*\s*\([^;{"]*\btype\s*\(\s*\)\s*,'


@dataclass(frozen=True)
class Overlay:
    folder: str
    """Named after its contents, so that no earlier build leaves a header behind in it."""
    files: dict[str, str]
    prelude: str
    restored: tuple[str, ...]


def make_overlay(units: Sequence[Code], torch: Torch) -> Overlay:
    names = dict(_names(units, torch))
    headers = dict(_headers(units, torch))
    restored = [*(name for name in headers if "hatch_cuda" not in name), *names]
    if torch.release >= (2, 6):
        headers["ATen/Dispatch.h"] = _read("dispatch.h")
        if any(unit.has(_TYPE_IN_DISPATCH) for unit in units):
            restored.append(".type() in AT_DISPATCH")
    if torch.cxx_standard >= 20 and any(unit.defines("lerp") for unit in units):
        headers["math.h"] = _read("math.h")
    lines = [_read("prelude.h"), *_accidental_includes(units), *names.values()]
    headers["hatch_cuda/prelude.h"] = "\n".join(lines) + "\n"
    folder = f"torch/compat-{digest(*sorted(headers.items()))}"
    files = {f"{folder}/{name}": text for name, text in headers.items()}
    return Overlay(folder, files, f"{folder}/hatch_cuda/prelude.h", tuple(restored))


def implied_libraries(units: Sequence[Code]) -> list[str]:
    """Return the CUDA libraries whose functions the sources call."""
    words = {word for unit in units for word in unit.words if word.startswith(("cu", "nv", "TH"))}
    functions = [word for word in words if not word.endswith("_t")]
    return [
        library
        for library, pattern in removed.CUDA_LIBRARIES.items()
        if any(re.fullmatch(pattern, word) for word in functions)
    ]


def _read(name: str) -> str:
    return (_HEADERS / name).read_text(encoding="utf-8")


def _names(units: Sequence[Code], torch: Torch) -> Iterator[tuple[str, str]]:
    cuda = int((torch.cuda or "0").partition(".")[0])
    for name, entry in removed.NAMES.items():
        gone = torch.release >= entry.torch and cuda >= entry.cuda
        if gone and any(unit.lacks(name) for unit in units):
            yield name, entry.code
    name = "AT_PRIVATE_CASE_TYPE"
    if users := [unit for unit in units if unit.lacks(name)]:
        unnamed = users[0].has(rf"{name}\s*\([\s\\]*[\w:]*(?:ScalarType::|::k[A-Z])")
        yield name, removed.CASE_TYPE.format(name="" if unnamed else "name, ")


def _headers(units: Sequence[Code], torch: Torch) -> Iterator[tuple[str, str]]:
    for name in sorted({name for unit in units for name in unit.outside}):
        legacy = _TH_HEADER.fullmatch(name)
        if not (legacy or name in removed.MOVED_HEADERS) or (torch.include / name).is_file():
            continue
        # Such a source has its own way of doing without the header.
        if any(unit.has(rf'__has_include\s*\(\s*["<]{re.escape(name)}') for unit in units):
            continue
        if not legacy:
            yield name, f"#pragma once\n{removed.MOVED_HEADERS[name]}\n"
        elif (torch.include / "THC" / legacy[1]).is_file():
            yield name, f"#include <THC/{legacy[1]}>\n"
        else:
            parts = _legacy_parts(legacy[1], units)
            yield from ((f"hatch_cuda/{part}", _read(part)) for part in parts)
            yield name, "".join(f"#include <hatch_cuda/{part}>\n" for part in parts)


def _legacy_parts(header: str, units: Sequence[Code]) -> list[str]:
    """Return those of our headers that stand in for one of TH or THC."""
    cuda = header.startswith("THC")
    wanted = {
        "th.h": True,
        "thc.h": cuda,
        "th_blas.h": any(unit.has(r"\bTH(Float|Double)Blas_") for unit in units),
        "thc_blas.h": cuda and any(unit.has(r"\bTHCudaBlas_") for unit in units),
        "thc_numerics.h": header == "THCNumerics.cuh",
        "thc_thrust.h": header == "THCThrustAllocator.cuh",
    }
    return [part for part, needed in wanted.items() if needed]


def _accidental_includes(units: Sequence[Code]) -> list[str]:
    def wanted(table: dict[str, str], among: Sequence[Code]) -> list[str]:
        headers = {
            header
            for name, header in table.items()
            for unit in among
            if header not in unit.outside and unit.lacks(name)
        }
        return [f"#include <{header}>" for header in sorted(headers)]

    # torch's headers bring all of these. Leaving out the sources that include them keeps the
    # overlay, and with it every other object, the same through most edits.
    bare = [u for u in units if not any(n.startswith(("torch/", "ATen/")) for n in u.outside)]
    thrust = wanted(removed.THRUST_HEADERS, [unit for unit in units if unit.cuda])
    guarded = ["#ifdef __CUDACC__", *thrust, "#endif"] if thrust else []
    return wanted(removed.STANDARD_HEADERS, bare) + guarded
