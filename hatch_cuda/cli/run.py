"""`hatch-cuda run COMMAND ARGS`: start a command whose extension builds hatch-cuda intercepts.

Each import here delays the user's program, so keep them few.
"""

import argparse
import importlib.util
import os
import shutil
import sys
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.commands.run.launch import environment
from hatch_cuda.errors import Error
from hatch_cuda.platforms import processes
from hatch_cuda.platforms.model import host_platform
from hatch_cuda.settings import Settings, python_named, read_settings
from hatch_cuda.target.active import old_active_python

# The exit statuses that a shell gives for a command that it cannot start.
_NOT_FOUND, _NOT_EXECUTABLE = 127, 126
_KERNELS = "--kernels"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Every load, load_inline and BuildExtension in the command and its child processes is "
        "built with the pinned toolchain and cached. Without a GPU, name the one to build for "
        "in TORCH_CUDA_ARCH_LIST. On Windows this is experimental: torch builds them, with the "
        "Visual Studio and nvcc that hatch-cuda chooses."
    )
    parser.add_argument(
        _KERNELS,
        action="store_true",
        help="swap the operator library into code that it recognises, which then compiles nothing",
    )
    parser.add_argument(
        "command",
        metavar="COMMAND",
        help="a Python script, `-m MODULE`, `-c CODE`, or any program, such as torchrun or bash",
    )
    parser.add_argument("args", metavar="ARGS", nargs="*", help="passed on unchanged")


def parse_arguments(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Return the command and the option. Without a command, or for --help, print and exit."""
    kernels = words[:1] == [_KERNELS]
    words = words[1:] if kernels else words
    command = words[1:] if words[:1] == ["--"] else words
    if not command or words[0] in ("-h", "--help"):
        add_arguments(parser)
        parser.parse_args(words[:1])
    return argparse.Namespace(command=command, kernels=kernels)


def main(options: argparse.Namespace) -> int:
    """Replace this process with the command, so that signals and the exit status are its own."""
    command: list[str] = options.command
    settings = read_settings()
    if not host_platform().can_build:
        from hatch_cuda.target.discover import check_platform  # slow to import

        check_platform(settings)
    python = _find_python(settings)
    is_windows = host_platform().is_windows
    if is_windows and Path(command[0]).stem == "python":  # the compilers are chosen beforehand
        python = shutil.which(command[0]) or python
    environ = {**os.environ, **environment(python, settings)}
    if options.kernels:
        from hatch_cuda.commands.run.kernels import swap_variables  # slow to import

        # A command that names its Python decides where the library must be.
        is_python = Path(command[0]).name.startswith("python")
        environ |= swap_variables((is_python and shutil.which(command[0])) or python)
    # Windows would search this process's PATH, after the directory of its Python, for an .exe only.
    if is_windows and not command[0].endswith(".py"):
        command = [shutil.which(command[0], path=environ["PATH"]) or command[0], *command[1:]]
    command = _full_command(command, python)
    console.debug(f"starting {command[0]}; the Python for scripts is {python}")
    try:
        processes.replace_process(command, environ)
    except OSError as error:
        console.say(f"error: {_cannot_run(command[0], error)}")
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE


def _full_command(command: list[str], python: str) -> list[str]:
    """Put Python before a script or an option such as `-m`, or find a program beside Python."""
    program, *arguments = command
    if program.startswith("-") or (program.endswith(".py") and Path(program).is_file()):
        return [python, *command]
    if shutil.which(program):
        return command
    # The programs of an environment that is not activated, such as torchrun, are not on PATH.
    beside_python = shutil.which(program, path=Path(python).parent)
    return [beside_python or program, *arguments]


def _find_python(settings: Settings) -> str:
    """Return the interpreter for scripts.

    hatch-cuda's own interpreter has no torch if hatch-cuda was installed with pipx or `uv tool`.
    """
    if settings.python:
        return str(python_named(settings.python))
    if importlib.util.find_spec("torch"):
        return str(old_active_python() or sys.executable)
    return shutil.which("python") or shutil.which("python3") or sys.executable


def _cannot_run(program: str, error: OSError) -> Error:
    what = f"cannot run {program}"
    if Path(program).is_file():
        cause = f"{error.strerror}." if "/" in program else "it is not on PATH."
        return Error(
            what,
            cause,
            f"name its interpreter, as in `hatch-cuda run bash {program}`.",
            code="cannot-start",
        )
    return Error(
        what,
        f"{error.strerror}.",
        "name a Python script, `-m MODULE`, or a program that is on PATH.",
        code="cannot-start",
    )
