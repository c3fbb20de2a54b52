"""Turn the JSON of run.py and windows.py into the tables and the chart of docs/kernels.md."""

import argparse
import itertools
import json
import math
import re
import statistics
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

Report = dict[str, Any]
Row = dict[str, Any]

RESULTS = Path(__file__).with_name("results")
DOCS = Path(__file__).resolve().parents[1] / "docs"
PASSES = {"forward": "Forward", "both": "Forward and backward"}
# Below this, the original's time is mostly the cost of a launch.
LARGE_US = 50
# In the order in which shapes.py takes them.
RANDOM_FAMILIES = "Activation", "`upfirdn2d`", "`filtered_lrelu`", "Voxels", "Attention"


def grouped(report: Report, key: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in report["rows"]:
        groups.setdefault(row[key], []).append(row)
    return groups


def ratio(row: Row, slower: str, faster: str) -> float | None:
    times = row["times"]
    return times[slower] / times[faster] if slower in times and faster in times else None


def ratios(rows: list[Row], slower: str, faster: str) -> list[float]:
    """Return the ratio of the two times for each row that has both."""
    values = (ratio(row, slower, faster) for row in rows)
    return [value for value in values if value]


def in_pass(rows: list[Row], name: str) -> list[Row]:
    return [row for row in rows if row["pass"] == name]


def random_table(report: Report) -> str:
    """Return the geometric means of each family, and its worst timing of a large case."""
    lines = [
        f"| Speed-up over the original | Shapes | {' | '.join(PASSES.values())} | All "
        f"| Where it takes over {LARGE_US} µs | The least of those |",
        "| --- |" + " --: |" * 6,
    ]
    families: dict[str, list[Row]] = {name: [] for name in RANDOM_FAMILIES}
    for row in report["rows"]:
        number = int(row["id"].partition(":")[0])
        families[RANDOM_FAMILIES[number % len(families)]].append(row)
    for title, rows in (families | {"**All**": report["rows"]}).items():
        large = [row for row in rows if row["times"]["rival"] > LARGE_US]
        groups = [in_pass(rows, name) for name in PASSES] + [rows, large]
        gains = [statistics.geometric_mean(ratios(group, "rival", "ours")) for group in groups]
        cells = (f"{gain:.2f}" for gain in [*gains, min(ratios(large, "rival", "ours"))])
        lines.append(f"| {title} | {len(groups[0])} | {' | '.join(cells)} |")
    return "\n".join(lines)


def window_table(*reports: Report) -> str:
    """Return the least speed-up in each range of windows, with or without dilation."""
    spans = [(3, 7), (9, 15), (17, 31), (33, 63)]
    titles = (f"{low} to {high}" for low, high in spans)
    lines = [f"| Over | Head size | {' | '.join(titles)} |", "| --- |" + " --: |" * 5]
    rivals = {"rival": "NATTEN", "flex": "FlexAttention"}
    for report, (column, title) in itertools.product(reports, rivals.items()):
        if column not in report["rows"][0]["times"]:
            continue
        for dim, rows in grouped(report, "dim").items():
            cells = []
            for low, high in spans:
                chosen = [row for row in rows if low <= row["window"] <= high]
                least = (min(ratios(in_pass(chosen, name), column, "ours")) for name in PASSES)
                cells.append(" / ".join(f"{gain:.1f}" for gain in least))
            lines.append(f"| {title} | {dim} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _span(gains: list[float]) -> str:
    if not gains:
        return ""
    low, high = f"{min(gains):.1f}", f"{max(gains):.1f}"
    return low if low == high else f"{low} to {high}"


def operator_table(report: Report) -> str:
    """Return each operator's least and greatest speed-up over its cases."""
    lines = [
        "| Operator | Cases | Over the original: forward | with backward "
        "| Over `torch.compile`: forward | with backward |",
        "| --- |" + " --: |" * 5,
    ]
    for operator, rows in grouped(report, "operator").items():
        cells = [f"`{operator}`", str(len({row["id"] for row in rows}))]
        for column in "rival", "compiled":
            cells += [_span(ratios(in_pass(rows, name), column, "ours")) for name in PASSES]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _microseconds(time: float | None) -> str:
    if time is None:
        return "-"
    return f"{time:.1f}" if time < 100 else f"{time:.0f}"


def _cells(row: Row, copy_rate: float) -> list[str]:
    times, gain = row["times"], ratio(row, "rival", "ours")
    return [
        _microseconds(times["ours"]),
        _microseconds(times.get("rival")),
        f"{gain:.1f}" if gain else "-",
        *(_microseconds(times.get(name)) for name in ("eager", "compiled", "flex", "copy")),
        f"{100 * row['megabytes'] / times['ours'] / copy_rate:.0f}",
    ]


def case_table(report: Report) -> str:
    """Return every time of every case, as forward / forward and backward."""
    titles = "Ours", "Original", "Speed-up", "Eager", "Compiled", "Flex", "Copy", "% of copy rate"
    lines = [
        f"| Case | Operator | {' | '.join(titles)} |",
        "| --- | --- |" + " --: |" * len(titles),
    ]
    for name, rows in grouped(report, "id").items():
        columns = zip(*(_cells(row, report["copy_rate"]) for row in rows), strict=True)
        cells = ("" if set(column) == {"-"} else " / ".join(column) for column in columns)
        lines.append(f"| {name} | `{rows[0]['operator']}` | {' | '.join(cells)} |")
    return "\n".join(lines)


def host_table(report: Report) -> str:
    columns = {"ours": "Ours", "rival": "Original", "compiled": "Compiled"}
    lines = [
        f"| Operator | {' | '.join(columns.values())} |",
        "| --- |" + " --: |" * len(columns),
    ]
    for row in report["rows"]:
        if host := row.get("host"):
            cells = (" / ".join(map(_microseconds, host.get(name, []))) for name in columns)
            lines.append(f"| `{row['operator']}` | {' | '.join(cells)} |")
    return "\n".join(lines)


def chart(report: Report) -> str:
    """Return an SVG of each contender's speed over the original's, on a logarithmic axis."""
    marks = {
        "copy": ("device copy", 'r="3.5" fill="none" stroke="#555"'),
        "compiled": ("torch.compile", 'r="3" fill="#e69f00"'),
        "ours": ("ours", 'r="4" fill="#0072b2"'),
    }
    operators = grouped(report, "operator")
    left, top, panel, step, octaves = 180, 70, 400, 15, 7
    width, bottom = left + 2 * panel, top + step * len(operators)

    def text(x: float, y: float, content: str, anchor: str = "middle") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(content)}</text>'

    def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
        return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'

    def dot(x: float, y: float, column: str) -> str:
        return f'<circle cx="{x:.0f}" cy="{y:.0f}" {marks[column][1]}/>'

    def position(name: str, speed: float) -> float:
        octave = max(-octaves, min(octaves, math.log2(speed)))
        return left + panel * (list(PASSES).index(name) + 0.5 + 0.45 * octave / octaves)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 10}" '
        'font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(left, 16, f"Speed relative to the original, {report['gpu']}", "start"),
    ]
    for n, (column, (title, _)) in enumerate(reversed(marks.items())):
        x: float = left + panel + 100 * n
        parts += [dot(x, 12, column), text(x + 8, 16, title, "start")]
    for name, title in PASSES.items():
        parts.append(text(position(name, 1), top - 28, title))
        for octave in range(1 - octaves, octaves, 2):
            x = position(name, 2**octave)
            label = f"{2**octave}x" if octave >= 0 else f"1/{2**-octave}"
            parts += [
                text(x, top - 12, label),
                line(x, top - 8, x, bottom, "#ddd" if octave else "#000"),
            ]
    for n, (operator, rows) in enumerate(operators.items()):
        y = top + step * n
        parts.append(text(left - 8, y + 4, operator, "end"))
        for name in PASSES:
            places = {}
            for column in marks:
                if speeds := ratios(in_pass(rows, name), "rival", column):
                    places[column] = position(name, statistics.geometric_mean(speeds))
            if "ours" in places:
                parts.append(line(position(name, 1), y, places["ours"], y, "#0072b2"))
            parts += (dot(x, y, column) for column, x in places.items())
    return "\n".join([*parts, "</svg>", ""])


def read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def pages() -> dict[Path, str]:
    """Return the text that each file should have."""
    report = read(RESULTS / "fixed.json")
    blocks = {
        "random": random_table(read(RESULTS / "random.json")),
        "windows": window_table(read(RESULTS / "windows.json"), read(RESULTS / "flex.json")),
        "operators": operator_table(report),
        "host": host_table(report),
    }
    page = (DOCS / "kernels.md").read_text(encoding="utf-8")
    for name, block in blocks.items():
        marked = re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        assert marked, f"docs/kernels.md has lost its marker for the {name}"
        page = f"{page[: marked.start(1)]}\n{block}\n\n{page[marked.end(1) :]}"
    return {DOCS / "kernels.md": page, DOCS / "kernels.svg": chart(report)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "results",
        nargs="?",
        type=Path,
        help=f"print this run; else put {RESULTS.name}/ in the docs",
    )
    results = parser.parse_args().results
    if not results:
        for path, content in pages().items():
            path.write_text(content, encoding="utf-8")
        return
    report = read(results)
    if "window" in report["rows"][0]:
        print(window_table(report))
    elif report.get("seed") is not None:
        print(random_table(report))
    else:
        print(operator_table(report), host_table(report), case_table(report), sep="\n\n")


if __name__ == "__main__":
    main()
