"""Read C++ as words, without a compiler and whichever way its `#if`s go."""

import re

_COMMENT_OR_LITERAL = re.compile(
    r"""//(?:[^\n\\]|\\.)*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.\w*)'""",
    re.DOTALL,
)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include(?:_next)?\b[ \t]*(?:(["<])([^">\n]+))?', re.MULTILINE)
_WORD = re.compile(r"\.?[A-Za-z_]\w*(?:::)?")


def blank(text: str, *, literals: bool) -> str:
    """Replace comments, and literals too if asked, by spaces. Every offset and line stays."""

    def spaces(match: re.Match[str]) -> str:
        found = match[0]
        if found[0] != "/" and not literals:
            return found
        if "\n" not in found:
            return " " * len(found)
        return re.sub(r"(?!\\\r?\n)[^\r\n]", " ", found)  # a macro goes on after a backslash

    return _COMMENT_OR_LITERAL.sub(spaces, text)


def includes(text: str) -> list[tuple[str, str]]:
    """Return the opening quote and the name of each include. Both are empty for a macro."""
    return _INCLUDE.findall(text)


def words(code: str) -> set[str]:
    """Return the names in code without comments and literals.

    A member comes as `.name`. A name that may be a namespace comes as `name::` as well.
    """
    code = re.sub(r"\s+::", " :: ", code.replace("...", " ").replace("->", ". "))
    # After `->` comes a member, or a return type.
    code = re.sub(r"\. (?=\w+\()", ".", code)
    found = set(_WORD.findall(code))
    scopes = re.findall(r"\bnamespace\s+(?:\w+\s*=)?([\w:\s]+)|(\w+) :: ", code)
    found.update(f"{name}::" for scope in scopes for name in re.findall(r"\w+", "".join(scope)))
    return found | {word.lstrip(".")[:-2] for word in found if word.endswith("::")}
