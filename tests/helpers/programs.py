"""Programs that build extensions with torch.utils.cpp_extension, run under `hatch-cuda run`."""

import importlib.util
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from support import PROJECTS, failure_message, run

from hatch_cuda.settings import read_settings

RUN = (sys.executable, "-m", "hatch_cuda", "run")
TORCH = Path(importlib.util.find_spec("torch").origin).parent

# `answer()` builds the sources of the project `plain`; `host()` is quicker, with no nvcc.
HELPERS = """
from torch.utils import cpp_extension
from torch.utils.cpp_extension import load

def answer(folder="csrc", **options):
    return load("sample", [f"{folder}/answer.cpp", f"{folder}/answer.cu"], **options).answer()

def host(folder="csrc", **options):
    return load("sample", [f"{folder}/answer.cpp", f"{folder}/host.cpp"], **options).answer()
"""

_LIGHT_TORCH = """
import ctypes, types
from . import autograd, cuda, version
from .version import __version__
ctypes.CDLL({cudart!r})
compiled_with_cxx11_abi = lambda: True
ops = types.SimpleNamespace(load_library=ctypes.CDLL)
xpu = types.SimpleNamespace(_is_compiled=bool)
backends = types.SimpleNamespace(mps=types.SimpleNamespace(is_built=bool))
"""
_NO_GPU = """
_is_compiled, is_available, device_count = lambda: True, bool, int
def get_device_name(device=None):
    raise RuntimeError("Found no NVIDIA driver on your system")
get_device_capability = get_device_properties = current_device = get_device_name
"""


def light_torch(site):
    """Write a torch that imports at once, around the real cpp_extension, headers and libraries."""
    torch = site / "torch"
    (torch / "utils").mkdir(parents=True)
    borrowed = ("include", "lib", "version.py", "torch_version.py", "_appdirs.py", "_vendor")
    builder = ("cpp_extension.py", "file_baton.py", "_cpp_extension_versioner.py", "hipify")
    for name in (*borrowed, *(f"utils/{name}" for name in builder)):
        (torch / name).symlink_to(TORCH / name)
    (site / "nvidia").symlink_to(TORCH.parent / "nvidia")
    (cudart,) = TORCH.parent.glob("nvidia/*/lib/libcudart.so.*")
    (torch / "__init__.py").write_text(_LIGHT_TORCH.format(cudart=str(cudart)))
    (torch / "cuda.py").write_text(_NO_GPU)
    (torch / "autograd.py").touch()
    (torch / "optim").mkdir()
    (torch / "optim/optimizer.py").write_text("register_optimizer_step_pre_hook = id\n")
    return site


class Clone:
    """A directory with sources, and a cache of its own that shares only toolchains and objects."""

    def __init__(self, folder, site):
        self.folder, self.cache = folder / "clone", folder / "cache"
        self.csrc = Path(shutil.copytree(PROJECTS / "plain/csrc", self.folder / "csrc"))
        self.write("csrc/host.cpp", '#include "answer.h"\nint answer() { return kAnswer; }\n')
        self.write("helpers.py", HELPERS)
        self.cache.mkdir()
        for name in "toolchains", "packages", "objects":
            (shared := read_settings().cache / name).mkdir(parents=True, exist_ok=True)
            (self.cache / name).symlink_to(shared)
        self.env = {
            "HATCH_CUDA_CACHE": self.cache,
            "PYTHONPATH": site,
            "TORCH_EXTENSIONS_DIR": folder / "extensions",
            "CUDA_VISIBLE_DEVICES": "",
        }

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"))
        return self.folder / name

    def script(self, code):
        return self.write("main.py", f"from helpers import *\n{textwrap.dedent(code)}").name

    def command(self, *words, env=None, check=True):
        return run(*RUN, *words, cwd=self.folder, env=self.env | (env or {}), check=check)

    def run(self, code, env=None):
        """Return all that a program prints."""
        return self.command(self.script(code), env=env).stdout

    def error(self, program, code, env=None):
        """Return the message of a program whose build must fail with this error code."""
        return failure_message(self.command(self.script(program), env=env, check=False), code)

    def start(self, *words):
        return subprocess.Popen(
            [*RUN, *words],
            cwd=self.folder,
            env={**os.environ, **{name: str(value) for name, value in self.env.items()}},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def binaries(self):
        return sorted(self.cache.glob("modules/*/*/*.so"))


def last_line(output):
    return output.splitlines()[-1]


def builds(output):
    return output.count("hatch-cuda: built in")


def compilers(clone):
    """Return the processes that work in the clone's cache."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link.parent] if link.readlink().is_relative_to(clone.cache) else []
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def with_gpu(major, minor):
    """Return code that makes a program, though not its builder, see this GPU."""
    return (
        "from _hatch_cuda_guest.runtime import _gpus\n"
        f"_gpus.find_gpus = lambda: _gpus.Gpus((({major}, {minor}),), (13, 0))\n"
    )
