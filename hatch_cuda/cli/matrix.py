"""`hatch-cuda matrix`: build wheels for several versions of torch, CUDA and Python."""

import argparse
import re
from pathlib import Path
from typing import Any

from hatch_cuda.cli._options import add_folder, cuda_version
from hatch_cuda.commands.matrix.build import MatrixRequest, build_matrix
from hatch_cuda.commands.matrix.torches import TorchRequest
from hatch_cuda.platforms.model import PINNED
from hatch_cuda.settings import read_settings

_TORCH_VERSION = re.compile(
    r"""
    (?P<version>
        \d+\.\d+                             # 2.8
        (?:\.\d+ (?:(?:a|b|rc|\.dev)\d+)?)?  # or 2.8.0, 2.8.0rc1, 2.8.0.dev20250601
    )
    (?:\+(?P<variant>cu\d+))?                # +cu126
    """,
    re.VERBOSE,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def versions(option: str, **details: Any) -> None:
        parser.add_argument(option, metavar="VERSION", nargs="+", action="extend", **details)

    add_folder(parser)
    versions(
        "--torch",
        type=_torch_version,
        required=True,
        help="such as 2.8 (its newest release), 2.8.0 or 2.8.0+cu126",
    )
    versions(
        "--cuda",
        type=cuda_version,
        default=[],
        help="build for each of these variants of each torch that has no +cu part "
        "(default: the variant on PyPI)",
    )
    versions(
        "--python",
        type=_python_version,
        help="such as 3.12 or 3.14t; each gets a wheel (default: this Python's version)",
    )
    parser.add_argument(
        "--platform",
        metavar="PLATFORM",
        nargs="+",
        action="extend",
        choices=list(PINNED),
        help=f"any of {', '.join(PINNED)}; each gets its own wheels (default: this machine's)",
    )
    parser.add_argument(
        "--index",
        metavar="URL",
        help="the index of the CUDA variants that PyPI lacks, in which {cuda} stands for a name "
        "such as cu126 (default: PyTorch's own)",
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="where the wheels go (default: the project's dist)"
    )


def _torch_version(text: str) -> TorchRequest:
    match = _TORCH_VERSION.fullmatch(text)
    if not match:
        raise argparse.ArgumentTypeError(f"`{text}` is not a version like 2.8 or 2.8.0+cu126")
    cuda = cuda_version(match["variant"]) if match["variant"] else None
    return TorchRequest(match["version"], cuda)


def _python_version(text: str) -> str:
    # 3.10 or newer. A final `t` means the free-threaded build.
    if not re.fullmatch(r"3\.[1-9]\dt?", text):
        raise argparse.ArgumentTypeError(f"`{text}` is not a Python from 3.10, like 3.12 or 3.14t")
    return text


def main(options: argparse.Namespace) -> int:
    request = MatrixRequest(
        options.torch, options.cuda, options.python, options.platform, options.index, options.out
    )
    for wheel in build_matrix(options.folder, request, read_settings()):
        print(wheel, flush=True)
    return 0
