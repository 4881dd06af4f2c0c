"""From a score at each beat to the ranges of time in which an event happens."""

from dataclasses import dataclass

import numpy as np

from rushes.events.timeline import Timeline
from rushes.types.arrays import Floats, Indices

_CUTAWAY = 6.0  # seconds; the longest break that an event survives
_BRIEF = 1.0  # seconds, at which a range loses _DOUBT / 2
_DOUBT = 2.0  # log-odds
_RIDGE = 1.5  # log-odds under a peak that still belong to it
_SIGHTING_EVERY = 150  # beats


@dataclass(frozen=True)
class EventRange:
    beats: Indices  # its own, best first; not those of a cutaway
    start: float
    end: float
    log_odds: float  # above 0 for a match


def event_ranges(timeline: Timeline, log_odds: Floats) -> list[EventRange]:
    """Every match; and the nearest misses, so that any video can be ranked. No two overlap."""
    found = [_stretch(timeline, log_odds, beats) for beats in _bridged(timeline, _runs(np.flatnonzero(log_odds > 0)))]
    free = np.ones(len(timeline), bool)
    for stretch in found:
        free[stretch.beats.min() : stretch.beats.max() + 1] = False
    for _ in range(len(timeline) // _SIGHTING_EVERY + (not found)):
        if free.any():
            peak = np.argmax(np.where(free, log_odds, -np.inf))
            alike = free & (timeline.shots == timeline.shots[peak]) & (log_odds > log_odds[peak] - _RIDGE)
            beats = next(run for run in _runs(np.flatnonzero(alike)) if peak in run)
            found.append(_stretch(timeline, log_odds, beats))
            free[beats] = False
    return sorted(found, key=lambda stretch: stretch.start)


def _runs(beats: Indices) -> list[Indices]:
    return np.split(beats, 1 + np.flatnonzero(np.diff(beats) > 1)) if len(beats) else []


def _bridged(timeline: Timeline, runs: list[Indices]) -> list[Indices]:
    """A break is part of the event if it is short, and much shorter than what lies on either side."""
    pieces = [piece for run in runs for piece in np.split(run, 1 + np.flatnonzero(_gaps(timeline, run) > 0))]
    kept: list[Indices] = []
    for run in pieces:
        while kept and (gap := timeline.starts[run[0]] - timeline.ends[kept[-1][-1]]) <= _CUTAWAY:
            if gap > min(_seconds(timeline, run), _seconds(timeline, kept[-1])) / 2:
                break
            run = np.concatenate([kept.pop(), run])
        kept.append(run)
    return kept


def _gaps(timeline: Timeline, run: Indices) -> Floats:
    """Black lies between beats that follow each other."""
    return np.asarray(timeline.starts[run[1:]] - timeline.ends[run[:-1]] - 1e-6)


def _seconds(timeline: Timeline, beats: Indices) -> float:
    return float(np.sum(timeline.ends[beats] - timeline.starts[beats]))


def _stretch(timeline: Timeline, log_odds: Floats, beats: Indices) -> EventRange:
    mean = np.average(log_odds[beats], weights=timeline.ends[beats] - timeline.starts[beats] + 1e-6)
    doubt = _DOUBT * _BRIEF**2 / (_BRIEF**2 + _seconds(timeline, beats) ** 2)
    doubt *= len(timeline) > len(beats)  # A photo, or a clip that is all event, is no flicker.
    best = beats[np.argsort(-log_odds[beats], kind="stable")]
    return EventRange(best, float(timeline.starts[beats[0]]), float(timeline.ends[beats[-1]]), float(mean - doubt))
