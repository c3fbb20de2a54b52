"""Find the URL from which an isolated build can install this hatch-cuda, which is not on PyPI."""

import importlib.metadata
import json
import urllib.parse
import urllib.request
from pathlib import Path

NAME = "hatch-cuda"
NOT_ON_PYPI = "hatch-cuda is not on PyPI: in build-system.requires, add `@ URL` to its name"


def hook_requirement(given: str | None) -> str:
    """Return the entry for `build-system.requires`: just the name if no source is known."""
    if given:
        url = given if "://" in given else Path(given).expanduser().resolve().as_uri()
    else:
        url = _installed_from() or _checkout() or ""
    return f"{NAME} @ {url}" if url else NAME


def _installed_from() -> str | None:
    """Return the URL that the installer recorded, unless it is a local path that is gone.

    The format: https://packaging.python.org/specifications/direct-url-data-structure/
    """
    try:
        origin = json.loads(
            importlib.metadata.distribution(NAME).read_text("direct_url.json") or ""
        )
    except (importlib.metadata.PackageNotFoundError, ValueError):
        return None
    url: str = origin["url"]
    parts = urllib.parse.urlsplit(url)
    if parts.scheme == "file" and not Path(urllib.request.url2pathname(parts.path)).exists():
        return None
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if "subdirectory" in origin:
        url += f"#subdirectory={origin['subdirectory']}"
    return url


def _checkout() -> str | None:
    """Return the URL of the source tree that this code runs from, if it runs from one."""
    folder = Path(__file__).parents[3]
    is_checkout = (folder / "pyproject.toml").is_file() and folder.name != "site-packages"
    return folder.as_uri() if is_checkout else None
