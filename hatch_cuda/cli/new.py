"""`hatch-cuda new`: write a working project."""

import argparse
import shlex
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.cli._options import add_hook_source
from hatch_cuda.commands.init.hook_source import NAME, NOT_ON_PYPI, hook_requirement
from hatch_cuda.commands.new import write_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", type=Path, help="the project's new directory")
    add_hook_source(parser)


def main(options: argparse.Namespace) -> int:
    hook = hook_requirement(options.hook_from)
    write_project(options.name.resolve(), hook)
    console.say(f"wrote {options.name}, with the operator softcap")
    if hook == NAME:
        console.warn(NOT_ON_PYPI)
    folder = options.name if options.name.is_absolute() else f"./{options.name}"
    console.say(f"next: pip install -e {shlex.quote(f'{folder}[test]')}")
    console.say(f"then: pytest {shlex.quote(str(folder))}")
    return 0
