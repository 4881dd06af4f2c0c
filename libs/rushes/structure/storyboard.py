"""Holds the times, embeddings, colours and tags of a programme's shots, from which scenes and chapters are found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from rushes.concepts.margins import unit
from rushes.features.calibration import StructureCalibration
from rushes.segment.shots import Shot, TransitionKind
from rushes.types.arrays import Floats, Indices, Mask
from rushes.types.concepts import ConceptScore
from rushes.types.ranges import TimeRange

_BINS = [12, 4, 4]  # of hue, saturation and value
_SLACK_SECONDS = 1e-6


@dataclass(frozen=True)
class Storyboard:
    """The shots of a programme that have a keyframe. Black between two of them is a hint of a boundary."""

    shots: Sequence[Shot]
    embeddings: Floats  # (keyframes, d)
    colours: Floats  # (keyframes, bins)
    tags: Sequence[Sequence[ConceptScore]]  # for each shot
    calibration: StructureCalibration  # of the encoder that made the embeddings

    def __len__(self) -> int:
        return len(self.shots)

    @cached_property
    def starts(self) -> Floats:
        return np.array([shot.start for shot in self.shots])

    @cached_property
    def ends(self) -> Floats:
        return np.array([shot.end for shot in self.shots])

    @cached_property
    def dissolves(self) -> Indices:
        """Return the shots that start with anything but a cut."""
        return np.flatnonzero([kind != TransitionKind.CUT for kind in self._transitions])

    @cached_property
    def wipes(self) -> Indices:
        """Return the shots that start with a wipe."""
        return np.flatnonzero([kind == TransitionKind.WIPE for kind in self._transitions])

    @cached_property
    def _transitions(self) -> list[TransitionKind]:
        return [shot.transition.kind if shot.transition else TransitionKind.CUT for shot in self.shots]

    @cached_property
    def shot_embeddings(self) -> Floats:
        """Return each shot's mean embedding."""
        return self._by_shot(self.embeddings)

    @cached_property
    def shot_colours(self) -> Floats:
        return self._by_shot(self.colours)

    def shots_at(self, times: Floats | float) -> Indices:
        """Return the shot that each time lies in. Black counts with the shot before it, or else with the first."""
        return np.maximum(np.searchsorted(self.starts, times, "right") - 1, 0)

    def overlaps(self, start: float, end: float) -> tuple[Indices, Floats]:
        """Return the shots that overlap a range, and how many seconds of each lie in it."""
        shots = np.arange(np.searchsorted(self.ends, start + _SLACK_SECONDS), np.searchsorted(self.starts, end))
        return shots, np.minimum(self.ends[shots], end) - np.maximum(self.starts[shots], start)

    def shots_showing(self, spans: Sequence[TimeRange]) -> Mask:
        """Return which shots are mostly inside one of the ranges, or hold most of one."""
        shown = np.zeros(len(self), bool)
        for start, end in spans:
            shared = np.minimum(self.ends, end) - np.maximum(self.starts, start)
            shown |= shared > np.minimum(self.ends - self.starts, end - start) / 2
        return shown

    def _by_shot(self, rows: Floats) -> Floats:
        return unit(np.add.reduceat(rows, np.cumsum([0, *(len(shot.keyframes) for shot in self.shots[:-1])])))


def firsts(shots: Mask) -> Indices:
    """Return the first shot of each run of marked shots."""
    return np.flatnonzero(shots & ~np.append(False, shots[:-1]))


def colours(picture: Image.Image) -> Floats:
    """Return the square root of a picture's HSV histogram, so that a dot product is Bhattacharyya's coefficient."""
    picture.draft("RGB", (80, 45))
    hsv = cv2.cvtColor(np.asarray(picture.convert("RGB").resize((64, 36))), cv2.COLOR_RGB2HSV)
    return unit(np.sqrt(cv2.calcHist([hsv], [0, 1, 2], None, _BINS, [0, 180, 0, 256, 0, 256]).ravel()))
