"""Time the host's work for one call of a declared operator, and of the same kernel behind pybind11.

First install the project `scaled`, which is beside this file. Without a GPU, CPU kernels are timed.
"""

import contextlib
import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
ROUNDS, CALLS = 41, 200

scaled, bound, ops = map(importlib.import_module, ("scaled", "scaled.bound", "scaled.ops"))


def forward(ctx: Any, x: Tensor, weight: Tensor, gain: float) -> Any:
    ctx.save_for_backward(x, weight)
    ctx.gain = gain
    return bound.scale(x, weight, gain)


def by_hand(forward: Callable[..., Any]) -> Any:
    methods = {"forward": staticmethod(forward), "backward": staticmethod(scaled.backward)}
    function: Any = type("Scale", (torch.autograd.Function,), methods)
    return function.apply


def microseconds(functions: dict[str, Any], requires_grad: bool) -> dict[str, float]:
    """Return each function's median time. They take turns, since a host's speed drifts."""
    x, weight = (torch.rand(s, device=DEVICE, requires_grad=requires_grad) for s in [(2, 8), 8])
    times: dict[str, list[float]] = {name: [] for name in functions}
    for name, function in list(functions.items()) * ROUNDS:
        function(x, weight, 2.0).sum().item()  # waits for the GPU
        began = time.perf_counter()
        for _ in range(CALLS):
            function(x, weight, 2.0)
        times[name].append(1e6 * (time.perf_counter() - began) / CALLS)
    return {name: statistics.median(rounds) for name, rounds in times.items()}


def main() -> None:
    casting = torch.amp.custom_fwd(forward, device_type=DEVICE, cast_inputs=torch.float32)
    cases: list[tuple[str, bool, Any, Any]] = [
        ("no gradients", False, contextlib.nullcontext(), by_hand(forward)),
        ("gradients", True, contextlib.nullcontext(), by_hand(forward)),
        ("and autocast", True, torch.autocast(DEVICE), by_hand(casting)),
    ]
    print(f"µs on {DEVICE}, torch {torch.__version__}")
    for title, requires_grad, context, rival in cases:
        functions = {"declared": ops.scale, "Function": rival, "pybind11 alone": bound.scale}
        with context:
            times = microseconds(functions, requires_grad)
        print(f"{title:14}", *(f"{name} {value:5.1f}" for name, value in times.items()), sep="   ")


if __name__ == "__main__":
    main()
