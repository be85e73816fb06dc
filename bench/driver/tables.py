"""Compares two contestants' figures, and prints the comparison as Markdown."""

import re
import statistics
from dataclasses import dataclass
from typing import Literal

from .results import Figure, Key, Results

PEAK = "peak"
"""The contestant that measures the machine's limits. Its benchmarks are named after the units."""


@dataclass(frozen=True)
class Column:
    heading: str
    contestant: str
    variant: str = "plain"

    def figure(self, results: Results, benchmark: str) -> Figure | None:
        return results.figures.get(Key(self.contestant, self.variant, benchmark))


@dataclass(frozen=True)
class Table:
    """`kind` is "speed" for their figure over ours, or "cost" for ours over theirs."""

    title: str
    kind: Literal["speed", "cost"]
    ours: Column
    theirs: Column
    only: str = ""
    """A pattern for the start of the benchmarks' names."""

    def rows(self, results: Results) -> dict[str, Figure]:
        return {
            key.benchmark: figure
            for key, figure in results.figures.items()
            if key[:2] == (self.ours.contestant, self.ours.variant)
            and re.match(self.only, key.benchmark)
        }

    def ratios(self, results: Results) -> dict[str, float]:
        found = {}
        for name, ours in self.rows(results).items():
            theirs = self.theirs.figure(results, name)
            mine, other = ours.best or 0, (theirs and theirs.best) or 0
            if mine > 0 and other > 0:
                found[name] = other / mine if self.kind == "speed" else mine / other
        return found

    def markdown(self, results: Results) -> str:
        rows, ratios = self.rows(results), self.ratios(results)
        has_rates = any(figure.amount > 0 for figure in rows.values())
        peaks = {k.benchmark: rate(f) for k, f in results.figures.items() if k.contestant == PEAK}
        headings = [self.ours.heading, "Spread", self.theirs.heading, "Spread"]
        headings += [f"{self.kind.capitalize()} ratio"]
        headings += ["Rate"] * has_rates + ["Share of peak"] * (has_rates and bool(peaks))

        device = results.devices.get(self.ours.contestant)
        lines = [f"### {self.title}" + (f", on {device}" if device else ""), ""]
        lines += [line(["Benchmark", *headings]), line(["---"] + ["---:"] * len(headings))]
        for name, ours in rows.items():
            cells = [*figure_cells(ours), *figure_cells(self.theirs.figure(results, name))]
            cells += [f"{ratios[name]:#.3g}" if name in ratios else ""]
            cells += rate_cells(ours, peaks.get(ours.unit))
            lines.append(line([name.replace("_", " "), *cells[: len(headings)]]))

        if self.kind == "speed" and len(ratios) > 1:
            mean = statistics.geometric_mean(ratios.values())
            lowest = min(ratios, key=ratios.__getitem__)
            summary = f"Geometric mean of {len(ratios)} ratios: **{mean:#.3g}**."
            lines += ["", f"{summary} Lowest: {ratios[lowest]:#.3g} ({lowest})."]
        if has_rates and peaks:
            bandwidth, single, double = (peaks[u] / 1e9 for u in ("bytes", "flop32", "flop64"))
            arithmetic = f"{single:.0f} GFLOP/s in float, {double:.0f} GFLOP/s in double"
            lines += ["", f"Measured peaks: {bandwidth:.1f} GB/s, {arithmetic}."]
        return "\n".join(lines) + "\n"


def line(cells: list[str]) -> str:
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)


def rate(figure: Figure) -> float:
    return figure.amount / figure.best if figure.best else 0


def rate_cells(figure: Figure, peak: float | None) -> list[str]:
    if not (value := rate(figure)):
        return ["", ""]
    unit = "GB/s" if figure.unit == "bytes" else "GFLOP/s"
    return [f"{value / 1e9:.1f} {unit}", f"{value / peak:.0%}" if peak else ""]


def figure_cells(figure: Figure | None) -> list[str]:
    if figure is None:
        return ["skipped", ""]
    if figure.best is None:
        return ["WRONG", ""]
    spread = "" if figure.spread is None else f"{figure.spread:.0%}"
    return [quantity(figure.best, figure.unit), spread]


def quantity(value: float, unit: str) -> str:
    if unit == "size":
        return f"{value / 1e6:.1f} MB" if value >= 1e6 else f"{value:.0f} bytes"
    rounded = float(f"{value:.3g}")
    scale, name = (1, "s") if rounded >= 1 else (1e3, "ms") if rounded >= 1e-3 else (1e6, "us")
    return f"{rounded * scale:.3g} {name}"
