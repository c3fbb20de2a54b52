"""The child process that tells `guest/intercept/side_by_side.py` how many compilers may run."""

from hatch_cuda.compiler.jobs import HEAVY, count_jobs
from hatch_cuda.guest.runtime import _protocol
from hatch_cuda.platforms.resources import read_limits
from hatch_cuda.settings import read_settings


def main() -> None:
    # No source has been read yet, so each counts as one that includes all of torch's headers.
    _protocol.send({"jobs": read_settings().max_jobs or count_jobs(read_limits(), [HEAVY])})
