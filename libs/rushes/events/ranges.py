"""Turns a score at each beat into the ranges of time in which an event happens."""

from dataclasses import dataclass

import numpy as np

from rushes.events.timeline import Timeline
from rushes.types.arrays import Floats, Indices, Mask

_MAX_CUTAWAY_SECONDS = 6.0  # the longest break that an event survives
_FLICKER_SECONDS = 1.0  # A range of this length loses half of the penalty.
_FLICKER_PENALTY = 2.0  # log-odds
_PEAK_DEPTH = 1.5  # log-odds under a peak that still belong to it
_BEATS_PER_NEAR_MISS = 150


@dataclass(frozen=True)
class EventRange:
    beats: Indices  # its own, best first; not those of a cutaway
    start: float
    end: float
    log_odds: float  # above 0 for a match


def event_ranges(timeline: Timeline, log_odds: Floats) -> list[EventRange]:
    """Return every match, and the nearest misses so that any video can be ranked. No two overlap.

    A beat whose log-odds are minus infinity is known to be wrong, and is in no range, even as a cutaway.
    """
    is_wrong = np.isneginf(log_odds)
    matches = _bridged(timeline, _runs(np.flatnonzero(log_odds > 0)), is_wrong)
    ranges = [_event_range(timeline, log_odds, beats) for beats in matches]
    free = ~is_wrong
    for event_range in ranges:
        free[event_range.beats.min() : event_range.beats.max() + 1] = False
    for _ in range(len(timeline) // _BEATS_PER_NEAR_MISS + (not ranges)):
        if free.any():
            peak = np.argmax(np.where(free, log_odds, -np.inf))
            alike = free & (timeline.shots == timeline.shots[peak]) & (log_odds > log_odds[peak] - _PEAK_DEPTH)
            beats = next(run for run in _runs(np.flatnonzero(alike)) if peak in run)
            ranges.append(_event_range(timeline, log_odds, beats))
            free[beats] = False
    return sorted(ranges, key=lambda event_range: event_range.start)


def _runs(beats: Indices) -> list[Indices]:
    return np.split(beats, 1 + np.flatnonzero(np.diff(beats) > 1)) if len(beats) else []


def _bridged(timeline: Timeline, runs: list[Indices], is_wrong: Mask) -> list[Indices]:
    """Join runs across each break that is short, and much shorter than what lies on either side."""
    pieces = [piece for run in runs for piece in np.split(run, 1 + np.flatnonzero(_gaps(timeline, run) > 0))]
    kept: list[Indices] = []
    for run in pieces:
        while kept and not is_wrong[kept[-1][-1] : run[0]].any():
            gap = timeline.starts[run[0]] - timeline.ends[kept[-1][-1]]
            if gap > _MAX_CUTAWAY_SECONDS or gap > min(_seconds(timeline, run), _seconds(timeline, kept[-1])) / 2:
                break
            run = np.concatenate([kept.pop(), run])
        kept.append(run)
    return kept


def _gaps(timeline: Timeline, run: Indices) -> Floats:
    """Return the seconds between the beats of a run. They are positive where black lies between two."""
    return np.asarray(timeline.starts[run[1:]] - timeline.ends[run[:-1]] - 1e-6)


def _seconds(timeline: Timeline, beats: Indices) -> float:
    return float(np.sum(timeline.ends[beats] - timeline.starts[beats]))


def _event_range(timeline: Timeline, log_odds: Floats, beats: Indices) -> EventRange:
    mean = np.average(log_odds[beats], weights=timeline.ends[beats] - timeline.starts[beats] + 1e-6)
    penalty = _FLICKER_PENALTY * _FLICKER_SECONDS**2 / (_FLICKER_SECONDS**2 + _seconds(timeline, beats) ** 2)
    penalty *= len(timeline) > len(beats)  # A photo, or a clip that is all event, is no flicker.
    best = beats[np.argsort(-log_odds[beats], kind="stable")]
    return EventRange(best, float(timeline.starts[beats[0]]), float(timeline.ends[beats[-1]]), float(mean - penalty))
