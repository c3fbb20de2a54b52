"""The error that a program gets when its build fails."""

from __future__ import annotations

import contextlib
import functools
import sys
from typing import Any, Iterator

from ..runtime._errors import Error
from ..shared import console


class BuildError(Error, RuntimeError):
    """Programs expect a RuntimeError from a build that failed."""

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled error may reach a process outside `run`, which cannot import this class.
        return RuntimeError, (str(self),)


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    """Print an `Error` at once, since programs may swallow it, and raise it as a `BuildError`."""
    try:
        yield
    except Error as error:
        console.say(f"error: {error}")
        _hide_tracebacks()
        raise BuildError(*error.args) from None


@functools.lru_cache(maxsize=None)
def _hide_tracebacks() -> None:
    """Have Python print no traceback for a `BuildError`, whose message is already shown."""
    show = sys.excepthook

    def excepthook(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
        if not isinstance(error, BuildError):
            show(kind, error, traceback)

    sys.excepthook = excepthook
