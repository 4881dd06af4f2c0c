"""Draws figures as SVG, in the folder `plots` of the benchmarks' work."""

from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from benchmarks.harness import Bench

matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rushes", "font.family": "sans-serif"})


def latencies(bench: Bench, by_size: Mapping[int, Mapping[str, Sequence[float]]]) -> None:
    slow = {
        f"{shots:,} shots": {name: float(np.percentile(own, 95)) for name, own in times.items()}
        for shots, times in by_size.items()
    }
    bars(bench, "archive", "milliseconds, at the 95th percentile", slow)


def bars(bench: Bench, name: str, unit: str, series: Mapping[str, Mapping[str, float]]) -> None:
    """Each series has a value for each of the same rows."""
    rows, height = list(next(iter(series.values()))), 0.8 / len(series)
    figure = Figure((7.5, 1 + 0.22 * len(rows) * len(series)), layout="constrained")
    axes = figure.subplots()
    for place, (label, values) in enumerate(series.items()):
        drawn = axes.barh(np.arange(len(rows)) + place * height, [values[row] for row in rows], height, label=label)
        axes.bar_label(drawn, fmt="%.0f", padding=3, fontsize=8)
    axes.set_yticks(np.arange(len(rows)) + (0.8 - height) / 2, rows)
    axes.set_xlabel(unit)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    (bench.work / "plots").mkdir(exist_ok=True)
    figure.savefig(bench.work / "plots" / f"{name}.svg", metadata={"Date": None, "Creator": None})
