"""Follow a compiler's search for a call's files, to learn which files must not appear either."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hatch_cuda.adopt.serve.call import Call
from hatch_cuda.files import file_digest

_LOOKUP = re.compile(rb'(#[ \t]*include|__has_include[ \t]*\()[ \t]*(["<])([^">\r\n]+)')


@dataclass
class Lookups:
    files: dict[Path, str | None] = field(default_factory=dict)
    """Every place that is tried, and the digest of what is there."""
    decisive: list[str] = field(default_factory=list)
    """Outcomes that change a binary although no file changes that an earlier build has read."""


def follow(call: Call, system: Sequence[Path]) -> Lookups:
    """`system` are folders that are searched last, and that the cache's key stands for."""
    found = Lookups({source: file_digest(source) for source in call.sources})
    folders = [Path(call.root, name) for name in call.keys["include_dirs"]]
    folders += [*call.folders("-I"), *call.folders("-isystem")]
    pending = list(call.sources)
    seen = {file.resolve() for file in pending}
    while pending:
        file = pending.pop()
        for how, quote, raw in _LOOKUP.findall(file.read_bytes()):
            name = os.fsdecode(raw)
            beside = [file.parent] if quote == b'"' else []
            places = [folder / name for folder in dict.fromkeys([*beside, *folders])]
            present = [place for place in places if os.path.isfile(place)]  # noqa: PTH113
            for place in places[: places.index(present[0]) + 1] if present else places:
                if place not in found.files:
                    found.files[place] = file_digest(place)
            if not present:
                continue
            hides = len(present) > 1 or any((folder / name).is_file() for folder in system)
            if hides or how.startswith(b"__has"):
                found.decisive.append(f"{name} {places.index(present[0])}")
            if present[0].resolve() not in seen:
                seen.add(present[0].resolve())
                pending.append(present[0])
    names = [word[2:] for word in call.keys["link_flags"] if word.startswith("-l")]
    for folder in call.folders("-L"):
        for name in (*names, *call.keys.get("libraries", ())):
            archive = folder / f"lib{name}.a"
            found.files[archive] = file_digest(archive)
            found.decisive += filter(None, [found.files[archive]])
    return found
