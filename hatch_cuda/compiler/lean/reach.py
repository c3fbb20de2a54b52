"""Find the pieces of torch's headers that a source can reach.

A used name keeps every declaration of that name, so overloads are never thinned out. Operators,
specialisations (pybind11's casters among them) and members stay as long as their types do.
"""

import fnmatch
import functools
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from hatch_cuda.compiler.lean import outside
from hatch_cuda.compiler.lean.index import OPERATORS, Index
from hatch_cuda.compiler.lean.split import PYBIND11

_EVERYTHING = -1
# Namespaces that are entered without being named, by way of a header that stays whole.
_GIVEN = ("Tensor", "at::", "c10::", "detail::", "std::")
# Tensor's header only announces the classes that these methods take or return.
_IMPLIED = {
    **dict.fromkeys((".index", ".index_put_"), ("indexing::", "TensorIndex")),
    ".grad_fn": ("torch::", "autograd::", "Node"),
}

_Found = tuple[list[int], list[str]]
"""Entries that are wanted, and facts that hold."""


class Reach:
    def __init__(self, index: Index, words_of: Callable[[str], Collection[str]]) -> None:
        """`words_of` reads one of the operators' generated headers."""
        self.index, self.words_of = index, words_of
        self.by_name: dict[str, list[int]] = defaultdict(list)
        for number, entry in enumerate(index.entries):
            for name in entry.names or [""]:
                self.by_name[name].append(number)
        self.follow = functools.cache(self._follow)
        self.meanings = functools.cache(self._meanings)

    def kept(self, words: Collection[str]) -> list[int]:
        """Return the entries that code with these words needs."""
        entries = self.index.entries
        implied = (name for word in words for name in _IMPLIED.get(word, ()))
        pending, news = self._resolve([*words, *implied, *_GIVEN], _EVERYTHING)
        # A source reaches only into namespaces that it names, whichever torch's own code does.
        named = set(news)
        pending = [
            n for n in pending if all(r in named or r[-1] != ":" for r in entries[n].requires)
        ]
        pending += self.by_name[""]
        pending += self._entries(
            f"<{name}>" for name, asks in outside.BY_SOURCE.items() if any(map(asks.search, words))
        )
        kept: set[int] = set()
        facts: set[str] = set()
        waiting: dict[str, set[int]] = defaultdict(set)
        while pending or news:
            facts.update(news)
            pending += (number for fact in news for number in waiting.pop(fact, ()))
            batch, pending, news = set(pending) - kept, [], []
            for number in batch:
                if facts.issuperset(requires := entries[number].requires):
                    kept.add(number)
                    wanted, given = self.follow(number)
                    pending += wanted
                    news += given
                else:
                    waiting[next(fact for fact in requires if fact not in facts)].add(number)
        return sorted(kept)

    def pasted(self, words: Collection[str]) -> Iterator[str]:
        """Yield torch's names that `##` can make from two of these words."""
        parts = {word.lstrip(".") for word in words}
        for key in list(self.by_name):
            name = key.rpartition(" ")[2].lstrip(".")
            if any(name[:n] in parts and name[n:] in parts for n in range(1, len(name))):
                yield name

    def _follow(self, number: int) -> _Found:
        entry, index = self.index.entries[number], self.index
        visible = index.sees[entry.header]
        if entry.include:
            if entry.include.endswith("_native.h"):  # these include more than their list does
                visible = _EVERYTHING
            # Its parameters are named like other operators, and it calls none. It takes a List by
            # reference, so whoever calls it has named that.
            wanted, facts = self._resolve({*self.words_of(entry.include)} - {"List"}, visible)
            return [n for n in wanted if self._is_type_or_helper(n)], facts
        wanted, facts = self._resolve(entry.uses.split(), visible)
        return wanted, facts + entry.gives

    def _is_type_or_helper(self, number: int) -> bool:
        entry = self.index.entries[number]
        generated = self.index.headers[entry.header] == OPERATORS
        return not (generated or entry.include or entry.names[0].startswith("."))

    def _resolve(self, words: Iterable[str], visible: int) -> _Found:
        """Look words up in the headers that have a bit in `visible`, and expand macros."""
        entries = self.index.entries
        wanted, facts = [], []
        pending = list(seen := set(words))
        while pending:
            named, anywhere = self.meanings(word := pending.pop())
            wanted += anywhere
            for number in named:
                if not visible >> (entry := entries[number]).header & 1:
                    continue
                if entry.macro:
                    pending += (new := set(entry.uses.split()) - seen)
                    seen |= new
                else:
                    wanted.append(number)
            if word.endswith("::"):
                facts.append(word)
            if word.startswith(("PYBIND11_", "pybind11")):
                facts.append(PYBIND11)
        return wanted, facts

    def _meanings(self, word: str) -> tuple[list[int], list[int]]:
        """Return the entries that a word names, and those that count wherever they lie."""
        methods = self.by_name.get(word if word[0] == "." else f".{word}", [])
        if word[0] == ".":  # only a macro can stand for something else there
            named = self.by_name.get(word[1:], ())
            return [n for n in named if self.index.entries[n].macro], methods
        if "*" in word:  # a macro pastes something to it
            keys = fnmatch.filter(self.by_name, word)
        else:
            keys = [word, *(f"op {name}" for name in _operators(word))]
        headers = (f"<{name}>" for name, asks in outside.HEADERS.items() if asks.fullmatch(word))
        return self._entries(keys), methods + self._entries(headers)

    def _entries(self, keys: Iterable[str]) -> list[int]:
        return [number for key in keys for number in self.by_name.get(key, ())]


def _operators(word: str) -> Iterator[str]:
    """Yield the operators whose headers may declare a name, such as `add` for `add_out`."""
    if special := re.match(r"__i?([a-z]+)__", word):
        yield special[1]
    yield from (word[: match.start()] for match in re.finditer(r"(?<=[^_])_|$", word))
