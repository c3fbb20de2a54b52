"""Compare two listings of compiled code, in the host's assembly language or in PTX.

Compilers number their labels and constants through a whole file, so equal code seldom has equal
text. A listing is therefore cut into definitions, and two definitions are equal if they have the
same instructions and refer to definitions that are equal in turn.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

# The name of a made-up definition, which holds the tables of initialisers and finalisers.
_AT_START = "the code that runs at import"
# A string literal, or a name such as `_Z3fooi`, `.LC0` or `$L__BB0_2`.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[.$A-Za-z_][.$\w]*')
# How the names begin that the compiler makes up, such as those of string constants.
_UNNAMED = (".L", "$", "__unnamed_")

_SECTIONS = (".section", ".text", ".data", ".bss")
# The assembler's directives that do not change what the code computes.
_NO_MEANING = (".align", ".p2align", ".cfi_", ".loc", ".file", ".ident", ".hidden", ".protected")

# Comments, source positions and the file's header lines.
_PTX_NOISE = re.compile(r"//.*|^\s*\.(?:loc|file|version|target|address_size)\b.*", re.MULTILINE)
# A name with a number that runs through the whole file, such as the 7 in `$L__BB7_2`.
_PTX_COUNTER = re.compile(r"(\$L__[A-Za-z_]+|__local_depot|prototype_)\d+")
_PTX_NAME = re.compile(
    # A kernel or a function: `.entry NAME`, or `.func (.param .b32 result) NAME`
    r"\.(?:entry|func)\s*(?:\.attribute\(.*?\)\s*)?(?:\([^)]*\)\s*)?([\w$]+)"
    r"|([\w$]+)\s*(?:\[\d*\])*\s*[=;]"  # a variable: `NAME[16] =`, or `NAME;`
)
# A statement that other files can use. The host can launch every kernel.
_PTX_EXPORTED = re.compile(r"\.visible|(\.weak\s+)?\.entry")


class Listing(NamedTuple):
    definitions: dict[str, list[str]]
    """The lines of each function, variable and constant."""
    exported: set[str]
    """The names that other files can use. Two equal listings have the same ones."""
    shared: set[str]
    """Inline functions and templates, which a file has only if its code needs them."""


def read_assembly(text: str) -> Listing:
    """Cut the host compiler's assembly language into definitions."""
    definitions: dict[str, list[str]] = defaultdict(list)
    exported = {_AT_START}
    shared: set[str] = set()
    functions: set[str] = set()
    lines = definitions[""]  # the definition that is being read; the one named "" is dropped
    function = ""  # the function that is being read, if any
    for line in text.split("\n"):
        word, rest = [*line.split(maxsplit=1), "", ""][:2]
        name, _, value = rest.partition(",")
        if not word or word.startswith(("#", *_NO_MEANING)):
            continue
        if word == ".globl":
            exported.add(name)
        elif word == ".weak":
            shared.add(name)
        elif word == ".type":
            if "function" in value:
                functions.add(name)
        elif word == ".size":  # this directive follows the end of a definition
            if name == function:
                function = ""
        elif word == ".set" and value in functions:  # two constructors may share their code
            definitions[name] = definitions[value]
        elif word in (".comm", ".set", ".weakref"):
            definitions[name].append(value)
        elif word in _SECTIONS:
            # Inside a function, another section holds its jump tables or its exception tables.
            if not function:
                lines = definitions[_AT_START if name.startswith((".init_", ".fini_")) else ""]
        elif word.endswith(":") and not function:
            label = word[:-1]
            lines = definitions[label]
            function = label if label in functions else ""
        else:
            lines.append(line.strip())
    # `fatbinData` is the embedded device code, which is compared as PTX instead.
    kept = {n: lines for n, lines in definitions.items() if n and not n.startswith("fatbinData")}
    return Listing(kept, exported & kept.keys(), shared & kept.keys())


def read_ptx(text: str) -> Listing:
    """Cut PTX into definitions."""
    listing = Listing(defaultdict(list), set(), set())
    code = _PTX_COUNTER.sub(r"\1", _PTX_NOISE.sub("", text))
    for statement in _statements(code):
        if statement.startswith(".section"):  # debug information
            continue
        found = _PTX_NAME.search(statement)
        if not found:
            continue
        name = found[1] or found[2]
        listing.definitions[name] += filter(None, map(str.strip, statement.split("\n")))
        if _PTX_EXPORTED.match(statement):
            listing.exported.add(name)
        elif statement.startswith(".weak"):
            listing.shared.add(name)
    return listing


def _statements(ptx: str) -> Iterator[str]:
    """Yield the top-level statements. Each ends with a `;` or a `}` outside all braces."""
    start = depth = 0
    for mark in re.finditer(r"[{};]", ptx):
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth -= 1
        if not depth:
            yield ptx[start : mark.end()].strip()
            start = mark.end()


def differences(first: Listing, second: Listing) -> set[str]:
    """Return the names of the definitions that differ, among all that other files can reach."""
    found = first.exported ^ second.exported
    roots = (first.exported & second.exported) | (first.shared & second.shared)
    # Each item is a definition in `first`, its counterpart in `second`, and the name to report if
    # they differ. An unnamed constant is reported by the name of the definition that uses it.
    pending = [(name, name, name) for name in sorted(roots)]
    seen = {(name, name) for name in roots}
    while pending:
        left, right, blamed = pending.pop()
        left_code, left_references = _normal_form(first, left)
        right_code, right_references = _normal_form(second, right)
        if left_code != right_code:
            found.add(blamed)
            # In different code, references cannot be paired by position, but only by name.
            named = {name for name in left_references if not name.startswith(_UNNAMED)}
            left_references = right_references = sorted(named & {*right_references})
        for pair in zip(left_references, right_references, strict=True):
            if pair not in seen:
                seen.add(pair)
                pending.append((*pair, blamed if pair[0].startswith(_UNNAMED) else pair[0]))
    return found


def _normal_form(listing: Listing, name: str) -> tuple[str, list[str]]:
    """Return a definition's text without the file's numbering, and the definitions that it uses."""
    lines = listing.definitions[name]
    labels = {line[:-1]: n for n, line in enumerate(lines) if line.endswith(":")}
    references = []

    def plain(match: re.Match[str]) -> str:
        token = match[0]
        if token in labels:
            return f"<label {labels[token]}>"
        if token not in listing.definitions:
            return token
        references.append(token)
        if token in listing.exported:
            # Keep the digits: `table1` and `table2` differ even if their initial values are equal.
            return token
        return f"<{re.sub('[0-9]+', '', token)}>"

    return _TOKEN.sub(plain, "\n".join(lines)), references
