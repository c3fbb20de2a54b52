"""Keep binaries for torch up to 2.6 within manylinux_2_28.

From 2.7 on, libc10 exports its own copies of the newer libstdc++ functions that torch's
headers call.
"""

import dataclasses
from pathlib import Path

from hatch_cuda.compiler.model import Library, Plan, Unit
from hatch_cuda.target.torch import Torch

_SOURCE = "modules/libstdcxx-backports.cpp"


def with_backports(plan: Plan, torch: Torch) -> Plan:
    """Link `backports.cpp` into every library, if a pinned toolchain builds for such a torch."""
    if torch.release >= (2, 7) or not plan.toolchain.packages:
        return plan
    abi = f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.cxx11_abi)}"
    flags = ("-O2", "-fPIC", "-std=c++17", abi, *plan.toolchain.host_flags)

    def extended(library: Library) -> Library:
        unit = Unit(_SOURCE, f"modules/{library.module}/libstdcxx-backports.o", "c++", flags)
        return dataclasses.replace(library, units=(*library.units, unit))

    text = Path(__file__).with_suffix(".cpp").read_text(encoding="utf-8")
    return dataclasses.replace(
        plan, libraries=tuple(map(extended, plan.libraries)), files={**plan.files, _SOURCE: text}
    )
