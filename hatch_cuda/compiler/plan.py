"""Decide every command of a build. Nothing here writes a file or starts a process."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from hatch_cuda.bindings import cxx
from hatch_cuda.compiler import torch_flags
from hatch_cuda.compiler.flags import CompileFlags, Flags
from hatch_cuda.compiler.links import Links, has_plain_name
from hatch_cuda.compiler.model import Library, Plan, Unit
from hatch_cuda.config.includes import Includes
from hatch_cuda.config.model import Project
from hatch_cuda.config.sources import LANGUAGES, Sources
from hatch_cuda.files import digest
from hatch_cuda.settings import Settings
from hatch_cuda.target.archs import Arch, ArchList, ArchRequest, Capability, choose_archs
from hatch_cuda.target.discover import Target
from hatch_cuda.toolchain.model import Toolchain


@dataclass(frozen=True)
class Request:
    """All that a plan is made from."""

    project: Project
    sources: Mapping[str, Sources]
    flags: Mapping[str, Flags]
    archs: Mapping[str, ArchRequest]
    gpus: Collection[Capability]
    target: Target
    toolchain: Toolchain
    settings: Settings


def request_archs(
    project: Project, name: str, flags: Flags, override: ArchList | None, native: bool
) -> ArchRequest:
    """Say which architectures a module asks for. `native` replaces the default of all."""
    module = project.config.modules[name]
    options = (
        (override, "TORCH_CUDA_ARCH_LIST"),
        (module.archs, f"`archs` of {name}"),
        (project.config.archs, "`archs` in pyproject.toml"),
        (flags.archs, f"the nvcc flags of {name}"),
        (ArchList(native=True) if native else None, "this machine"),
    )
    wanted, origin = next((option for option in options if option[0]), (None, "the default list"))
    return ArchRequest(wanted, origin, module.min_arch)


def make_plan(request: Request) -> Plan:
    links = Links(request.project.root)
    files = dict(request.toolchain.files)
    notes: list[str] = []
    libraries = tuple(
        _ModulePlanner(request, name, links, files, notes).library()
        for name in request.project.config.modules
    )
    return Plan(
        toolchain=request.toolchain,
        libraries=libraries,
        links={**request.toolchain.links, **torch_flags.torch_links(request.target)}
        | links.targets,
        files=files,
        notes=tuple(dict.fromkeys(notes)),
    )


class _ModulePlanner:
    def __init__(
        self, request: Request, name: str, links: Links, files: dict[str, str], notes: list[str]
    ) -> None:
        self.request, self.name = request, name
        self.links, self.files, self.notes = links, files, notes
        self.toolchain = request.toolchain
        self.flags = request.flags[name]
        self.sources = request.sources[name]
        self.operators = request.project.config.modules[name].ops
        self.folder = f"modules/{name}"
        flag_dirs = self.flags.include_folders()
        self.includes = Includes([*self.sources.include_dirs, *flag_dirs])
        self.torch = (
            torch_flags.declared_operators(request.target)
            if self.operators
            else torch_flags.own_bindings(name, request.target, self.sources, flag_dirs)
        )
        self.notes += (*self.flags.notes, *self.torch.notes)
        self.files |= self.torch.files
        self.archs = self.choose_archs()

    def choose_archs(self) -> tuple[Arch, ...]:
        if not any(path.suffix == ".cu" for path in self.sources.files):
            return ()
        archs, warnings = choose_archs(
            self.request.archs[self.name],
            self.request.target.torch.archs,
            self.request.gpus,
            self.toolchain.cuda,
            self.toolchain.capabilities,
        )
        self.notes += warnings
        return archs

    def library(self) -> Library:
        languages = set(map(self.language, self.sources.files))
        languages |= {"c++"} if self.operators else set()
        shared = {language: self.compile_flags(language) for language in sorted(languages)}
        units, forced = [], self.flags.forced_files()
        for path in self.sources.files:
            language = self.language(path)
            beside = () if has_plain_name(path) else (f"-I{self.links.folder(path.parent)}",)
            # ninja and ccache watch only the files that were read, not a new one that hides them.
            found = digest(self.includes.search([*forced, path]).found)
            flags = (*beside, *shared[language], f"-DHATCH_CUDA_FOUND_{found}")
            units.append(self.unit(self.links.file(path), language, flags))
        if self.operators:
            generated = cxx.generate(self.name, self.operators)
            self.files |= {f"{self.folder}/{name}": text for name, text in generated.items()}
            units.append(self.unit(f"{self.folder}/{cxx.REGISTRATION}", "c++", shared["c++"]))
        relocatable = self.flags.relocatable and "cuda" in languages
        return Library(
            module=self.name,
            output=f"{self.folder}/{self.name.rpartition('.')[2]}{self.torch.suffix}",
            units=tuple(units),
            archs=self.archs,
            link_flags=self.link_flags(relocatable),
            absent=tuple(sorted(self.includes.search([*forced, *self.sources.files]).absent)),
            link_inputs=tuple(map(self.links.file, self.flags.link_files())),
            device_link_flags=(*self.gencode(), *self.host(("-fPIC",))) if relocatable else None,
        )

    def language(self, source: Path) -> str:
        language = LANGUAGES[source.suffix]
        return "c++" if language == "c" and "-xc++" in self.flags.cxx.other else language

    def unit(self, source: str, language: str, flags: tuple[str, ...]) -> Unit:
        output = f"{self.folder}/objects/{source.removeprefix(self.folder + '/')}.o"
        if language == "cuda":
            # nvcc names a file's private symbols after its first external definition, and at
            # random if there is none.
            anchor = f"hatch_cuda_{digest(self.name, source)}"
            self.files[f"{output}.h"] = (
                f'extern "C" __attribute__((visibility("hidden"))) void {anchor}() {{}}\n'
            )
            flags = (*flags, "-include", f"{output}.h")
        return Unit(source, output, language, flags)

    def compile_flags(self, language: str) -> tuple[str, ...]:
        cuda = language == "cuda"
        user = self.flags.nvcc if cuda else self.flags.cxx
        macros = self.torch.macros | (self.torch.cuda_macros if cuda else {})
        header = f"{self.folder}/{'nvcc' if cuda else 'cxx'}-defines.h"
        lines = [*(f"#define {name} {value}" for name, value in macros.items()), *user.macros]
        self.files[header] = "".join(f"{line}\n" for line in lines)
        host = ("-fPIC", *self.torch.host_flags, *self.toolchain.host_flags)
        debug = self.request.settings.debug
        if cuda:
            flags = [
                *self.gencode(),
                # nvcc's own -include would come after cuda_runtime.h.
                *self.host((*host, "-include", header)),
                "--expt-relaxed-constexpr",
                # Otherwise a temporary file's name, with a process id, gets into the object.
                "--objdir-as-tempdir",
                *self.linkage(),
                *(["-g", "-lineinfo"] if debug else []),
            ]
        else:
            flags = ["-O2", *host, *self.toolchain.cxx_flags, "-include", header]
            flags += ["-g"] if debug else []
        if language != "c":
            flags.append(self.standard(user, cuda))
            flags += (word for name in self.torch.preludes for word in ("-include", name))
        flags += self.include_flags(user)
        other = _last_level(user.other) if cuda else user.other
        return (*flags, *other)

    def linkage(self) -> list[str]:
        if self.flags.relocatable:
            return ["-rdc=true"]
        # From CUDA 13, one file could not launch a kernel template that another instantiates.
        older_sources = not self.operators and int(self.toolchain.cuda.partition(".")[0]) >= 13
        return ["-static-global-template-stub=false"] if older_sources else []

    def standard(self, user: CompileFlags, cuda: bool) -> str:
        needed = self.torch.standard
        if 0 < user.standard < needed:
            self.notes.append(f"raised C++{user.standard:02} to C++{needed}, which torch needs")
        return f"-std={'gnu' if user.gnu and not cuda else 'c'}++{max(needed, user.standard)}"

    def include_flags(self, user: CompileFlags) -> list[str]:
        flags = [f"-I{self.folder}/include"] if self.operators else []
        own = [*(("-I", folder) for folder in self.sources.include_dirs), *user.include_dirs]
        for option, folder in own:
            name = self.links.folder(folder)
            flags += [f"-I{name}"] if option == "-I" else [option, name]
        for name in (*self.torch.include_dirs, *self.toolchain.include_dirs):
            flags += ["-isystem", name]
        for file in user.forced_includes:
            flags += ["-include", self.links.file(file) if isinstance(file, Path) else file]
        return flags

    def gencode(self) -> list[str]:
        return [f"-gencode=arch=compute_{arch.number},code={arch}" for arch in self.archs]

    @staticmethod
    def host(flags: tuple[str, ...]) -> list[str]:
        return [f"-Xcompiler={','.join(flags)}"]

    def link_flags(self, relocatable: bool) -> tuple[str, ...]:
        user = [
            flag
            if path is None
            else flag + (self.links.folder(path) if flag == "-L" else self.links.file(path))
            for flag, path in self.flags.link
        ]
        # OpenMP is asked for when compiling; torch's own runtime serves it.
        openmp = any("-fopenmp" in flag for flag in self.flags.cxx.other + self.flags.nvcc.other)
        return (
            "-shared",
            *self.toolchain.host_flags,
            *self.toolchain.link_flags,
            "-Wl,--as-needed",
            *([] if self.request.settings.debug else ["-Wl,--strip-debug"]),
            *user,
            *(f"-L{folder}" for folder in ("torch/lib", *self.toolchain.library_dirs)),
            *(["-lcudadevrt"] if relocatable else []),
            *(["-fopenmp"] if openmp else []),
            *self.torch.link_flags,
        )


def _last_level(flags: list[str]) -> list[str]:
    """Keep only the last of nvcc's own -O flags: unlike g++, it objects to a second one."""
    levels = [
        n
        for n, flag in enumerate(flags)
        if re.fullmatch(r"-O\d", flag) and not (n and flags[n - 1].startswith("-X"))
    ]
    return [flag for n, flag in enumerate(flags) if n not in levels[:-1]]
