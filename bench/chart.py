#!/usr/bin/env python3
"""Draws the README's chart from the summary table of the page on performance.

usage: bench/chart.py < docs/performance.md > docs/ratios.svg
"""

import math
import re
import sys

ONE = 420  # Where a ratio of one lies.
DECADE = 130
ROW = 24

summary = sys.stdin.read().split("\n## Summary\n")[1].split("\n## ")[0]
rows = re.findall(r"^\| (.+) \| (.+) \| ([\d.]+) \|$", summary, re.MULTILINE)
height = ROW * len(rows) + 36
print(f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{height}" ', end="")
print('font-family="sans-serif" font-size="13">\n<rect width="100%" height="100%" fill="white"/>')
for index, (what, peer, ratio) in enumerate(rows, 1):
    y = ROW * index
    left, right = sorted([ONE, ONE + DECADE * math.log10(float(ratio))])
    print(f'<text x="{ONE - 20}" y="{y}" text-anchor="end">{what}, beside {peer}</text>')
    print(f'<rect x="{left:.1f}" y="{y - 13}" width="{right - left:.1f}" height="16" ', end="")
    print(
        f'fill="#c2571a"/>\n<text x="{right + 6:.1f}" y="{y}">{ratio}\N{MULTIPLICATION SIGN}</text>'
    )
print(f'<path d="M{ONE} 6V{height - 26}" stroke="black"/>')
print(f'<text x="{ONE}" y="{height - 8}">Kiln\'s speed over the peer\'s, on a log scale</text>')
print("</svg>")
