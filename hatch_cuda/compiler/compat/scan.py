"""What a module's sources mention, read without a compiler and whichever way their `#if`s go."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hatch_cuda.config.includes import reachable

# Strings are matched so that a `//` inside one starts no comment.
_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n]+)')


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
        return word in self.words and self.has(
            rf"\b(?:define|struct|class|using)\s+{word}\b"
            rf"|\b(?!return\b|else\b)\w+[ \t&*]+{word}\s*\([^;{{}}()]*\)[\s\w]*\{{"
        )

    def lacks(self, name: str) -> bool:
        """Tell whether it uses a name, which may have a namespace, and does not define it."""
        word = name.rpartition("::")[2]
        if word not in self.words:
            return False
        return self.has(rf"\b{name}\b") if "::" in name else not self.defines(word)


def read_code(files: Sequence[Path], include_dirs: Sequence[Path]) -> list[Code]:
    @functools.cache
    def read(file: Path) -> tuple[str, set[str]]:
        text = _COMMENT.sub(lambda match: match[1] or " ", file.read_text(encoding="latin-1"))
        return text, set(re.findall(r"\w+", text))

    units = []
    for source in files:
        reached = sorted(reachable([source], include_dirs))
        text = "\n".join(read(file)[0] for file in reached)
        paths = tuple(file.as_posix() for file in reached)
        outside = {
            name
            for name in set(_INCLUDE.findall(text))
            if not any(path.endswith(f"/{name}") for path in paths)
        }
        words = frozenset().union(*(read(file)[1] for file in reached))
        units.append(Code(source.suffix == ".cu", text, words, frozenset(outside)))
    return units
