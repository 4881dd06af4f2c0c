"""Computes what windows are compared by: their pooled embeddings, concept model vectors and motion."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, groupby
from typing import Self

import numpy as np

from rushes.concepts.margins import background_similarity, unit
from rushes.events.timeline import Timeline
from rushes.features.calibration import Calibration
from rushes.features.motion.codebook import LENGTH
from rushes.features.motion.trajectories import DURATION
from rushes.learn.arrays import sigmoid
from rushes.types.arrays import Floats, Indices, Mask

Window = tuple[Timeline, int]  # and the beat at its middle

# Gives the motion of beats. It leaves out a video that can no longer be read.
MotionReader = Callable[[Mapping[Timeline, Indices]], Mapping[Timeline, Mapping[int, Floats]]]


@dataclass(frozen=True)
class WindowFeatures:
    """The features of some windows that come from their keyframes, and so cost no decoding."""

    embeddings: Floats  # (windows, d), of length 1
    reference_bank: Floats  # (concepts, d): the built-in concepts
    calibration: Calibration

    @classmethod
    def of(cls, windows: Sequence[Window], reference_bank: Floats, calibration: Calibration) -> Self:
        pooled = []
        for timeline, beats in _by_video(windows):
            members, weights = timeline.windows(beats)
            pooled.append(np.einsum("nw,nwd->nd", weights, timeline.embeddings[timeline.nearest[members]]))
        return cls(unit(np.concatenate(pooled, dtype=np.float32)), reference_bank, calibration)

    @cached_property
    def background(self) -> Floats:
        """Return each window's background similarity: its mean over the nearest reference concepts."""
        return background_similarity(self._similarity)

    @cached_property
    def model_vectors(self) -> Floats:
        """Return how far each window shows each built-in concept, from 0 to 1."""
        return np.asarray(sigmoid((self._similarity - self.background[:, None]) / self.calibration.text.temperature))

    def shown(self, concepts: Floats, thresholds: Floats) -> Floats:
        """Return how far each window shows each of any concepts, from 0 to 1. At 0.5 a shot would be tagged."""
        excess = self.embeddings @ concepts.T - self.background[:, None] - thresholds
        return np.asarray(sigmoid(excess / self.calibration.text.temperature))

    def parts(self) -> list[Floats]:
        return [self.embeddings, unit(np.sqrt(self.model_vectors))]

    @cached_property
    def _similarity(self) -> Floats:
        return np.asarray(self.embeddings @ self.reference_bank.T, np.float32)


def motion(windows: Sequence[Window], read_motion: MotionReader) -> tuple[Floats, Mask]:
    """Return each window's motion vector, of length 1, and which windows have one. A photo or a short shot has none."""
    known = np.array([timeline.ends[beat] - timeline.starts[beat] > DURATION for timeline, beat in windows], bool)
    wanted: dict[Timeline, Indices] = {}
    for timeline, beats in _by_video(list(compress(windows, known))):
        wanted[timeline] = np.union1d(wanted.get(timeline, beats), timeline.windows(beats)[0])
    by_beat, pooled = read_motion(wanted), np.zeros((len(windows), LENGTH), np.float32)
    known &= np.array([timeline in by_beat for timeline, _ in windows], bool)
    for row in np.flatnonzero(known).tolist():
        timeline, beat = windows[row]
        (members,), (weights,) = timeline.windows(np.array([beat]))
        pooled[row] = weights @ np.array([by_beat[timeline][member] for member in members], np.float32)
    return unit(pooled), known


def scales(parts: Sequence[Floats], shares: Sequence[float]) -> Floats:
    """Return what to multiply each part by, for it to have its share of the distances between samples."""
    spreads = np.array([np.sum(np.var(part, axis=0)) for part in parts])
    return np.asarray(np.sqrt(np.divide(shares, np.maximum(spreads, 1e-4))), np.float32)


def joined(parts: Sequence[Floats], by: Floats) -> Floats:
    """Return the scaled parts side by side. A part whose scale is 0 is left out."""
    return np.hstack([part * scale for part, scale in zip(parts, by, strict=True) if scale], dtype=np.float32)


def _by_video(windows: Sequence[Window]) -> list[tuple[Timeline, Indices]]:
    runs = groupby(windows, key=lambda window: window[0])
    return [(timeline, np.array([beat for _, beat in run], np.intp)) for timeline, run in runs]
