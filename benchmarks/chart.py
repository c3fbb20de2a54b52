"""Draw the cold CPU times in a file from `build.py --json`, as SVG on standard output."""

import json
import sys
from html import escape
from pathlib import Path

LEFT, BARS, ROW, TOP = 190, 400, 36, 40
SIDES = {"cpp_extension": "#9aa0a6", "cold": "#1a73e8"}


def draw(results: list[dict]) -> str:
    scale = BARS / max(result["costs"][side]["cpu"] for result in results for side in SIDES)
    width, height = LEFT + BARS + 70, TOP + ROW * len(results)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="22">CPU seconds, cold: <tspan fill="#5f6368">cpp_extension</tspan> '
        f'and <tspan fill="{SIDES["cold"]}">hatch-cuda</tspan></text>',
    ]
    for row, result in enumerate(results):
        top, name = TOP + ROW * row, escape(result["project"])
        parts.append(f'<text x="{LEFT - 8}" y="{top + 17}" text-anchor="end">{name}</text>')
        for y, (side, colour) in zip((top, top + 14), SIDES.items(), strict=True):
            seconds = result["costs"][side]["cpu"]
            bar = round(seconds * scale)
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{bar}" height="12" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + bar + 5}" y="{y + 10}">{seconds:.0f}</text>')
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(draw([json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]))
