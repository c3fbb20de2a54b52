"""Decide how many compilers to run at once, from the cores and the free memory."""

from collections.abc import Mapping, Sequence

from hatch_cuda.platforms.resources import Limits

# The peak memory of one compiler in bytes, with a margin.
HEAVY = 3 * 2**30  # for a source that includes all of torch's headers
LIGHT = 2**30  # for any other source


def count_jobs(limits: Limits, needs: Sequence[int]) -> int:
    """Return the most jobs that fit in memory, even if the largest of `needs` run together.

    `needs` has the bytes that each compile needs. Jobs beyond those count as the largest need.
    """
    largest_first = sorted(needs, reverse=True)
    largest_first += [max(needs, default=0)] * limits.cores
    count, total = 0, 0
    for need in largest_first[: limits.cores]:
        total += need
        if total > limits.memory:
            break
        count += 1
    return max(1, count)


def share_jobs(source_counts: Mapping[str, int], jobs: int) -> dict[str, int]:
    """Return the jobs for each module that is worth building beside another, largest first.

    Each gets a job for each source, and its share of any spare jobs for its architectures.
    """
    small = {name: count for name, count in source_counts.items() if count < jobs}
    if len(small) < 2 or sum(sorted(small.values())[:2]) > jobs:
        return {}
    total = sum(small.values())
    largest_first = sorted(small, key=small.__getitem__, reverse=True)
    return {name: max(small[name], jobs * small[name] // total) for name in largest_first}
