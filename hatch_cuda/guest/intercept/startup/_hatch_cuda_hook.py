"""Wait, at no cost, until the program imports the parts of torch that we intercept."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

_GUEST = "_hatch_cuda_guest"
SWAPS = "hatch_cuda_swaps"
# The floors of target/support.py. Below them, torch builds the extensions itself.
OLDEST_PYTHON, OLDEST_TORCH, OLDEST_CUDA = (3, 7), (1, 7), (10, 2)


def install() -> None:
    # `run` sets this variable and PYTHONPATH. A program may start a child with only the second.
    if "_HATCH_CUDA_SESSION" not in os.environ:
        return
    if _GUEST in sys.modules:
        return
    # Make guest/ importable. `type(sys)` is types.ModuleType, without the import.
    package = sys.modules[_GUEST] = type(sys)(_GUEST)
    package.__path__ = [os.path.dirname(os.path.dirname(os.path.dirname(__file__)))]
    words = _import("runtime._command_line").command_line()
    archs = os.environ.get("TORCH_CUDA_ARCH_LIST", "").strip()
    # A multiprocessing worker inherits the list that the program has hard-coded, not the user's.
    if archs and not any("from multiprocessing." in word for word in words):
        os.environ["_HATCH_CUDA_ARCHS"] = archs
    callbacks = {"torch.cuda": _patch_cuda, "torch.utils.cpp_extension": _patch_cpp_extension}
    _import("runtime._after_import").after_import(callbacks)
    sys.meta_path.append(_RemovedModules())
    if os.environ.get("_HATCH_CUDA_KERNELS"):
        _install_swaps()
    if is_build_backend(words) and sys.version_info >= OLDEST_PYTHON:
        _import("intercept.backend").prepare()


def _install_swaps() -> None:
    """Let the operator library swap itself in. It has the table of what it can replace."""
    try:
        swaps = __import__(SWAPS)
    except ModuleNotFoundError as error:
        # `run` has checked the user's Python. This is another one, which the program has started.
        if error.name != SWAPS:
            raise
    else:
        swaps.install()


class _RemovedModules:
    """The last finder. It explains why torch has no `torch.utils.ffi`."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> None:
        # `importlib.util.find_spec` only asks whether there is such a module.
        if name == "torch.utils.ffi" and sys._getframe(2).f_code.co_name != "find_spec":
            error = _import("shared.setup_script").ffi_is_gone()
            raise ModuleNotFoundError("hatch-cuda: " + str(error), name=name)


def is_build_backend(words: "Sequence[str]") -> bool:
    """Tell whether pip (by a script) or uv (by `-c`) has started a Python for a build."""
    return any(word.endswith("_in_process.py") or " as backend\n" in word for word in words[:3])


def _import(name: str) -> "Any":
    return __import__(_GUEST + "." + name, fromlist=["*"])


def _is_supported() -> bool:
    version = __import__("torch.version", fromlist=["*"])

    def release(text: str) -> "tuple[int, ...]":
        return tuple(int(part) for part in text.split(".")[:2])

    if sys.version_info < OLDEST_PYTHON or release(version.__version__) < OLDEST_TORCH:
        return False
    return not version.cuda or release(version.cuda) >= OLDEST_CUDA


def _patch_cuda(cuda: "Any") -> None:
    if not _is_supported():
        return
    absent_gpu = _import("intercept.absent_gpu")
    script = absent_gpu.running_setup_script()
    if script:
        absent_gpu.answer_setup_script(cuda)
        _import("intercept.toolkit").install_for(script)


def _patch_cpp_extension(cpp_extension: "Any") -> None:
    if _is_supported():
        _import("intercept.msvc" if os.name == "nt" else "intercept.patch").intercept(cpp_extension)
        return
    import subprocess

    # The rest of the guest may not run here, so the tool says what is too old.
    tool = [os.environ["_HATCH_CUDA_OWN_PYTHON"], "-m", "hatch_cuda.commands.run.too_old"]
    environ = dict(os.environ, PYTHONPATH="")
    subprocess.call([*tool, sys.executable], cwd=os.path.dirname(__file__), env=environ)
