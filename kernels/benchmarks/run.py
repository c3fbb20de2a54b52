"""Time the installed hatch_cuda_kernels on the GPU. Times are microseconds."""

import argparse
import contextlib
import fnmatch
import importlib
import json
import os
import runpy
import sys
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import harness
import torch
import torch._inductor.exc
from harness import Case, Function

FAMILIES = ("activation", "resampling", "voxels", "attention")
COLUMNS = ("ours", "copy", "rival", "eager", "compiled", "others")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=FAMILIES, help=", ".join(FAMILIES))
    parser.add_argument("--cases", nargs="+", default=["*"], help="ids, or globs such as 'N1*'")
    parser.add_argument("--random", type=int, metavar="SEED", help="time random shapes instead")
    parser.add_argument("--count", type=int, default=300, help="of random shapes")
    parser.add_argument("--columns", nargs="+", default=COLUMNS, choices=COLUMNS)
    parser.add_argument(
        "--quick", dest="columns", action="store_const", const=COLUMNS[:3], help="ours, copy, rival"
    )
    parser.add_argument(
        "--rivals",
        metavar="FILE",
        help="a Python file whose dict RIVALS maps ids or operators to functions",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    return parser.parse_args()


def contenders(case: Case, columns: list[str], rival: Function | None) -> dict[str, Function]:
    functions = {"ours": case.ours, "rival": rival, "eager": case.reference}
    if "compiled" in columns and case.compiles and case.reference:
        # Cases share references, and torch would silently run all but the first few uncompiled.
        torch._dynamo.config.recompile_limit = 256
        torch._dynamo.config.fail_on_recompile_limit_hit = True
        functions["compiled"] = torch.compile(case.reference, dynamic=False)
    chosen = {name: item for name, item in functions.items() if item and name in columns}
    return chosen | (dict(case.others) if "others" in columns else {})


def difference(case: Case, rival: Function, prepare: Callable[..., Callable[[], Any]]) -> float:
    outcomes = []
    for function in (case.ours, rival):
        torch.manual_seed(0)
        arguments = case.inputs()
        results = prepare(function, arguments)()
        # An operator without results changes its arguments.
        outcomes.append(arguments if results is None else results)
    return harness.distance(*outcomes)


def host_times(case: Case, functions: Mapping[str, Function]) -> dict[str, list[float]]:
    """Return each function's time on the host for a forward pass: untracked, then with autograd."""
    arguments = case.inputs()
    plain = harness.host_times({n: harness.forward(f, arguments) for n, f in functions.items()})
    tracked = harness.host_times({n: partial(f, *arguments) for n, f in functions.items()})
    cells = (f"  {name} {plain[name]:.1f} / {tracked[name]:.1f}" for name in functions)
    print(f"{case.id:12} {'host':8}", *cells, sep="", flush=True)
    return {name: [plain[name], tracked[name]] for name in functions}


def measure(
    case: Case, columns: list[str], rival: Function | None, copy_rate: float
) -> list[dict[str, Any]]:
    functions = contenders(case, columns, rival)
    passes = ((harness.forward, case.megabytes), (harness.both, case.megabytes_both))
    rows = []
    for prepare, megabytes in passes:
        if megabytes is None:
            continue
        torch.manual_seed(0)
        arguments = case.inputs()
        times = {}
        for name, function in functions.items():
            # Inductor cannot compile every reference's backward pass.
            with contextlib.suppress(torch._inductor.exc.InductorError):
                times[name] = harness.device_time(prepare(function, arguments))
        if "copy" in columns:
            times["copy"] = harness.device_time(harness.copy(megabytes))
        row = {"id": case.id, "operator": case.operator, "pass": prepare.__name__}
        rows.append(row | {"megabytes": megabytes, "times": times})
        line = f"{case.id:12} {prepare.__name__:8}"
        line += "".join(f"  {name} {time:8.1f}" for name, time in times.items())
        if "ours" in times and megabytes:
            line += f"  {megabytes / times['ours'] / copy_rate:4.0%} of copy bandwidth"
        if rival and "rival" in times:
            rows[-1]["difference"] = difference(case, rival, prepare)
            line += f"  differs from the rival by {rows[-1]['difference']:.1e}"
        print(line, flush=True)
    if case.host:
        rows[0]["host"] = host_times(case, functions)
    return rows


def main() -> None:
    options = parse_arguments()
    if not torch.cuda.is_available():
        sys.exit("The benchmarks need an NVIDIA GPU, and torch sees none.")
    os.environ["HATCH_CUDA_MODE"] = "require"
    rivals: Mapping[str, Function] = (
        runpy.run_path(options.rivals)["RIVALS"] if options.rivals else {}
    )
    if options.random is None:
        found = [case for name in options.families for case in importlib.import_module(name).CASES]
    else:
        found = importlib.import_module("shapes").random_cases(options.random, options.count)
        options.columns = ["ours", "rival"]
    cases = [c for c in found if any(fnmatch.fnmatch(c.id, pattern) for pattern in options.cases)]
    if not cases:
        sys.exit(f"No case matches {' '.join(options.cases)}.")
    copy_rate = 4000 / harness.device_time(harness.copy(4000))
    gpu = torch.cuda.get_device_name()
    print(f"{gpu}, torch {torch.__version__}; a large copy moves {copy_rate:.2f} TB/s")
    rows: list[dict[str, Any]] = []
    report = {"version": 1, "gpu": gpu, "torch": torch.__version__, "copy_rate": copy_rate}
    report["seed"] = options.random
    failed = []
    for case in cases:
        try:
            rival = rivals.get(case.id) or rivals.get(case.operator)
            rows += measure(case, options.columns, rival, copy_rate)
        except Exception:  # One case's failure should not cost the rest of a long run.
            traceback.print_exc()
            failed.append(case.id)
        if options.json:
            options.json.write_text(json.dumps(report | {"rows": rows}, indent=1) + "\n")
    if failed:
        sys.exit(f"Failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
