"""The one exception for failures that a user can mend. Anything else is a bug of ours."""

import difflib
from collections.abc import Iterable


class Error(Exception):
    """Says what failed, why, and what to do next."""

    def __init__(self, what: str, cause: str, next_step: str) -> None:
        super().__init__(what, cause, next_step)
        self.what = what
        self.cause = cause
        self.next_step = next_step

    def __str__(self) -> str:
        cause, next_step = (
            text.replace("\n", "\n" + " " * 9) for text in (self.cause, self.next_step)
        )
        return f"{self.what}\n  cause: {cause}\n  next:  {next_step}"


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a next step for a misspelt `word`: its nearest match, else all the choices."""
    known = sorted(choices)
    if close := difflib.get_close_matches(word, known, n=1):
        return f"did you mean `{close[0]}`?"
    return f"use one of: {', '.join(known)}."
