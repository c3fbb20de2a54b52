"""Describe the running Python as JSON. Run by path in any interpreter, so it stands alone."""

import importlib.util
import json
import os
import sys
import sysconfig


def _raw(path: "str | None") -> str:
    """Send a path's bytes: the reader may have another file system encoding."""
    return os.fsencode(path or "").hex()


def describe() -> "dict[str, object]":
    torch = importlib.util.find_spec("torch")
    return {
        "executable": _raw(sys.executable),
        "version": list(sys.version_info[:3]),
        "implementation": sys.implementation.name,
        "abiflags": getattr(sys, "abiflags", ""),
        "suffix": sysconfig.get_config_var("EXT_SUFFIX"),
        "include": _raw(sysconfig.get_config_var("INCLUDEPY")),
        "multiarch": sysconfig.get_config_var("MULTIARCH"),
        # A folder called torch that is no package has no origin.
        "torch": _raw(torch.origin if torch else None),
    }


if __name__ == "__main__":
    del sys.path[0]  # this folder, whose modules must not hide the standard library's
    print(json.dumps(describe()))
