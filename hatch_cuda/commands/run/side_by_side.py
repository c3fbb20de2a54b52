"""The child process that runs workers for several small extensions of a setup.py at the same time.

This only fills the cache, and reports no failure. setuptools then asks for each extension in its
own order, and whatever is missing or out of date by then is built again.
"""

import os
import queue
import signal
import sys
import threading

from hatch_cuda import console
from hatch_cuda.commands.run import worker
from hatch_cuda.compiler.jobs import HEAVY, count_jobs, share_jobs
from hatch_cuda.errors import Error
from hatch_cuda.guest.intercept import session
from hatch_cuda.guest.runtime import _protocol
from hatch_cuda.platforms import processes
from hatch_cuda.platforms.resources import read_limits
from hatch_cuda.settings import read_settings


def main() -> None:
    message = _protocol.receive()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # end at once; each worker ends with its parent
    if not processes.end_with_parent(message["parent"]):
        return
    requests = {request["call"]["name"]: request for request in message["requests"]}
    counts = {name: len(request["call"]["keys"]["sources"]) for name, request in requests.items()}
    try:
        # No source has been read yet, so each counts as one that includes all of torch's headers.
        jobs = read_settings().max_jobs or count_jobs(read_limits(), [HEAVY])
        shares = share_jobs(counts, jobs)
        if not shares:
            return
        worker.install_toolchain(requests[next(iter(shares))])  # or each worker would try to
    except Error as error:
        console.debug(f"the extensions are built one by one: {error.what}")
        return
    console.say(f"building {len(shares)} extensions side by side, with {jobs} jobs")
    _run_workers(requests, shares, jobs)


def _run_workers(
    requests: dict[str, _protocol.Message], shares: dict[str, int], free_jobs: int
) -> None:
    """Start each worker once its share of the jobs is free. After a failure, start no more."""
    failed = threading.Event()
    returned_jobs: queue.SimpleQueue[int] = queue.SimpleQueue()

    def run(name: str) -> None:
        try:
            reply = _protocol.ask_showing_output(
                session.tool_command("worker", sys.executable),
                {**requests[name], "parent": os.getpid()},
                env={**os.environ, "MAX_JOBS": str(shares[name])},
            )
            if "built" not in reply.answer:
                failed.set()
        finally:
            returned_jobs.put(shares[name])

    threads = []
    for name, jobs in shares.items():
        while free_jobs < jobs:
            free_jobs += returned_jobs.get()
        if failed.is_set():
            break
        free_jobs -= jobs
        threads.append(threading.Thread(target=run, args=[name]))
        threads[-1].start()
    for thread in threads:
        thread.join()
