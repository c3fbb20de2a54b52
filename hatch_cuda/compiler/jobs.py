"""How many compilers to run at once."""

import os

from hatch_cuda.settings import Settings


def count_jobs(settings: Settings) -> int:
    return settings.max_jobs or len(os.sched_getaffinity(0))
