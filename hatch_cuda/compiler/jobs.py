"""How many compilers to run at once: what the cores and the free memory allow."""

import itertools
import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

# Peak memory of one compiler, with some room: with all of torch's headers, and without.
HEAVY = 3 * 2**30
LIGHT = 2**30


class Limits(NamedTuple):
    cores: int
    memory: float
    """Bytes that are free for the compilers."""


def count_jobs(limits: Limits, needs: Sequence[int]) -> int:
    """Return a number of jobs at which even the hungriest of `needs` fit side by side."""
    padded = itertools.chain(sorted(needs, reverse=True), itertools.repeat(max(needs, default=0)))
    totals = itertools.accumulate(itertools.islice(padded, limits.cores))
    return max(1, sum(total <= limits.memory for total in totals))


def read_limits(root: Path = Path("/")) -> Limits:
    """Take the tightest of the machine's limits and those of each control group above us."""
    cores = [len(os.sched_getaffinity(0))]
    memory = [_field(root / "proc/meminfo", "MemAvailable:", math.inf) * 1024]
    for group in _control_groups(root):
        quota, period = [*_numbers(group / "cpu.max"), 0, 0][:2]
        if not period:
            old = (_numbers(group / f"cpu.cfs_{name}_us") for name in ("quota", "period"))
            quota, period = [*itertools.chain(*old), 0, 0][:2]
        if quota > 0 and period:
            cores.append(math.ceil(quota / period))
        # The files that a group has read count as used, but give way.
        stat = group / "memory.stat"
        held = _field(stat, "anon", _field(stat, "total_rss", 0))
        held += _field(stat, "shmem", 0)
        for name in "memory.max", "memory.high", "memory.limit_in_bytes":
            memory += (limit - held for limit in _numbers(group / name))
    return Limits(min(cores), min(memory))


def _control_groups(root: Path) -> Iterator[Path]:
    """Version 2 has one tree, version 1 a tree for each controller. A container sees the top."""
    for controllers, name in re.findall(
        r"(?m)^\d+:([^:]*):/(.*)", _text(root / "proc/self/cgroup")
    ):
        if not controllers or {"cpu", "memory"} & {*controllers.split(",")}:
            tree = root / "sys/fs/cgroup" / controllers
            yield from (tree / part for part in (Path(name), *Path(name).parents))


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="surrogateescape")
    except OSError:
        return ""


def _numbers(file: Path) -> list[int]:
    """`max`, which stands for no limit, is no number."""
    return [int(word) for word in re.findall(r"-?\d+", _text(file))]


def _field(file: Path, name: str, default: float) -> float:
    found = re.search(rf"(?m)^{name}\s+(\d+)", _text(file))
    return int(found[1]) if found else default
