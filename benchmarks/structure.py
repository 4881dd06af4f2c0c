"""Scenes and chapters of synthetic programmes, through the command line."""

import statistics
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, report, rushes, serving
from benchmarks.programme import ten_minutes
from benchmarks.shows import STYLES, show
from benchmarks.staged import staged

_SEEDS = (1, 2)  # The method was chosen on seed 0.
_SLACK = 1.0  # seconds


def hour(bench: Bench) -> Path:
    """A library of every synthetic programme, with the full profile."""
    shows = (show(bench.data, bench.work, style, seed)[0] for seed in (0, *_SEEDS) for style in STYLES)
    others = staged(bench.data, bench.work)[0] / "programme.mp4", ten_minutes(bench.data, bench.work)
    return bench.indexed("hour", *shows, *others)


def outlines(bench: Bench) -> None:
    """Chapter boundaries' F1 for each style, without a profile and with; and scenes' coverage and overflow."""
    shows = {(style, seed): show(bench.data, bench.work, style, seed) for style in STYLES for seed in _SEEDS}
    with bench.copy(hour(bench)) as library, serving(library):
        for how in ("no profile", "a profile"):
            shown = {key: rushes(library, "show", path).lines[0] for key, (path, _) in shows.items()}
            for style in STYLES:
                counts = [
                    boundaries([one["start"] for one in shown[style, seed]["chapters"]], shows[style, seed][1].chapters)
                    for seed in _SEEDS
                ]
                right, found, true = np.sum(counts, axis=0)
                report(f"{style}, {how}", f"F1 {2 * right / (found + true):.3f} ({right} of {true}, in {found})")
            if how == "no profile":
                plain = shown
                rushes(library, "programmes", "add", "K&R", "--bumper", bench.work / "shows" / "logo.png")

    usual = statistics.mean(plain[key]["duration"] / len(truth.scenes) for key, (_, truth) in shows.items())
    for name in ("scenes", "windows", "shots"):
        figures = []
        for key, (_, truth) in shows.items():
            end = plain[key]["duration"]
            starts = (
                np.arange(0, end, usual).tolist() if name == "windows" else [one["start"] for one in plain[key][name]]
            )
            figures.append(coverage_and_overflow(starts, truth.scenes, end))
        coverage, overflow = np.mean(figures, axis=0)
        merit = 2 * coverage * (1 - overflow) / (coverage + 1 - overflow)
        report(
            f"windows of {usual:.0f} s" if name == "windows" else name,
            f"coverage {coverage:.2f}, overflow {overflow:.2f}, F {merit:.2f}",
        )


def boundaries(found: Sequence[float], true: Sequence[float]) -> tuple[int, int, int]:
    """How many are right, found and true. The programme's own start is not one."""
    right = sum(any(abs(one - other) <= _SLACK for other in found[1:]) for one in true[1:])
    return right, len(found) - 1, len(true) - 1


def coverage_and_overflow(found: Sequence[float], true: Sequence[float], end: float) -> tuple[float, float]:
    """Vendrig and Worring's, in seconds: how much of a scene one segment holds, and how much of its neighbours."""
    ours, theirs = (np.array(list(pairwise([*starts, end]))) for starts in (found, true))
    shared = (np.minimum(theirs[:, 1:], ours[:, 1]) - np.maximum(theirs[:, :1], ours[:, 0])).clip(0)
    lengths, padded = theirs[:, 1] - theirs[:, 0], np.pad(shared, ((1, 1), (0, 0)))
    spilt = np.sum((shared > _SLACK / 2) * (padded[:-2] + padded[2:]), axis=1)
    beside = np.pad(lengths, 1)[:-2] + np.pad(lengths, 1)[2:]
    return float(shared.max(axis=1).sum() / end), float(np.average(spilt / beside, weights=lengths))
