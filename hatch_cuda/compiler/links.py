"""Plain relative names for the user's files, by way of links in the build folder."""

import re
from pathlib import Path

_PLAIN = re.compile(r"[\w.+/-]+", re.ASCII)


class Links:
    """Hands out names, and collects the links that make them work.

    No command then holds a character that a shell would act on, and the objects are the same
    wherever the project lies.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.targets: dict[str, Path] = {"src": root}
        self._names: dict[Path, str] = {}

    def folder(self, path: Path) -> str:
        if path.is_relative_to(self.root):
            name = Path("src", path.relative_to(self.root)).as_posix()
            if _PLAIN.fullmatch(name):
                return name
        return self._link("dirs", path, "")

    def file(self, path: Path) -> str:
        if has_plain_name(path):
            return f"{self.folder(path.parent)}/{path.name}"
        return self._link("files", path, path.suffix if _PLAIN.fullmatch(path.suffix) else "")

    def _link(self, kind: str, path: Path, suffix: str) -> str:
        name = self._names.setdefault(path, f"{kind}/{len(self._names)}{suffix}")
        self.targets[name] = path
        return name


def has_plain_name(path: Path) -> bool:
    """Tell whether a file is reached in its own folder, where it finds the headers beside it."""
    return bool(_PLAIN.fullmatch(path.name))
