"""Decide what kind of machine the project's code sees under `init`."""

from pathlib import Path
from typing import NamedTuple

from hatch_cuda import console, pipeline
from hatch_cuda.commands.run.toolkit import lay_out_toolkit
from hatch_cuda.compiler.module_archs import wanted_archs
from hatch_cuda.config.model import Config, Project
from hatch_cuda.errors import Error
from hatch_cuda.guest.runtime._gpus import Pair
from hatch_cuda.guest.shared.fake_gpu import DEFAULT_CAPABILITY
from hatch_cuda.guest.shared.setup_script import may_read_toolkit
from hatch_cuda.settings import Settings
from hatch_cuda.target.discover import Target
from hatch_cuda.target.support import CUDA_LINES


class Machine(NamedTuple):
    python: Path
    cuda: str
    capability: Pair
    toolkit: Path | None
    """The pinned CUDA toolkit, if setup.py may look into it. Otherwise an empty one will do."""


def simulated_machine(root: Path, target: Target, settings: Settings) -> Machine:
    wanted = wanted_archs(settings)
    listed = [arch.capability for arch in wanted.listed.archs] if wanted.listed else []
    major, minor = min(listed or wanted.gpus, default=DEFAULT_CAPABILITY)
    needs_toolkit = target.torch.cuda and may_read_toolkit(root / "setup.py")
    if target.torch.platform.is_windows:
        console.warn(
            "the tables get the flags that the project has for Windows, but the hook builds "
            "handwritten bindings only on Linux. Check them, or run `init` inside WSL2"
        )
        needs_toolkit = False
    toolkit = _toolkit(root, target, settings) if needs_toolkit else None
    cuda = target.torch.cuda or CUDA_LINES[-1]
    return Machine(target.python.executable, cuda, (major, minor), toolkit)


def _toolkit(root: Path, target: Target, settings: Settings) -> Path | None:
    project = Project(root.name, root, Config({}))
    try:
        toolchain = pipeline.check_and_find_toolchain(project, target, settings)
    except Error as error:
        console.warn(f"setup.py will find no files in the CUDA toolkit: {error}")
        return None
    if not toolchain.pinned:
        return toolchain.links["cuda/home"]
    return lay_out_toolkit(toolchain, target, settings)
