"""Build the small extensions of one setup.py at the same time, on cores that would be idle.

This only fills the cache. setuptools then asks for each extension in its own order, and whatever
is missing or out of date by then is built again. So one extension may still link against another.
"""

from __future__ import annotations

import queue
import threading
from pathlib import Path
from typing import Any

from ..runtime import _protocol
from ..runtime._errors import Error
from ..shared import console
from . import client, session
from .call import Call


def build_ahead(calls: list[Call], outputs: list[Path], torch: Any) -> dict[str, Error]:
    """Return the compile errors by module. Unlike a link error, no order of builds avoids them.

    `outputs` are the files that setuptools is about to make.
    """
    # A call that searches among those files could find another library while they are missing.
    folders = {output.parent.resolve() for output in outputs}
    calls = [call for call in calls if folders.isdisjoint(map(Path.resolve, call.library_folders))]
    if len(calls) < 2:
        return {}
    missing = [call for call in calls if not client.is_cached(call, torch)]
    if len(missing) < 2:
        return {}
    free_jobs = _count_jobs()
    shares = share_jobs({call.name: len(call.sources) for call in missing}, free_jobs)
    if not shares:
        return {}
    console.say(f"building {len(shares)} extensions side by side, with {free_jobs} jobs")
    by_name = {call.name: call for call in missing}
    errors: dict[str, Error] = {}
    returned_jobs: queue.SimpleQueue[int] = queue.SimpleQueue()

    def build(name: str) -> None:
        try:
            client.build(by_name[name], torch, jobs=shares[name])
        except Error as error:
            errors[name] = error
        finally:
            returned_jobs.put(shares[name])

    threads = []
    for name, jobs in shares.items():
        while free_jobs < jobs:
            free_jobs += returned_jobs.get()
        if errors:
            break
        free_jobs -= jobs
        # After Ctrl-C the program does not wait for a daemon, and a worker ends with the program.
        threads.append(threading.Thread(target=build, args=[name], daemon=True))
        threads[-1].start()
    for thread in threads:
        thread.join()
    return {name: error for name, error in errors.items() if error.code == "compile-failed"}


def share_jobs(source_counts: dict[str, int], jobs: int) -> dict[str, int]:
    """Return the jobs for each module that is worth building beside another, largest first.

    Each gets a job for each source, and its share of any spare jobs for its architectures.
    """
    small = {name: count for name, count in source_counts.items() if count < jobs}
    if len(small) < 2 or sum(sorted(small.values())[:2]) > jobs:
        return {}
    total = sum(small.values())
    largest_first = sorted(small, key=small.__getitem__, reverse=True)
    return {name: max(small[name], jobs * small[name] // total) for name in largest_first}


def _count_jobs() -> int:
    """Ask the tool, which can read the machine's limits. Without an answer there is one job."""
    command = session.tool_command("job_count")
    reply = _protocol.ask(command, {}, timeout=None, env=session.own_environment())
    return int(reply.answer.get("jobs", 1))
