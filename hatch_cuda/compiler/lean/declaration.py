"""Read the start of one declaration, to tell what it declares and when it matters.

This is no C++ parser, but it is enough for torch's headers. Where it cannot tell the declared
name, every word that may be the name counts.

Most patterns here read a declaration's *head*: the text before its body, without attributes and
`template <...>`, and with `@` for each other `<...>`. The head of
`template <class T> C10_API Box<T> wrap(T value) { ... }` is `Box@ wrap(T value) {`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hatch_cuda.compiler.lean import facts
from hatch_cuda.compiler.lean.brackets import BRANCH_MARKS, MACRO_CALL, declaration_end
from hatch_cuda.compiler.lean.piece import Piece, Span

# A name that no code has, for a piece that is never wanted.
_NEVER_USED = "!"
_FOLDED = "@"

# A pair of parentheses, with up to two more levels inside.
_PARENTHESES = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
# The parts of a declaration that could be mistaken for its name or its parameters.
_DECORATION = re.compile(
    r"\[\[.*?\]\]"  # `[[nodiscard]]`
    # `alignas(8)`, `decltype(a + b)`, `C10_DEPRECATED_MESSAGE(...)`
    r"|\b(?:alignas|decltype|__attribute__|__declspec|[A-Z\d_]*(?:DEPRECATED|ALIGN)\w*)\s*"
    rf"{_PARENTHESES}"
    r"|\b(?:C10|TORCH|CAFFE2|AT)_[A-Z\d_]+\b"  # `TORCH_API`, `C10_HOST_DEVICE`
    rf"|\bfinal\b|[{BRANCH_MARKS}]",
    re.DOTALL,
)
# The tokens that matter to `_fold_templates`. `->`, `<<`, `<=` and ` >=` are no angle brackets.
_ANGLE_TOKEN = re.compile(r"\boperator\b|->|<<|<=|(?<= )>=|[<>(){;]")

_USING_DIRECTIVE = re.compile(r"\s*using\s+namespace\b")
_NAMESPACE_ALIAS = re.compile(r"\s*namespace\s+(\w+)")  # `namespace py = pybind11;`
# `using IntList = ...` or `using c10::Half;`
_USING = re.compile(r"\s*using\s+(?:(?P<alias>\w+)\s*=|[\w:\s@]*::(?P<imported>\w+)\s*;)")
# torch's portable spelling of `using Old [[deprecated]] = New;`
_DEPRECATED_USING = re.compile(r"C10_DEFINE_DEPRECATED_USING\((\w+)")
# The head of a type: `class Tensor : Base {`, `enum class Kind;`, or `struct std::hash@ {`.
_TYPE = re.compile(
    r"\s*(?:typedef\s+)?(?:extern\s+)?(?:template\s+)?"
    r"(?P<keyword>class|struct|union|enum\s+class|enum\s+struct|enum)\b\s*"
    r"(?P<qualifier>(?:\w+(?:@\s*)?::)*)(?P<name>\w*)\s*(?P<specialised>@?)\s*"
    r"(?P<after>:(?!:)|\{|;)"
)
# Only so many characters are searched for the names of a type, as in `struct A {...} a, *b;`.
_NAMES_LENGTH = 200
_ENUMERATOR = re.compile(rf"[{{,][\s{BRANCH_MARKS}]*(\w+)")  # `A` and `B` in `{ A = 1, B }`

# The class or namespace before a name, if there is one: `Tensor::` or `List@::`.
_OWNER = r"(?<!\w)(?:(?P<owner>\w+)\s*@?\s*::\s*)?"
# The word `operator` before any parameters, body or initial value.
_IS_OPERATOR = re.compile(r"[^({=]*\boperator\b")
# `operator<<(Stream&, Half)` or `Tensor::operator()(int)`
_OPERATOR = re.compile(rf"{_OWNER}\boperator\b\s*(?:\(\))?[^(]*(?P<parameters>{_PARENTHESES})?")
_POINTER = re.compile(r"\w+(?:\s+const)?\s*\*")  # `Node*` or `Node const*`
# The name of a function, a variable or a typedef.
_DECLARATOR = re.compile(
    # `f(`, `Tensor::~Tensor(`, `width@(`, `x =`, `x;`, `x{` or `x[`
    rf"{_OWNER}(?P<name>~?\w+)\s*@?\s*(?:\((?!\s*\*)|[=;{{\[])"
    r"|\(\s*\*\s*(?P<pointer>\w+)\s*\)"  # `Deleter` in `typedef void (*Deleter)(void*);`
)
_KEYWORD = re.compile(
    r"auto|bool|char|class|const(expr)?|decltype|double|float|inline|int|long|noexcept|requires"
    r"|short|sizeof|static|struct|template|typename|unsigned|void"
    r"|__(host|device|global|forceinline|launch_bounds)__"
)
_UP_TO_A_DEFAULT = re.compile(r"[^(]*\(([^=)]*)")  # `int a, int b ` in `(int a, int b = 1)`
_FULLY_SPECIALISED = re.compile(r"\s*template\s*<\s*>")
# These functions are treated like operators: an overload is kept only with its parameters' types.
# Nearly every source calls them, and they have overloads for TorchScript's classes. No argument
# suits both such an overload and another, so a missing one gives an error, not another result.
_LIKE_OPERATORS = ("toString", "device_of")

# The start of an expression that computes a type, such as `std::enable_if_t<IsReal<T>::value>`.
# The classes that it names, here `IsReal`, are not the resulting type.
_COMPUTED_TYPE = re.compile(r"\b(?:\w*enable_if\w*|\w+_t(?=\s*<)|decltype|typename)\b")
# `std::vector`, which is not torch's, or `Kind::Any`, in which `Any` is not torch's class `Any`.
_NESTED_NAME = re.compile(r"\bstd::\w+|\b([A-Z]\w*)(?:::\w+)+")
# A word that cannot be a parameter's name: it has a capital, or stands before `<`, `&`, `*` or
# another word.
_TYPE_NAME = re.compile(r"\b(?:[A-Z]\w*|\w+(?=\s*[<&*]|\s+\w))")

# `class Thing : public Base {`: no template, and no base from the standard library or pybind11,
# whose headers are not read.
_PLAIN_CLASS = re.compile(r"(?:class|struct)\s(?:(?!std::|py)[^{};()<])*\{")
_BETWEEN_MEMBERS = re.compile(rf"(?:[\s;\\{BRANCH_MARKS}]|(?:public|protected|private)\s*:)*")
_METHOD = re.compile(
    r"\s*\w(?:[\w\s@&*]|::)*?[\s@&*]"  # the return type
    r"(_*[a-z]\w*)\s*\("  # a name that starts in lower case
    r"(?!\s*[\w:]*\*\s*\w+\s*\)\s*\()"  # but not a pointer, as in `const int (*callback)(int)`
)
# A member with one of these words shapes the class, or can be used without being named.
_NOT_PLAIN = re.compile(r"\b(?:virtual|override|final|operator|friend|using|typedef|explicit)\b")
# The methods that C++, its standard library or pybind11 may call, as `for (x : list)` calls
# `begin`. Those callers are not read, so these methods always stay in their class.
_PROTOCOLS = re.compile(
    r"c?r?(begin|end)|size|data|empty|swap|get|reset|reserve|clear|insert|emplace\w*|push_\w+"
    r"|(try_|un)?lock\w*|(de)?allocate|min|max|what|construct|destroy|max_size|select_on_\w+"
    r"|pointer_to|to_address|(has_)?value|await_\w+"
)


class _Folded(NamedTuple):
    head: str
    parameters: set[str]
    """The words inside `template <...>`."""
    arguments: list[str]
    """The text that each `@` in the head stands for."""


def read_declaration(text: str, scopes: list[str]) -> Piece:
    """Return the piece for a declaration in these namespaces, without spans and words as yet."""
    piece = Piece([], set(), requires=[facts.entered(scope) for scope in scopes])
    _describe(piece, text, scopes)
    if piece.names:
        # This macro brings its own semicolon, so it is in one piece with the next declaration.
        piece.names.update(_DEPRECATED_USING.findall(text))
    return piece


def plain_methods(code: str, start: int, end: int) -> Iterator[tuple[Span, str]]:
    """Yield the span and name of each method that can be left out without changing its class."""
    opening = _PLAIN_CLASS.match(code, start, end)
    if not opening:
        return
    position = opening.end()
    while gap := _BETWEEN_MEMBERS.match(code, position):
        member_start = gap.end()
        if code[member_start] == "}":
            return
        position = declaration_end(code, member_start, member=True)
        head = code[member_start:position].partition("{")[0]
        if MACRO_CALL.match(head) or _NOT_PLAIN.search(head):
            continue
        head = _DECORATION.sub(" ", head)
        method = _METHOD.match(_fold_templates(head).head if "<" in head else head)
        if not method:
            continue
        may_be_constructor = method[1] in opening[0].split()
        if not may_be_constructor and not _PROTOCOLS.fullmatch(method[1]):
            yield (member_start, position), method[1]


def _describe(piece: Piece, text: str, scopes: list[str]) -> None:
    """Fill in a piece's names, kind and conditions from its text."""
    if text.startswith("PYBIND11_"):
        # `PYBIND11_DECLARE_HOLDER_TYPE(T, c10::intrusive_ptr<T>)` tells pybind11 how to convert a
        # type, so it matters only with pybind11 and that type.
        piece.requires.append(facts.PYBIND11)
        piece.about = _types(text)
        return
    if MACRO_CALL.match(text) or re.fullmatch(r"\w+", text):
        piece.requires.append(facts.LIVE)  # a macro may declare anything
        return
    start = " ".join(_before_body(text).split())
    signature = _DECORATION.sub(" ", start)
    folded = _fold_templates(signature)
    head = folded.head
    if head.lstrip().startswith("static_assert"):
        piece.names = {_NEVER_USED}
    elif _USING_DIRECTIVE.match(head):
        piece.kind = "opens"
    elif found := _NAMESPACE_ALIAS.match(head):
        piece.names = {facts.entered(found[1])}
        piece.kind = "opens"
    elif found := _USING.match(head):
        _describe_using(piece, found, text)
    elif found := _TYPE.match(head):
        _describe_type(piece, found, text, folded, scopes)
    elif _IS_OPERATOR.match(head) and (found := _OPERATOR.search(head)):
        _describe_operator(piece, found, signature, folded)
    elif (found := _DECLARATOR.search(head)) and not _KEYWORD.fullmatch(_declared_name(found)):
        _describe_declarator(piece, found, text, signature, folded)
    else:  # any word before the body may be the name
        candidates = {word for word in re.findall(r"\w+", start) if not _KEYWORD.fullmatch(word)}
        piece.names = candidates - folded.parameters


def _describe_using(piece: Piece, found: re.Match[str], text: str) -> None:
    piece.names = {found["alias"] or found["imported"]}
    if found["alias"]:
        piece.kind = "alias"
    elif found["imported"][0].islower():  # such as `using std::sqrt;`
        piece.kind = "function"
    piece.computed = bool(_COMPUTED_TYPE.search(text.partition("using")[2]))


def _describe_type(
    piece: Piece, found: re.Match[str], text: str, folded: _Folded, scopes: list[str]
) -> None:
    name = found["name"]
    if found["specialised"]:
        # Code uses `template <> struct Trait<Half> {...}` without naming it. So it gets no name,
        # and is kept when `Half` and `Trait` are. A template such as `std::hash` is not torch's.
        piece.about = _types(folded.arguments[0]) - folded.parameters
        in_std = "std" in scopes or found["qualifier"] == "std::"
        if not (in_std or "pybind11" in scopes):
            piece.about.add(name)
        return
    piece.type_in = scopes[-1:]
    if found["after"] == ";":
        piece.names = {name}
        if "=" in text:  # `template <class T = Item> class Box;` needs `Item` from its namespace
            piece.uses = set(piece.requires)
        piece.requires = []
        piece.kind = "forward"
        return
    after_body = text.rpartition("}")[2]  # `typedef struct {...} Name;` has its name there
    piece.names = set(re.findall(r"\w+", f"{name} {after_body}"[:_NAMES_LENGTH]))
    piece.defines = {name} - {""}
    piece.kind = "class"
    if found["keyword"] == "enum":  # unlike `enum class`, it puts its values into the namespace
        piece.names.update(_ENUMERATOR.findall(text))


def _describe_operator(piece: Piece, found: re.Match[str], signature: str, folded: _Folded) -> None:
    """Describe a C++ operator. Code uses it without naming it, so its types decide."""
    if found["owner"]:
        piece.about = {found["owner"]}
        return
    piece.kind = "operator"
    unfolded = _OPERATOR.search(signature)
    parameters = (unfolded and unfolded["parameters"]) or ""
    # `operator<<(Stream&, Node*)` must not wait for the class `Node`: code can have a `Node*`
    # without the class's body, and that pointer would silently become a `void*` or a `bool`.
    piece.operands = _types(_POINTER.sub("", parameters)) - folded.parameters


def _describe_declarator(
    piece: Piece, found: re.Match[str], text: str, signature: str, folded: _Folded
) -> None:
    """Describe a function, a variable or a typedef."""
    name, owner = _declared_name(found), found["owner"] or ""
    piece.names = {name}
    piece.owner = owner
    if folded.head.lstrip().startswith("typedef"):
        piece.kind = "alias"
        piece.computed = bool(_COMPUTED_TYPE.search(text))
    elif not owner and (_FOLDED in found[0] or _FULLY_SPECIALISED.match(signature)):
        piece.kind = "specialisation"
    elif found[0].endswith("("):
        piece.kind = "operator" if name in _LIKE_OPERATORS and not owner else "function"
        piece.operands = _types(_needed_parameters(name, signature)) - folded.parameters


def _needed_parameters(name: str, signature: str) -> str:
    """Return a function's parameters up to the first with a default: a call may omit the rest."""
    word = next((word for word in re.finditer(r"\w+", signature) if word[0] == name), None)
    listed = word and _UP_TO_A_DEFAULT.match(signature, word.end())
    return listed[1] if listed else ""


def _declared_name(declarator: re.Match[str]) -> str:
    return declarator["name"] or declarator["pointer"]


def _before_body(text: str) -> str:
    """Return a declaration up to its first brace, skipping braces in parentheses: `f(T{})`."""
    depth = 0
    for mark in re.finditer(r"[(){]", text):
        if mark[0] == "(":
            depth += 1
        elif mark[0] == ")":
            depth -= 1
        elif not depth:
            return text[: mark.end()]
    return text


def _types(code: str) -> set[str]:
    """Return the words in a list of parameters or arguments that may name a class of torch's."""
    before_computed = _COMPUTED_TYPE.split(code)[0]
    return set(_TYPE_NAME.findall(_NESTED_NAME.sub(r"\1", before_computed)))


def _fold_templates(text: str) -> _Folded:
    """Remove `template <...>` from a declaration's start, and turn each other `<...>` into `@`.

    Text in parentheses, and from the word `operator` on, stays as it is.
    """
    head = ""
    parameters: set[str] = set()
    arguments = []
    angles = parentheses = 0  # how many of each are open
    position = 0  # the text before this has been handled
    for match in _ANGLE_TOKEN.finditer(text):
        mark = match[0]
        if not (angles or parentheses) and mark in ("operator", "{", ";"):
            break
        if mark == "(":
            parentheses += 1
        elif mark == ")":
            parentheses -= 1
        if parentheses:
            continue
        if mark == "<":
            if not angles:
                head += text[position : match.start()]
                position = match.end()
            angles += 1
        elif mark == ">" and angles:
            angles -= 1
            if angles:
                continue
            inner = text[position : match.start()]
            position = match.end()
            head, is_template = re.subn(r"\btemplate\s*$", "", head)
            if is_template:
                parameters.update(re.findall(r"\w+", inner))
            else:
                head += _FOLDED
                arguments.append(inner)
    return _Folded(head + text[position:], parameters, arguments)
