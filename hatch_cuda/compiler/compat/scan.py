"""What a module's sources mention, read without a compiler and whichever way their `#if`s go."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hatch_cuda.compiler.lean.text import blank, includes
from hatch_cuda.config.includes import Includes

_DECLARER = re.compile(r"\b(?:define|struct|class|using)\s+\Z")
_RETURN_TYPE = re.compile(r"\b(?!return\b|else\b)\w+[ \t&*]+\Z")
_BODY = re.compile(r"\s*\([^;{}()]*\)[\s\w]*\{")


@dataclass(frozen=True)
class Code:
    """One source together with the project's headers that it reaches, comments left out."""

    cuda: bool
    text: str
    words: frozenset[str]
    outside: frozenset[str]
    """The headers that it includes and the project does not hold."""

    def has(self, pattern: str) -> bool:
        return re.search(pattern, self.text) is not None

    def defines(self, word: str) -> bool:
        """Tell whether it has a macro, function or class of its own by this name."""
        for use in self._uses(word) if word in self.words else ():
            before = self.text[max(0, use.start() - 80) : use.start()]
            if _DECLARER.search(before):
                return True
            if _BODY.match(self.text, use.end()) and _RETURN_TYPE.search(before):
                return True
        return False

    def lacks(self, name: str) -> bool:
        """Tell whether it uses a name, which may have a namespace, and does not define it."""
        word = name.rpartition("::")[2]
        if word not in self.words:
            return False
        return any(self._uses(name)) if "::" in name else not self.defines(word)

    def _uses(self, name: str) -> Iterator[re.Match[str]]:
        # A pattern that starts with plain text is found many times faster than one with `\b`.
        return re.finditer(rf"{name}(?<!\w{name})\b", self.text)


def read_code(files: Sequence[Path], include_dirs: Sequence[Path]) -> list[Code]:
    @functools.cache
    def read(file: Path) -> tuple[str, set[str]]:
        text = blank(file.read_text(encoding="latin-1"), literals=False)
        return text, set(re.findall(r"\w+", text))

    units, headers = [], Includes(include_dirs)
    for source in files:
        reached = sorted(headers.search([source]).files)
        text = "\n".join(read(file)[0] for file in reached)
        paths = tuple(file.as_posix() for file in reached)
        outside = {
            name
            for _, name in set(includes(text))
            if name and not any(path.endswith(f"/{name}") for path in paths)
        }
        words = frozenset().union(*(read(file)[1] for file in reached))
        units.append(Code(source.suffix == ".cu", text, words, frozenset(outside)))
    return units
