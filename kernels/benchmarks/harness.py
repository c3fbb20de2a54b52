"""What a benchmark case is, and how a call is timed."""

import functools
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

Function = Callable[..., Any]


@dataclass(frozen=True)
class Case:
    """One row of the table. A family's file lists its own in `CASES`."""

    id: str
    """Unique among all families, such as `B1` or `N1-qk`."""
    operator: str
    inputs: Callable[[], Sequence[Any]]
    """Makes the arguments on the GPU. Those that require grad are differentiated."""
    ours: Function
    reference: Function | None
    megabytes: float
    """The least traffic of the forward pass: each input read once, each result written once."""
    megabytes_both: float | None = None
    """The same for forward plus backward, which is timed only if this is given."""
    others: Mapping[str, Function] = field(default_factory=dict)
    """Further columns, by name."""
    compiles: bool = True
    """False where `torch.compile` of the reference would take minutes."""
    host: bool = False
    """True for a case so small that the host's time for a call is also measured."""


def tensors(value: Any) -> list[Tensor]:
    values = value if isinstance(value, tuple | list) else [value]
    return [item for item in values if isinstance(item, Tensor)]


def distance(ours: Any, theirs: Any) -> float:
    """Return the largest relative L2 distance between two lists of results; 1 for a shape."""
    pairs = list(zip(tensors(ours), tensors(theirs), strict=True))
    if any(a.shape != b.shape for a, b in pairs):
        return 1.0
    norms = [(a.float() - b.float()).norm() / b.float().norm().clamp_min(1e-30) for a, b in pairs]
    return float(torch.stack(norms).detach().max())


def forward(function: Function, arguments: Sequence[Any]) -> Callable[[], Any]:
    detached = [item.detach() if isinstance(item, Tensor) else item for item in arguments]
    return lambda: function(*detached)


def both(function: Function, arguments: Sequence[Any]) -> Callable[[], Any]:
    """Return a call of the forward and the backward pass, which gives the gradients."""
    leaves = [item for item in tensors(arguments) if item.requires_grad]

    def results() -> list[Tensor]:
        return [item for item in tensors(function(*arguments)) if item.requires_grad]

    torch.manual_seed(1)
    grads = [
        torch.empty_like(item).copy_(torch.randn(item.shape, device=item.device))
        for item in results()
    ]
    return lambda: torch.autograd.grad(results(), leaves, grads)


def copy(megabytes: float) -> Callable[[], Any]:
    """Return a device copy that reads and writes `megabytes` in all."""
    source = torch.rand(max(1, int(megabytes * 1e6 / 8)), device="cuda")
    target = torch.empty_like(source)
    return lambda: target.copy_(source)


@functools.cache
def _cache_filler() -> Tensor:
    return torch.rand(torch.cuda.get_device_properties().L2_cache_size, device="cuda")


def device_time(call: Callable[[], Any], budget: float = 0.05) -> float:
    """Return the median microseconds of 5 to 30 calls, which take about `budget` seconds.

    Each call starts with a cold L2. The GPU spins while the host queues it, which hides the host's
    time unless the call synchronises.
    """
    filler = _cache_filler()
    call()
    torch.cuda.synchronize()
    began = time.perf_counter()
    call()
    queued = time.perf_counter() - began
    torch.cuda.synchronize()
    repeats = min(30, max(5, int(budget / (time.perf_counter() - began))))
    spin_cycles = int(2e9 * min(1.5 * queued + 2e-4, 0.02))
    events = []
    for _ in range(repeats):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(spin_cycles)
        filler.sum()  # A write would leave dirty lines for the timed call to evict.
        start.record()
        call()
        end.record()
        events.append((start, end))
    torch.cuda.synchronize()
    return float(1e3 * statistics.median(start.elapsed_time(end) for start, end in events))


def host_times(calls: Mapping[str, Callable[[], Any]], repeats: int = 200) -> dict[str, float]:
    """Return the wall-clock microseconds of one small call among many: the median of 15 rounds.

    The calls take turns, since a host's speed drifts.
    """
    times: dict[str, list[float]] = {name: [] for name in calls}
    for name, call in list(calls.items()) * 15:
        torch.cuda.synchronize()
        began = time.perf_counter()
        for _ in range(repeats):
            call()
        times[name].append((time.perf_counter() - began) / repeats)
    return {name: 1e6 * statistics.median(rounds) for name, rounds in times.items()}
