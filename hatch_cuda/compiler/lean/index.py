"""Make and cache the copies of torch's headers, in which every piece has a switch, and their index.

Only declarations are ever switched off. The copies keep every macro, condition, line number and
header of another library, so code that compiles against them sees the same preprocessor and the
same standard library, and reports the same places, as with torch's own.

    #include <cmath>                     #include <cmath>
    inline int one() { return 1; }       #ifdef HATCH_CUDA_7
                                         #line 2
                                         inline int one() { return 1; }
                                         #endif
"""

import contextlib
import json
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hatch_cuda import console
from hatch_cuda.cache.atomic import publish, publishing
from hatch_cuda.cache.locks import locked
from hatch_cuda.compiler.lean import facts, generated
from hatch_cuda.compiler.lean.piece import Piece, Span
from hatch_cuda.compiler.lean.split import split
from hatch_cuda.cxx import text as cxx_text
from hatch_cuda.cxx.includes import follow_includes
from hatch_cuda.cxx.text import DIRECTIVE, blank, includes
from hatch_cuda.files import digest, file_digest
from hatch_cuda.guest.shared.cache_folder import lock_file

API = "torch/csrc/api/include"
"""torch's second include directory, relative to its first. It has torch/torch.h."""
SWITCH = "HATCH_CUDA_"
"""A switch is this prefix and the number of its entry."""

# These headers and all of torch's that they include are copied. Any other header of torch's stays
# whole, and its words count like those of the user's source.
_ROOTS = (
    "torch/extension.h",
    "torch/torch.h",
    "torch/script.h",
    "torch/serialize/tensor.h",
    "ATen/AccumulateType.h",
    "ATen/OpMathType.h",
    "ATen/TensorIterator.h",
    "ATen/TensorMeta.h",
    "ATen/cuda/CUDAContext.h",
    "ATen/cuda/CUDAApplyUtils.cuh",
    "ATen/cuda/DeviceUtils.cuh",
    "ATen/native/cuda/KernelUtils.cuh",
    "ATen/Operators.h",
    "c10/cuda/CUDAGuard.h",
)
_TORCH_DIRECTORIES = ("torch/", "c10/", "caffe2/", "ATen/")
_PYBIND11_HEADER = "pybind11/pybind11.h"
_INDEX_FILE = "index.json"
# How many aliases of aliases are followed to find a class.
_ALIAS_DEPTH = 3


class Entry(NamedTuple):
    """A piece as the index stores it. Its place in the index is the number of its switch.

    The module `facts` explains the strings in `requires`, `operands` and `gives`.
    """

    header: int
    """Its header's place in `Index.headers`."""
    names: list[str]
    """The words that make it wanted, with `.name` for a method. With none, it is always wanted."""
    requires: list[str]
    """The facts that must hold for it to be kept."""
    operands: list[str]
    """For a function, the facts that the classes of its parameters are kept."""
    gives: list[str]
    """The facts that hold once it is kept."""
    uses: str
    """The words in its text, joined by spaces."""
    kind: str
    """See `Piece.kind`."""


class Index(NamedTuple):
    headers: list[str]
    """The headers that are split, relative to torch's include directory, and pybind11's."""
    sees: list[int]
    """For each header, a mask with bit N set if it is header N or includes it, at any depth."""
    entries: list[Entry]
    included: list[str]
    """The names in the `#include` lines of the copies, apart from the generated headers."""


def load_index(include: Path, caches: Sequence[Path]) -> tuple[Path, Index]:
    """Return a directory with the copies of the headers in `include`, and their index.

    If none of the caches has that directory, it is made in the last cache.
    """
    texts, graph = _read_headers(include)
    pybind11 = {
        file.relative_to(include).as_posix(): file.read_text(encoding="latin-1")
        for file in sorted(include.glob("pybind11/**/*.h"))
    }
    # The key covers the code that makes the copies. It has the headers' contents and not torch's
    # version, since people do patch torch's headers.
    own_code = [*sorted(Path(__file__).parent.glob("*.py")), Path(cxx_text.__file__)]
    code_digests = [file_digest(file) for file in own_code]
    key = digest(code_digests, texts, pybind11, generated.sizes(include))
    for cache in caches:
        folder = cache / key
        if index := _read_index(folder):
            return folder, index
    with contextlib.ExitStack() as stack:
        # The lock only saves builds that start together from each doing the same work.
        with contextlib.suppress(OSError):
            stack.enter_context(locked(lock_file(folder), "reading torch's headers"))
        if not (index := _read_index(folder)):
            console.debug(f"making lean copies of torch's headers in {folder}: no cache has them")
            copies, index = _make_copies(include, texts, graph, pybind11)
            _write_index(folder, copies, index)
    return folder, index


def _write_index(folder: Path, copies: Mapping[str, str], index: Index) -> None:
    with publishing(folder.parent) as partial:
        sizes = {}
        partial.mkdir()
        for name, copy in copies.items():
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            sizes[name] = (partial / name).write_bytes(copy.encode("latin-1"))
        (partial / _INDEX_FILE).write_text(json.dumps([sizes, index]), encoding="utf-8")
        publish(partial, folder, is_intact=lambda folder: bool(_read_index(folder)))


def _read_index(folder: Path) -> Index | None:
    """Return a cached index, or None if it is missing or any of the copies has the wrong size."""
    try:
        sizes, (headers, sees, entries, included) = json.loads((folder / _INDEX_FILE).read_bytes())
        if all(os.lstat(f"{folder}/{name}").st_size == size for name, size in sizes.items()):
            return Index(headers, sees, list(map(Entry._make, entries)), included)
    except (OSError, ValueError):
        pass
    return None


def _read_headers(include: Path) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Read the headers of torch that get a lean copy.

    Return two maps from a header's path: to its text, and to the copied headers that it relies on.
    """
    located: dict[str, str | None] = {}
    texts: dict[str, str] = {}
    graph: dict[str, list[str]] = {}

    def locate(name: str) -> str | None:
        """Return the path in `include` for an included name, if that header is to be copied."""
        if name not in located:
            is_copied = name.startswith(_TORCH_DIRECTORIES) and not _is_generated(name)
            paths = (name, f"{API}/{name}") if is_copied else ()
            located[name] = next((path for path in paths if (include / path).is_file()), None)
        return located[name]

    def read(name: str) -> list[str]:
        texts[name] = (include / name).read_text(encoding="latin-1")
        paths = (locate(other) for _, other in includes(texts[name]))
        graph[name] = [path for path in paths if path]
        return graph[name]

    follow_includes(filter(None, map(locate, _ROOTS)), read)
    for name, text in texts.items():
        # A header that is included below declarations, as `List_inl.h` is at the end of `List.h`,
        # relies on those declarations.
        below_declarations = text.partition("\nnamespace ")[2]
        for _, late in includes(below_declarations):
            if other := locate(late):
                graph[other].append(name)
    return dict(sorted(texts.items())), graph


def _is_generated(name: str) -> bool:
    return bool(generated.GENERATED.fullmatch(name))


def _make_copies(
    include: Path,
    texts: Mapping[str, str],
    graph: Mapping[str, list[str]],
    pybind11: Mapping[str, str],
) -> tuple[dict[str, str], Index]:
    """Return the text of each copy, and the index."""
    pieces = split(texts)
    generated_headers = generated.Generated(include, texts.__contains__)
    copies = {}
    next_switch = 0
    for name, text in texts.items():
        pieces[name] += generated_headers.pieces(text)
        for piece in pieces[name]:
            graph[name].extend(other for _, other in includes(piece.otherwise) if other in texts)
        copies[name] = _with_switches(name, text, pieces[name], next_switch)
        next_switch += len(pieces[name])

    # pybind11 declares nothing outside its namespace, so all its headers share one switch.
    for name, text in pybind11.items():
        copies[name] = _with_one_switch(name, text, next_switch)
    pieces[_PYBIND11_HEADER] = [Piece([], set(), requires=[facts.PYBIND11])]

    headers = list(pieces)
    sees = _seen_headers(headers, {**graph, _PYBIND11_HEADER: []})
    spelled: set[str] = set()
    for copy in copies.values():
        spelled.update(name for _, name in includes(copy))
    included = sorted(name for name in spelled if name and not _is_generated(name))
    return copies, Index(headers, sees, _entries(list(pieces.values()), sees), included)


def _with_switches(name: str, text: str, pieces: list[Piece], first_switch: int) -> str:
    """Return the copy of a header, with an `#ifdef` around each span of each piece."""
    text = blank(text, literals=False)
    spans: list[tuple[Span, int]] = []
    for switch, piece in enumerate(pieces, first_switch):
        spans += [(span, switch) for span in piece.spans]
    parts = [f'#line 1 "torch/include/{name}"\n']
    position, line = 0, 1
    for (start, end), switch in sorted(spans):
        if not text[start:end].strip():
            continue
        line += text.count("\n", position, start)
        parts.append(text[position:start])
        parts.append(f"\n#ifdef {SWITCH}{switch}\n#line {line}\n{text[start:end]}")
        if otherwise := pieces[switch - first_switch].otherwise:
            parts.append(f"\n#else\n{otherwise}")
        parts.append("\n#endif\n")
        line += text.count("\n", start, end)
        position = end
    return "".join([*parts, text[position:], "\n"])


def _with_one_switch(name: str, text: str, switch: int) -> str:
    """Return a copy that is the original header if the switch is on, and else its directives."""
    without_comments = blank(text, literals=False)
    lines = DIRECTIVE.finditer(blank(text, literals=True))
    directives = "\n".join(without_comments[line.start() : line.end()] for line in lines)
    return f"#ifdef {SWITCH}{switch}\n#include_next <{name}>\n#else\n{directives}\n#endif\n"


def _seen_headers(headers: list[str], graph: Mapping[str, list[str]]) -> list[int]:
    """Return `Index.sees`: the transitive closure of the include graph, as bit masks."""
    numbers = {name: number for number, name in enumerate(headers)}
    sees = [1 << number for number in numbers.values()]
    edges = []
    for name in headers:
        edges += [(numbers[name], numbers[other]) for other in graph[name]]
    before = None
    while sees != before:
        before = list(sees)
        for header, included in edges:
            sees[header] |= sees[included]
    return sees


class _Classes:
    """Tells which of torch's classes a name stands for, directly or through an alias."""

    def __init__(self, headers: list[list[Piece]], sees: list[int]) -> None:
        self.sees = sees
        # For each class name, a bit for each header that defines such a class.
        self.homes: dict[str, int] = defaultdict(int)
        # For each alias name, its definitions: the header, and the capitalised names in the type.
        self.aliases: dict[str, list[tuple[int, set[str]]]] = defaultdict(list)
        for header, pieces in enumerate(headers):
            for piece in pieces:
                for name in piece.defines:
                    self.homes[name] |= 1 << header
                if piece.kind == "alias":
                    used = set() if piece.computed else piece.uses - piece.names
                    meant = {word for word in used if word[0].isupper()}
                    for name in piece.names:
                        self.aliases[name].append((header, meant))

    def visible_homes(self, name: str, header: int) -> int:
        """Return a bit for each header that defines a class of this name, and `header` sees."""
        return self.homes.get(name, 0) & self.sees[header]

    def kept_facts(self, names: set[str], header: int, depth: int = _ALIAS_DEPTH) -> set[str]:
        """Return the facts that the classes that these names mean in `header` are kept."""
        visible = self.sees[header]
        found = set()
        for name in names:
            if homes := self.visible_homes(name, header):
                found.add(facts.class_kept(name, _likely_home(homes, header)))
                continue
            meanings = [meant for home, meant in self.aliases[name] if visible >> home & 1]
            if meanings and depth:
                # With several aliases of one name, only the classes that all of them use are sure.
                found |= self.kept_facts(set.intersection(*meanings), header, depth - 1)
        return found


def _likely_home(homes: int, header: int) -> int | str:
    """Return the header whose class `header` means, among those that define one of that name."""
    if homes >> header & 1:
        return header
    if homes.bit_count() == 1:
        return homes.bit_length() - 1
    return facts.ANY_HEADER  # several namespaces have a `Node`, a `Module` or a `Function`


def _entries(headers: list[list[Piece]], sees: list[int]) -> list[Entry]:
    classes = _Classes(headers, sees)
    entries = []
    for header, pieces in enumerate(headers):
        entries += [_entry(piece, header, classes) for piece in pieces]
    return entries


def _entry(piece: Piece, header: int, classes: _Classes) -> Entry:
    """Turn a piece into an entry, with facts in place of the names of its types."""
    names, about = piece.names, piece.about
    if classes.visible_homes(piece.owner, header):
        # A member is wanted by its name, and kept only with its class. If the class always declares
        # it, as it does a constructor, that name is among the class's own words.
        names = {f".{name.lstrip('~')}" for name in names}
        about = {piece.owner}

    live = facts.live(header)
    requires = [live if fact == facts.LIVE else fact for fact in piece.requires]
    requires += sorted(classes.kept_facts(about, header))

    gives = []
    for name in sorted(piece.defines):
        gives += [facts.class_kept(name, facts.ANY_HEADER), facts.class_kept(name, header)]
    gives += [facts.type_in(facts.entered(scope)) for scope in piece.type_in]
    # A piece such as `using namespace at;` or `class Tensor;` does not make its header live.
    has_code = piece.uses and piece.spans
    is_kept_on_demand = names or about or piece.operands
    if has_code and is_kept_on_demand and piece.kind != "forward":
        gives.append(live)

    return Entry(
        header=header,
        names=sorted(names),
        requires=requires,
        operands=sorted(classes.kept_facts(piece.operands, header)),
        gives=gives,
        uses=" ".join(sorted(piece.uses)),
        kind=piece.kind,
    )
