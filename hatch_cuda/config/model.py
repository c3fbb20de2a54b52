"""The typed model of `[tool.cuda-kernels]`.

Each dataclass field is a TOML key, with `-` in place of `_`. The field's annotation says what the
parser accepts, and its `doc` is the key's text in the reference documentation.
"""

import enum
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from packaging.specifiers import SpecifierSet

from hatch_cuda.guest.shared.archs import ArchList, Capability
from hatch_cuda.ops.schema import Schema


class ModuleKind(enum.Enum):
    EXTENSION = enum.auto()
    """A module with handwritten bindings. If they define a Python module, the loader imports it."""
    DECLARED = enum.auto()
    """A module with bindings generated from the operators in pyproject.toml, on the stable ABI."""
    LIBRARY = enum.auto()
    """A shared library that is loaded by its path, even if it also defines a Python module."""
    EXECUTABLE = enum.auto()


def _doc(text: str) -> dict[str, Any]:
    return {"doc": text}


@dataclass(frozen=True)
class Operator:
    """`[tool.cuda-kernels.modules.NAME.ops.OP]`"""

    schema: Schema = field(
        metadata=_doc("The arguments and results in torch's schema notation, without the name.")
    )
    reference: str = field(
        metadata=_doc(
            "The `module:function` that computes the same result in PyTorch. It runs on other "
            "devices."
        )
    )
    backward: str | Literal[False] | None = field(
        default=None,
        metadata=_doc(
            "The `module:function` for gradients, called as `backward(ctx, *grads)`, or `false` "
            "for no gradient. By default, autograd differentiates the reference."
        ),
    )
    setup_context: str | None = field(
        default=None,
        metadata=_doc(
            "The `module:function` that saves values for `backward`, called as "
            "`setup_context(ctx, inputs, output)`. By default, the tensor arguments are in "
            "`ctx.saved_tensors`, and the other arguments are attributes of `ctx`."
        ),
    )
    autocast: bool | Literal["float16", "bfloat16", "float32"] = field(
        default=False,
        metadata=_doc(
            "The dtype that floating-point arguments are cast to under autocast. `true` uses the "
            "dtype that autocast is set to."
        ),
    )
    devices: tuple[str, ...] = field(
        default=("cuda",),
        metadata=_doc(
            'The devices that have a kernel: `"cuda"`, the default, and `"cpu"`, whose function is '
            "`ops::cpu::OP`."
        ),
    )
    random: bool = field(
        default=False,
        metadata=_doc(
            "`true` for an operator that draws random numbers. `torch.compile` then keeps every "
            "call, and `hatch-cuda check` compares distributions. It needs a `backward`."
        ),
    )
    fake: str | None = field(
        default=None,
        metadata=_doc(
            "The `module:function` that gives the results' shapes to `torch.compile`. By default, "
            "the reference is used, which fails if it reads the values of tensors."
        ),
    )
    samples: str | None = field(
        default=None,
        metadata=_doc(
            "The `module:function` that yields test arguments for `hatch-cuda check`, called as "
            "`samples(device, dtype)`."
        ),
    )

    def functions(self) -> dict[str, str]:
        """Return the `module:function` of each key that names one."""
        functions = {}
        for key in "reference", "backward", "setup_context", "fake", "samples":
            value = getattr(self, key)
            if isinstance(value, str):
                functions[key] = value
        return functions


@dataclass(frozen=True)
class Group:
    """`[tool.cuda-kernels.modules.NAME.groups.GROUP]`"""

    sources: tuple[str, ...] = field(
        metadata=_doc("Glob patterns for the group's files. They are not among the module's own.")
    )
    archs: ArchList | None = field(
        default=None,
        metadata=_doc(
            'The architectures that the code needs, such as `["9.0a"]`. The group is left out if '
            "none is wanted, or if nvcc knows none."
        ),
    )
    min_arch: Capability | None = field(
        default=None, metadata=_doc("The oldest GPU architecture to build the group for.")
    )
    include_dirs: tuple[str, ...] = field(default=(), metadata=_doc("Added to the module's."))
    defines: tuple[str, ...] = field(default=(), metadata=_doc("Added to the module's."))
    cxx_flags: tuple[str, ...] = field(default=(), metadata=_doc("Added to the module's."))
    nvcc_flags: tuple[str, ...] = field(default=(), metadata=_doc("Added to the module's."))


@dataclass(frozen=True)
class Generate:
    """`[tool.cuda-kernels.modules.NAME.generate]`"""

    script: str = field(
        metadata=_doc(
            "A Python file, run as `python SCRIPT FOLDER` in the project's directory. The sources "
            "that it writes into FOLDER are compiled, and its headers can be included. Those in "
            "FOLDER/GROUP belong to that group."
        )
    )
    inputs: tuple[str, ...] = field(
        default=(),
        metadata=_doc(
            "Glob patterns for all other files that the script reads or imports from the project. "
            "They go into an sdist, and an editable install rebuilds when one changes."
        ),
    )


@dataclass(frozen=True)
class Module:
    """`[tool.cuda-kernels.modules.NAME]`, where NAME is the module's import name."""

    sources: tuple[str, ...] = field(
        metadata=_doc("Glob patterns for the `.cu`, `.cpp`, `.cc`, `.cxx` and `.c` files to build.")
    )
    exclude: tuple[str, ...] = field(
        default=(), metadata=_doc("Glob patterns or directories to leave out of `sources`.")
    )
    include_dirs: tuple[str, ...] = field(
        default=(), metadata=_doc("Directories to search for headers.")
    )
    package_include_dirs: tuple[str, ...] = field(
        default=(),
        kw_only=True,
        metadata=_doc(
            "Directories of headers inside installed Python packages, such as "
            "`cutlass_library/source/include`."
        ),
    )
    defines: tuple[str, ...] = field(
        default=(), metadata=_doc("Macros for every source, as `NAME` or `NAME=VALUE`.")
    )
    cxx_flags: tuple[str, ...] = field(default=(), metadata=_doc("Flags for C++ and C sources."))
    nvcc_flags: tuple[str, ...] = field(default=(), metadata=_doc("Flags for `.cu` sources."))
    link_flags: tuple[str, ...] = field(
        default=(), metadata=_doc("Flags for the link step, which g++ runs.")
    )
    device_link_flags: tuple[str, ...] = field(
        default=(),
        metadata=_doc(
            "Flags for nvcc's device link step, such as `-L` and `-l` for a library of device "
            "code. `-rdc=true` in `nvcc-flags` adds that step even without this key."
        ),
    )
    libraries: tuple[str, ...] = field(
        default=(), metadata=_doc("Libraries to link besides torch's, such as `cublas`.")
    )
    cxx_standard: Literal[11, 14, 17, 20, 23] | None = field(
        default=None,
        metadata=_doc(
            "The C++ standard. It is raised to the one that torch requires for each source that "
            "needs it."
        ),
    )
    archs: ArchList | None = field(
        default=None, metadata=_doc("Replaces the project's `archs` for this module.")
    )
    min_arch: Capability | None = field(
        default=None,
        metadata=_doc("The oldest GPU architecture to build for. Older ones are left out."),
    )
    real_paths: bool = field(
        default=False,
        metadata=_doc(
            "`true` makes `__FILE__` the file's full path, as in torch's own builds. By default, "
            "it is a short path, so that a wheel is the same wherever it is built."
        ),
    )
    reference: str | None = field(
        default=None,
        metadata=_doc(
            "A Python module with the same functions. It is imported in place of the binary where "
            "the binary cannot run."
        ),
    )
    loader: bool = field(
        default=True,
        metadata=_doc(
            "`false` installs only the binary, where setuptools would put it, for code that loads "
            "it by its path. Nothing then checks at import that the binary is compatible."
        ),
    )
    replaces_load: bool = field(
        default=False,
        metadata=_doc(
            "`true` makes `torch.utils.cpp_extension.load` return this module when it is given "
            "the same name, sources and flags. This adds a `.pth` file to the wheel."
        ),
    )
    ops: dict[str, Operator] = field(
        default_factory=dict,
        metadata=_doc(
            "The declared operators, by name. Without any, the sources need handwritten bindings."
        ),
    )
    stable_abi: str | None = field(
        default=None,
        metadata=_doc(
            "For handwritten bindings that use only torch's stable ABI and Python's limited API: "
            'the oldest torch to run on, from `"2.10"`. One binary then fits every later torch '
            "and Python."
        ),
    )
    groups: dict[str, Group] = field(
        default_factory=dict,
        metadata=_doc("Sources with their own architectures and flags, by the group's name."),
    )
    generate: Generate | None = field(
        default=None, metadata=_doc("A script that writes more sources and headers.")
    )

    def for_group(self, name: str) -> "Module":
        """Return the settings with which a group's sources are compiled."""
        group = self.groups[name]
        minimums = [minimum for minimum in (self.min_arch, group.min_arch) if minimum]
        return replace(
            self,
            sources=group.sources,
            archs=group.archs or self.archs,
            min_arch=max(minimums, default=None),
            include_dirs=(*group.include_dirs, *self.include_dirs),
            defines=(*self.defines, *group.defines),
            cxx_flags=(*self.cxx_flags, *group.cxx_flags),
            nvcc_flags=(*self.nvcc_flags, *group.nvcc_flags),
            groups={},
        )

    @property
    def is_stable(self) -> bool:
        """Whether its binary fits every later torch and Python."""
        return self.is_declared or bool(self.stable_abi)

    @property
    def kind(self) -> ModuleKind:
        return ModuleKind.DECLARED if self.ops else ModuleKind.EXTENSION

    @property
    def is_declared(self) -> bool:
        return self.kind is ModuleKind.DECLARED

    @property
    def schemas(self) -> dict[str, Schema]:
        return {name: operator.schema for name, operator in self.ops.items()}

    @property
    def devices(self) -> dict[str, tuple[str, ...]]:
        return {name: operator.devices for name, operator in self.ops.items()}

    @property
    def from_call(self) -> bool:
        """True for a `CalledModule`, and False for a module with a table in pyproject.toml."""
        return False

    @property
    def has_reference(self) -> bool:
        return self.is_declared or bool(self.reference)


@dataclass(frozen=True)
class CalledModule(Module):
    """A module that a program requests from `torch.utils.cpp_extension` under `hatch-cuda run`."""

    real_paths: bool = True
    asked_kind: ModuleKind = ModuleKind.EXTENSION

    @property
    def kind(self) -> ModuleKind:
        return self.asked_kind

    @property
    def from_call(self) -> bool:
        return True


@dataclass(frozen=True)
class Config:
    """`[tool.cuda-kernels]`"""

    modules: dict[str, Module] = field(metadata=_doc("The modules to build, by import name."))
    archs: ArchList | None = field(
        default=None,
        metadata=_doc(
            'The GPU architectures to build for, such as `["8.0", "9.0+PTX"]`, or `"native"` for '
            "this machine's GPUs. The default is the target torch's list from 7.0 up, with PTX "
            "for the newest. `TORCH_CUDA_ARCH_LIST`, and in an editable install the GPUs present, "
            "override this key, but a suffix such as the `a` of `9.0a` is kept."
        ),
    )
    torch: SpecifierSet | None = field(
        default=None,
        metadata=_doc("The torch versions that the sources support, such as `>=2.4`."),
    )
    lock: str | None = field(
        default=None,
        metadata=_doc(
            "The path of a conda-lock file that must be used. By default, `conda-lock.yml` is used "
            "if it pins an nvcc that is compatible with the target torch."
        ),
    )

    @property
    def parts(self) -> dict[str, Module]:
        """Return every module, and each group as a module of its own, named by `part_name`."""
        parts = dict(self.modules)
        for name, module in self.modules.items():
            parts |= {part_name(name, group): module.for_group(group) for group in module.groups}
        return parts


@dataclass(frozen=True)
class Project:
    """A project's configuration, and the directory that its paths are relative to."""

    name: str
    root: Path
    config: Config

    @property
    def from_call(self) -> bool:
        return any(module.from_call for module in self.config.modules.values())


def part_name(module: str, group: str) -> str:
    return f"{module}:{group}"


def table_name(part: str, operator: str | None = None) -> str:
    """Return a module's, a group's or an operator's table as it is written in pyproject.toml."""
    module, _, group = part.partition(":")
    quoted = f'"{module}"' if "." in module else module
    if group:
        return f"tool.cuda-kernels.modules.{quoted}.groups.{group}"
    return f"tool.cuda-kernels.modules.{quoted}" + (f".ops.{operator}" if operator else "")
