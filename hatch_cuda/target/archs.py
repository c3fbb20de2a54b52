"""GPU architectures: reading them as people write them, and choosing those to build."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from hatch_cuda.errors import Error

# The names that TORCH_CUDA_ARCH_LIST knows.
_NAMES = {
    "kepler": "3.5+PTX",
    "kepler+tesla": "3.7",
    "maxwell": "5.0;5.2+PTX",
    "maxwell+tegra": "5.3",
    "pascal": "6.0;6.1+PTX",
    "volta": "7.0+PTX",
    "volta+tegra": "7.2",
    "turing": "7.5+PTX",
    "ampere": "8.0;8.6+PTX",
    "ampere+tegra": "8.7",
    "ada": "8.9+PTX",
    "hopper": "9.0+PTX",
    "blackwell": "10.0;10.3;12.0;12.1+PTX",
    "blackwell+tegra": "11.0",
    "rubin": "10.7+PTX",
}
_ITEM = re.compile(r"(sm_?|compute_)?([3-9]|[12]\d)\.?(\d)([af]?)(\+ptx)?", re.ASCII)
_OLDEST_DEFAULT = (7, 0)


class Capability(NamedTuple):
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


@dataclass(frozen=True, order=True)
class Arch:
    """One piece of device code: machine code for a capability, or PTX for it."""

    capability: Capability
    suffix: str = ""
    ptx: bool = False

    def __str__(self) -> str:
        """Return nvcc's name for it."""
        return f"{'compute' if self.ptx else 'sm'}_{self.number}"

    @property
    def number(self) -> str:
        return f"{self.capability.major}{self.capability.minor}{self.suffix}"


@dataclass(frozen=True)
class ArchList:
    archs: tuple[Arch, ...] = ()
    native: bool = False


def parse_archs(value: object) -> ArchList:
    """Read a list, or one string of items, or raise a ValueError that names the bad item."""
    text = ";".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    archs: set[Arch] = set()
    native = False
    for item in re.findall(r"[^;,\s]+", re.sub(r"\s+\+", "+", text)):
        word = item.lower()
        if word == "native":
            native = True
        elif word in _NAMES:
            archs.update(parse_archs(_NAMES[word]).archs)
        elif match := _ITEM.fullmatch(word):
            arch = Arch(Capability(int(match[2]), int(match[3])), match[4], match[1] == "compute_")
            archs.update((arch, replace(arch, ptx=arch.ptx or bool(match[5]))))
        else:
            raise ValueError(f"`{item}` is not a GPU architecture")
    if not archs and not native:
        raise ValueError("it names no GPU architecture")
    return ArchList(tuple(sorted(archs)), native)


def parse_capability(value: object) -> Capability:
    capabilities = {arch.capability for arch in parse_archs(value).archs}
    if len(capabilities) != 1:
        raise ValueError(f"`{value}` is not one GPU architecture")
    return capabilities.pop()


def describe_archs(archs: Iterable[Arch]) -> str:
    """Return `8.0 9.0+PTX`, which `parse_archs` reads back."""
    present = set(archs)
    words = []
    for arch in sorted(present):
        if not arch.ptx:
            ptx = "+PTX" if replace(arch, ptx=True) in present else ""
            words.append(f"{arch.capability}{arch.suffix}{ptx}")
        elif replace(arch, ptx=False) not in present:
            words.append(str(arch))
    return " ".join(words)


@dataclass(frozen=True)
class ArchRequest:
    """What was asked for, and where: `wanted` is None for the default."""

    wanted: ArchList | None
    origin: str
    minimum: Capability | None = None


def choose_archs(
    request: ArchRequest,
    torch_archs: Sequence[Arch],
    gpus: Collection[Capability],
    cuda: str,
    supported: Collection[Capability],
) -> tuple[tuple[Arch, ...], list[str]]:
    """Return the architectures to build with an nvcc that knows `supported`, and any warnings."""
    wanted = request.wanted or ArchList()
    floor = max(min(supported), request.minimum or min(supported))
    chosen: set[Arch] = set()
    warnings = []
    dropped = {arch.capability for arch in wanted.archs if arch.capability < min(supported)}
    if dropped:
        names = ", ".join(map(str, sorted(dropped)))
        if gpus and max(gpus) < min(supported):
            raise _too_old(f"this machine's GPU is {max(gpus)}", cuda, supported)
        warnings.append(f"CUDA {cuda} no longer compiles for {names}, which {request.origin} lists")
    for arch in wanted.archs:
        if arch.capability >= min(supported) and arch.capability not in supported:
            if not (kin := _listed_kin(arch, wanted, supported)):
                raise _unknown(arch.capability, f"{request.origin} lists it", cuda, supported)
            warnings.append(f"CUDA {cuda} does not know {arch.capability}, which runs {kin}'s code")
            arch = replace(arch, capability=kin)
        if arch.capability >= floor:
            chosen.add(arch)
    if wanted.native and gpus:
        for gpu in sorted(set(gpus)):
            if gpu >= floor:
                arch = _for_gpu(gpu, torch_archs, cuda, supported)
                chosen.add(arch)
                if arch.ptx:
                    warnings.append(f"CUDA {cuda} does not know the GPU ({gpu}): it gets PTX")
    elif wanted.native or not wanted.archs:
        known = {arch.capability for arch in torch_archs} & set(supported)
        default = {c for c in known or supported if c >= max(floor, _OLDEST_DEFAULT)}
        if request.minimum and request.minimum in supported:
            default.add(request.minimum)
        chosen.update(Arch(capability) for capability in default)
        chosen.update(Arch(capability, ptx=True) for capability in sorted(default)[-1:])
    if chosen:
        return tuple(sorted(chosen)), warnings
    asked = describe_archs(wanted.archs) or " ".join(map(str, sorted(gpus))) or "the default"
    if request.minimum and request.minimum > min(supported):
        raise Error(
            "no GPU architecture is left to build",
            f"{request.origin} gives {asked}, but the module's `min-arch` is {request.minimum}.",
            f"build for a newer GPU, as with TORCH_CUDA_ARCH_LIST={request.minimum},\n"
            "or lower `min-arch` in pyproject.toml if the kernels allow it.",
        )
    raise _too_old(f"{request.origin} gives only {asked}", cuda, supported)


def _listed_kin(
    arch: Arch, wanted: ArchList, supported: Collection[Capability]
) -> Capability | None:
    """Return a listed architecture whose machine code runs on `arch` too, as 10.0's on 10.3."""
    listed = {other.capability for other in wanted.archs if not other.suffix} & set(supported)
    kin = [c for c in listed if c.major == arch.capability.major and c < arch.capability]
    return None if arch.suffix else max(kin, default=None)


def _for_gpu(
    gpu: Capability, torch_archs: Sequence[Arch], cuda: str, supported: Collection[Capability]
) -> Arch:
    if gpu in supported:
        return Arch(gpu)
    older = max(capability for capability in supported if capability < gpu)
    if older.major == gpu.major:
        return Arch(older)
    if any(arch.ptx for arch in torch_archs):
        return Arch(older, ptx=True)
    raise _unknown(gpu, "it is this machine's GPU, and torch has no code for it", cuda, supported)


def _unknown(arch: Capability, why: str, cuda: str, supported: Collection[Capability]) -> Error:
    first = {(10, 0): "12.8", (12, 0): "12.8", (10, 3): "12.9", (12, 1): "12.9", (11, 0): "13.0"}
    newer = f"CUDA {first[arch]} or newer" if arch in first else "a CUDA that knows it"
    return Error(
        f"cannot compile for sm_{arch.major}{arch.minor} with CUDA {cuda}",
        f"{why}. CUDA {cuda}, chosen to match torch, knows\n"
        f"{', '.join(map(str, sorted(supported)))}.",
        f"install a torch built for {newer}, or leave {arch} out.",
    )


def _too_old(why: str, cuda: str, supported: Collection[Capability]) -> Error:
    return Error(
        f"CUDA {cuda} cannot compile for so old a GPU",
        f"{why}, and CUDA {cuda}, chosen to match torch, starts at {min(supported)}.",
        "install a torch built for CUDA 12.6, which reaches back to 5.0, or list a newer GPU.",
    )
