"""Divides a video into beats, which are equal pieces of each shot, about two seconds long.

An event is scored at every beat, from a window of the beats around it in the same shot.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rushes.segment.shots import Shot
from rushes.types.arrays import Floats, Indices

STRIDE = 3  # beats between windows that count as separate samples

_BEAT_SECONDS = 2.0
_WEIGHTS = np.array([1, 2, 3, 2, 1], np.float32)  # of a window's beats


@dataclass(frozen=True, eq=False)
class Timeline:
    """A video's beats and keyframes. Shots with no keyframe, which are black or bars, have no beats."""

    starts: Floats  # (beats,)
    ends: Floats
    shots: Indices  # the number of each beat's shot
    nearest: Indices  # each beat's keyframe
    times: Floats  # (keyframes,)
    embeddings: Floats  # (keyframes, d)

    @classmethod
    def of(cls, shots: Sequence[Shot], embeddings: Floats, rate: float = 25) -> Self:
        """Cut a video's shots into beats. Those start on frames, of which there are `rate` a second."""
        beats, times = [], list[float]()
        for number, shot in enumerate(shots):
            if not shot.keyframes:
                continue
            edges = np.linspace(
                shot.start, shot.end, max(round((shot.end - shot.start) / max(_BEAT_SECONDS, 1 / rate)), 1) + 1
            )
            edges[1:-1] = shot.start + np.rint((edges[1:-1] - shot.start) * rate) / rate
            halfway = np.convolve(shot.keyframes, [0.5, 0.5])[1:-1]
            nearest = len(times) + np.searchsorted(halfway, (edges[:-1] + edges[1:]) / 2)
            beats.append(np.stack([edges[:-1], edges[1:], np.full(len(nearest), number), nearest]))
            times += shot.keyframes
        starts, ends, numbers, nearest = np.hstack([np.zeros((4, 0)), *beats])
        return cls(starts, ends, numbers.astype(np.intp), nearest.astype(np.intp), np.array(times), embeddings)

    def __len__(self) -> int:
        return len(self.starts)

    def windows(self, beats: Indices) -> tuple[Indices, Floats]:
        """Return the beats in each beat's window, of shape (n, 5), and their weights, which sum to 1."""
        around = beats[:, None] + np.arange(len(_WEIGHTS)) - len(_WEIGHTS) // 2
        inside = (
            (around >= 0) & (around < len(self)) & (self.shots.take(around, mode="clip") == self.shots[beats, None])
        )
        weights = _WEIGHTS * inside
        return np.where(inside, around, beats[:, None]), weights / weights.sum(axis=1, keepdims=True)

    def spaced(self, beats: Indices) -> Indices:
        """Return the middle of each run of up to STRIDE beats that follow each other in a shot. `beats` must rise."""
        runs = np.split(beats, 1 + np.flatnonzero((np.diff(beats) > 1) | (np.diff(self.shots[beats]) != 0)))
        pieces = (piece for run in runs if len(run) for piece in np.array_split(run, -(-len(run) // STRIDE)))
        return np.array([piece[len(piece) // 2] for piece in pieces], np.intp)

    def covered(self, start: float, end: float) -> Indices:
        """Return the beats whose middles are in a range; or, if it is too short, the one that it is most in.

        An empty range is the whole shot at that moment.
        """
        if start == end:
            there = (self.starts <= start + 1e-3) & (start + 1e-3 < self.ends)
            return np.flatnonzero(np.isin(self.shots, self.shots[there]))
        inside = np.arange(*np.searchsorted((self.starts + self.ends) / 2, [start, end]))
        overlap = np.minimum(self.ends, end) - np.maximum(self.starts, start)
        return inside if len(inside) else np.flatnonzero(overlap >= overlap.max(initial=1e-6))[:1]
