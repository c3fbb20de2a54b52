"""Wait, at no cost, until the program imports the parts of torch that we serve."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_SERVED = ("torch.cuda", "torch.utils.cpp_extension")


def install() -> None:
    if any(type(finder).__name__ == HatchCudaFinder.__name__ for finder in sys.meta_path):
        return
    if "_HATCH_CUDA_SESSION" not in os.environ:  # a parent passed on PYTHONPATH alone
        return
    archs = os.environ.get("TORCH_CUDA_ARCH_LIST", "").strip()
    # A worker inherits the list that the program has hard-coded, which is not the user's.
    worker = any("from multiprocessing." in word for word in getattr(sys, "orig_argv", ()))
    if archs and not worker:
        os.environ["_HATCH_CUDA_ARCHS"] = archs
    sys.meta_path.insert(0, HatchCudaFinder())
    for name in _SERVED:
        if name in sys.modules:
            _serve(sys.modules[name])


class HatchCudaFinder:
    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name not in _SERVED:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                _serve_after(spec.loader)
                return spec
        return None


def _serve_after(loader: "Any") -> None:
    execute = loader.exec_module

    def exec_module(module: "ModuleType") -> None:
        execute(module)
        if module.__name__ in _SERVED:
            _serve(module)

    loader.exec_module = exec_module


def _serve(module: "ModuleType") -> None:
    if sys.version_info[:2] < (3, 10):  # noqa: UP036
        if module.__name__ == _SERVED[1]:
            message = "torch builds the extensions of {} itself: `run` needs Python 3.10 or newer"
            sys.stderr.write("hatch-cuda: warning: " + message.format(sys.executable) + "\n")
        return
    if "hatch_cuda" not in sys.modules:
        _import_package()
    if module.__name__ == "torch.cuda":
        from hatch_cuda.adopt.serve import absent_gpu

        absent_gpu.serve_setup_script(module)
    else:
        from hatch_cuda.adopt.serve import patch

        patch.serve(module)


def _import_package() -> None:
    """Import the hatch_cuda that holds this file; this Python may have none, or another."""
    import importlib.util
    from pathlib import Path

    file = Path(__file__).parents[3] / "__init__.py"
    spec = importlib.util.spec_from_file_location("hatch_cuda", file)
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
