"""Copies of torch's headers in which every declaration has a switch, and a list of them.

The copies keep every macro, condition and line number, so code that compiles against them
sees the same preprocessor, and reports the same places, as with torch's own.
"""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from hatch_cuda.compiler.lean.split import Piece, Unreadable, split
from hatch_cuda.compiler.lean.text import blank, includes, words
from hatch_cuda.files import digest, file_digest

API = "torch/csrc/api/include"
SWITCH = "HATCH_CUDA_"
OPERATORS = "ATen/Functions.h"

# All that these include is copied. Any other header stays whole, and counts as a source.
_ROOTS = ("torch/extension.h", "torch/torch.h", "torch/script.h", "ATen/cuda/CUDAContext.h")
_OWN = re.compile(r"(?:torch|c10|caffe2|ATen)/(?!ops/(?!tensor\.h|from_blob\.h))")
_INDEX = "index.json"


class Entry(NamedTuple):
    """A piece of a header. Its place in the index is the number of its switch."""

    header: int
    names: list[str]
    requires: list[str]
    """Facts that must hold for it to be kept."""
    gives: list[str]
    """Facts that hold once it is kept."""
    uses: str
    include: str
    macro: bool


class Index(NamedTuple):
    headers: list[str]
    sees: list[int]
    """For each header, a bit for every header that it includes, at any depth."""
    entries: list[Entry]


def load_index(include: Path, cache: Path) -> tuple[Path, Index]:
    """Return the folder in `cache` with the copies of the headers in `include`, and their index."""
    texts, graph = _read_headers(include)
    # By content, since people do patch torch's headers.
    code = [file_digest(file) for file in sorted(Path(__file__).parent.glob("*.py"))]
    folder = cache / digest(code, texts)
    if index := _read_index(folder):
        return folder, index
    pieces = {name: _pieces(text) for name, text in texts.items()}
    index = _make_index(pieces, graph)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"{folder.name}.partial-", dir=cache) as work:
        partial, sizes, first = Path(work, "headers"), {}, 0
        for name, text in texts.items():
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            copy = _switched(name, text, pieces[name], first)
            sizes[name] = (partial / name).write_bytes(copy.encode("latin-1"))
            first += len(pieces[name])
        (partial / _INDEX).write_text(json.dumps([sizes, index]), encoding="utf-8")
        if folder.exists() and not _read_index(folder):
            shutil.rmtree(folder, ignore_errors=True)
        try:
            partial.rename(folder)
        except OSError:
            if not _read_index(folder):  # else another build was first
                raise
    return folder, index


def _read_index(folder: Path) -> Index | None:
    try:
        sizes, (headers, sees, entries) = json.loads((folder / _INDEX).read_bytes())
        if all(os.lstat(f"{folder}/{name}").st_size == size for name, size in sizes.items()):
            return Index(headers, sees, list(map(Entry._make, entries)))
    except (OSError, ValueError):
        pass
    return None


def _read_headers(include: Path) -> tuple[dict[str, str], dict[str, list[str]]]:
    known: dict[str, str | None] = {}

    def locate(name: str) -> str | None:
        if name not in known:
            options = (name, f"{API}/{name}") if _OWN.match(name) else ()
            known[name] = next((o for o in options if (include / o).is_file()), None)
        return known[name]

    texts, graph = {}, {}
    pending = list(filter(None, map(locate, _ROOTS)))
    while pending:
        if (name := pending.pop()) not in texts:
            texts[name] = (include / name).read_text(encoding="latin-1")
            graph[name] = list(filter(None, (locate(n) for _, n in includes(texts[name]))))
            pending += graph[name]
    for name, text in texts.items():
        # A header that is included below declarations relies on them.
        for _, late in includes(text.partition("\nnamespace ")[2]):
            if other := locate(late):
                graph[other].append(name)
    return dict(sorted(texts.items())), graph


def _pieces(text: str) -> list[Piece]:
    try:
        return split(text)
    except Unreadable:
        return [Piece([], words(blank(text, literals=True)))]


def _switched(name: str, text: str, pieces: list[Piece], first: int) -> str:
    text = blank(text, literals=False)
    spans = sorted((span, n) for n, piece in enumerate(pieces, first) for span in piece.spans)
    parts = [f'#line 1 "torch/include/{name}"\n']
    position, line = 0, 1
    for (start, end), number in spans:
        if text[start:end].strip():
            line += text.count("\n", position, start)
            parts += [text[position:start], f"\n#ifdef {SWITCH}{number}\n#line {line}\n"]
            parts += [text[start:end], "\n#endif\n"]
            line += text.count("\n", start, end)
            position = end
    return re.sub(r"  +\n", " \n", "".join([*parts, text[position:], "\n"]))


def _make_index(pieces: Mapping[str, list[Piece]], graph: Mapping[str, list[str]]) -> Index:
    headers = list(pieces)
    bits = {name: 1 << number for number, name in enumerate(headers)}
    sees = dict(bits)
    edges = [(name, other) for name in headers for other in graph[name]]
    changed = True
    while changed:
        changed = False
        for name, other in edges:
            if sees[other] & ~sees[name]:
                sees[name] |= sees[other]
                changed = True
    classes: dict[str, int] = {}
    aliases: dict[str, list[tuple[int, set[str]]]] = {}
    for name, found in pieces.items():
        for piece in found:
            classes[piece.defines] = classes.get(piece.defines, 0) | bits[name]
            for word in piece.names if piece.alias else ():
                aliases.setdefault(word, []).append((bits[name], piece.uses - piece.names))
    del classes[""]

    def among_classes(names: set[str], visible: int, depth: int = 0) -> Iterator[str]:
        for word in names:
            meanings = [uses for bit, uses in aliases.get(word, ()) if bit & visible]
            if classes.get(word, 0) & visible:
                yield word
            elif len(meanings) == 1 and depth < 3:
                yield from among_classes(
                    {w for w in meanings[0] if w[0].isupper()}, visible, depth + 1
                )

    entries = []
    for number, name in enumerate(headers):
        for piece in pieces[name]:
            names, about = piece.names, piece.about
            if piece.owner == "Tensor":
                names = {f".{word}" for word in names}
            elif classes.get(piece.owner, 0) & sees[name]:
                names, about = set(), {piece.owner}
            requires = {f"live {number}" if fact == "live" else fact for fact in piece.requires}
            requires |= {f"class {word}" for word in among_classes(about, sees[name])}
            gives = [f"class {piece.defines}"] if piece.defines else []
            gives += (
                [f"live {number}"] if piece.spans and (names or about) and not piece.forward else []
            )
            uses = " ".join(sorted(piece.uses))
            macro = bool(names) and not piece.spans
            entries.append(
                Entry(number, sorted(names), sorted(requires), gives, uses, piece.include, macro)
            )
    return Index(headers, list(sees.values()), entries)
