"""Time fused attention beside NATTEN and FlexAttention, over windows, head dimensions and dilation.

NATTEN must be installed with its Hopper kernels, unless --no-natten is given. Its time is that of
its best tile shapes.
"""

import argparse
import functools
import importlib
import itertools
import json
import os
from pathlib import Path
from typing import Any

import harness
import torch
from harness import Function
from torch import Tensor
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

from hatch_cuda_kernels import neighborhood_attention

BATCH, SIDE, HEADS = 2, 128, 8
TOKENS = SIDE * SIDE
SECONDS = 0.005
"""For each timing."""


def flex(size: int, dilation: int) -> Function:
    """Return compiled FlexAttention with its default options, on tokens in row-major order."""
    # As tensors, the two numbers cause no recompilation. A shift, unlike a division, is cheap.
    window, shift = (
        torch.tensor(value, device="cuda", dtype=torch.int32)
        for value in (size, {1: 0, 2: 1}[dilation])
    )

    def in_window(batch: Tensor, head: Tensor, query: Tensor, key: Tensor) -> Tensor:
        inside = query >= 0
        for i, j in (query // SIDE, key // SIDE), (query % SIDE, key % SIDE):
            first = ((i >> shift) - (window >> 1)).clamp(min=0).minimum((SIDE >> shift) - window)
            inside = inside & ((i ^ j) & shift == 0)
            inside = inside & (j >> shift >= first) & (j >> shift < first + window)
        return inside

    mask = create_block_mask(in_window, None, None, TOKENS, TOKENS)

    def attend(*inputs: Tensor) -> Any:
        heads_first = (x.flatten(1, 2).transpose(1, 2) for x in inputs)
        out = compiled(flex_attention)(*heads_first, block_mask=mask)
        return out.transpose(1, 2).unflatten(1, (SIDE, SIDE))

    return attend


@functools.cache
def compiled(function: Function) -> Function:
    # Beyond its limit, torch would silently run the function uncompiled.
    torch._dynamo.config.recompile_limit = 64
    torch._dynamo.config.fail_on_recompile_limit_hit = True
    return torch.compile(function, dynamic=False)


def best_natten(inputs: list[Tensor], size: int, dilation: int) -> Function:
    def fastest(prepare: Any, functions: list[Any]) -> Any:
        return min(functions, key=lambda f: harness.device_time(prepare(f, inputs), SECONDS))

    natten = importlib.import_module("natten")
    base = functools.partial(natten.na2d, kernel_size=size, dilation=dilation, backend="hopper-fna")
    forward = [
        functools.partial(base, q_tile_shape=q, kv_tile_shape=kv, kernel_schedule=schedule)
        for (q, kv), schedule in natten.get_configs_for_cutlass_hopper_fna(*inputs)
    ]
    base = fastest(harness.forward, forward)
    backward = [
        functools.partial(base, backward_q_tile_shape=q, backward_kv_tile_shape=kv)
        for q, kv in natten.get_bwd_configs_for_cutlass_hopper_fna(*inputs)
    ]
    return fastest(harness.both, backward)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dims", nargs="+", type=int, default=[32, 64, 128])
    parser.add_argument("--windows", nargs="+", type=int, default=range(3, 64, 2))
    alone = parser.add_mutually_exclusive_group()
    alone.add_argument("--no-flex", action="store_true", help="time only NATTEN beside ours")
    alone.add_argument("--no-natten", action="store_true", help="time only FlexAttention")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    options = parser.parse_args()
    os.environ["HATCH_CUDA_MODE"] = "require"
    report = {"gpu": torch.cuda.get_device_name(), "torch": torch.__version__}
    if not options.no_natten:
        report["natten"] = importlib.import_module("natten").__version__
    rows = []
    for dim, dilation, size in itertools.product(options.dims, (1, 2), options.windows):
        shape = BATCH, SIDE, SIDE, HEADS, dim
        inputs = [torch.randn(shape, device="cuda").half().requires_grad_() for _ in "qkv"]
        ours = functools.partial(
            neighborhood_attention, kernel_size=size, heads_last=True, dilation=dilation
        )
        functions: dict[str, Function] = {"ours": ours}
        if not options.no_natten:
            functions["rival"] = best_natten(inputs, size, dilation)
        if not options.no_flex:
            functions["flex"] = flex(size, dilation)
        for prepare in harness.forward, harness.both:
            calls = {name: prepare(function, inputs) for name, function in functions.items()}
            times = {name: harness.device_time(call, SECONDS) for name, call in calls.items()}
            result = calls.pop("ours")()
            difference = max(harness.distance(result, call()) for call in calls.values())
            row = {"dim": dim, "dilation": dilation, "window": size, "pass": prepare.__name__}
            rows.append(row | {"times": times, "difference": difference})
            cells = (f"{name} {time:.0f}" for name, time in times.items())
            print(*row.values(), *cells, f"differs by {difference:.0e}", flush=True)
        if options.json:
            options.json.write_text(json.dumps(report | {"rows": rows}) + "\n")


if __name__ == "__main__":
    main()
