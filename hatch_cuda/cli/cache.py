"""`hatch-cuda cache`"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from hatch_cuda import cache
from hatch_cuda.errors import Error, suggest
from hatch_cuda.settings import read_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=("show", "clean"),
        default="show",
        help="list the sizes (the default), or remove what builds can make again",
    )
    parser.add_argument(
        "kinds", metavar="KIND", nargs="*", help=f"only these: {', '.join(cache.KINDS)}"
    )
    parser.add_argument(
        "--all", action="store_true", help="clean toolchains and other downloads too"
    )
    parser.add_argument(
        "--force", action="store_true", help="clean even on a file system without locks"
    )


def main(options: argparse.Namespace) -> int:
    folder = read_settings().cache
    for kind in options.kinds:
        if kind not in cache.KINDS:
            cause = "the cache holds no such kind."
            raise Error(f"cannot {options.action} `{kind}`", cause, suggest(kind, cache.KINDS))
    every = options.all or options.action == "show"
    kinds = [
        name
        for name, kind in cache.KINDS.items()
        if (name in options.kinds if options.kinds else every or not kind.downloaded)
    ]
    if options.action == "show":
        _show(folder, kinds)
    else:
        _clean(folder, kinds, options.force)
    return 0


def _show(folder: Path, kinds: Sequence[str]) -> None:
    print(folder)
    counted: set[int] = set()
    total = 0
    for kind in kinds:
        if (folder / kind).is_symlink():
            print(f"  {kind:<10} {'':>9}  a link to {(folder / kind).readlink()}")
        elif entries := cache.entries(folder, kind):
            total += (size := cache.size(entries, counted))
            print(f"  {kind:<10} {_amount(size):>9}  {cache.KINDS[kind].holds}")
    print(f"  {'total':<10} {_amount(total):>9}")


def _clean(folder: Path, kinds: Sequence[str], force: bool) -> None:
    if not any(cache.entries(folder, kind) for kind in kinds):
        print(f"nothing to remove from {folder}")
        return
    with cache.unused(folder, force):
        entries = [entry for kind in kinds for entry in cache.entries(folder, kind)]
        size = cache.size(entries, set())
        for entry in entries:
            cache.remove(entry)
    print(f"removed {_amount(size)} from {folder}")


def _amount(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
