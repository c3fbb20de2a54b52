"""`hatch-cuda init`: write a project's pyproject.toml, and show what changed."""

import argparse
import difflib
import shlex
import sys
from pathlib import Path

from hatch_cuda import console
from hatch_cuda.cli._options import add_folder, add_hook_source
from hatch_cuda.commands.init.convert import convert
from hatch_cuda.commands.init.hook_source import NAME, NOT_ON_PYPI, hook_requirement
from hatch_cuda.config.load import check_is_folder
from hatch_cuda.files import rewrite
from hatch_cuda.settings import read_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder(parser)
    parser.add_argument("--dry-run", action="store_true", help="show the change, and write nothing")
    add_hook_source(parser)
    parser.add_argument(
        "--unconfined",
        action="store_true",
        help="let the project's code use the network and change files outside its copy",
    )
    parser.usage = "%(prog)s [-h] [--dry-run] [--hook-from SOURCE] [--unconfined] [DIR] [-- ARGS]"
    parser.epilog = (
        "This runs the project's setup.py, and the code that leads to its load calls, "
        "in a copy of the project. The ARGS after `--` go to setup.py."
    )


def parse_arguments(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    add_arguments(parser)
    end = words.index("--") if "--" in words else len(words)
    options, rest = parser.parse_args(words[:end]), words[end + 1 :]
    # As for any command, `init -- DIR` names a directory.
    if len(rest) == 1 and options.folder == Path() and Path(rest[0]).exists():
        options.folder = Path(rest.pop())
    options.setup_arguments = rest
    return options


def main(options: argparse.Namespace) -> int:
    root: Path = options.folder.resolve()
    if root.name == "setup.py" and root.is_file():
        root = root.parent
    check_is_folder(root)
    hook = hook_requirement(options.hook_from)
    conversion = convert(
        root, hook, read_settings(), not options.unconfined, options.setup_arguments
    )
    document, path = conversion.document, conversion.document.path
    if document.text == document.before:
        console.say(f"{path} is up to date")
    else:
        if not options.dry_run:
            rewrite(path, document.text)
        _show(document.before, document.text)
        verb = "would write" if options.dry_run else "wrote"
        console.say(f"{verb} {path}, which builds {', '.join(conversion.modules)}")
    for note in conversion.notes:
        console.say(f"note: {note}")
    if NAME in document.get("build-system", "requires"):
        console.warn(NOT_ON_PYPI)
    if not options.dry_run:
        folder = "." if root == Path.cwd() else shlex.quote(str(root))
        console.say(f"next: {conversion.installer} {folder}")
    if conversion.loads:
        console.say("then these calls of `load` get installed modules, which can be imported too:")
        for place, names in conversion.loads.items():
            console.say(f"  {place}: {', '.join(names)}")
    return 0


def _show(before: str, after: str) -> None:
    """Print the change as a diff, or the whole text of a new file."""
    lines = after.splitlines()
    if before:
        names = "pyproject.toml (before)", "pyproject.toml"
        lines = list(difflib.unified_diff(before.splitlines(), lines, *names, lineterm=""))
    # The terminal's encoding may lack some characters, such as those in an author's name.
    encoding = sys.stdout.encoding
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding), flush=True)
