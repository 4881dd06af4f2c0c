"""Holds where an object was placed in one frame, and the track that its sightings make."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rushes.objects.keypoint_frames import KeypointFrame
from rushes.objects.matching import Placement, projected
from rushes.objects.template import Template
from rushes.objects.verification import Agreement, Verifier
from rushes.types.arrays import Floats, Pixels
from rushes.types.ranges import Box

Timed = tuple[float, Pixels]

TOLERANCE_SECONDS = 1e-4

_SLACK = 0.15  # of a box's width and height
_MAX_STILL_DISTANCE = 0.005  # of the frame's width and height
_UNVERIFIED_AGREEMENT = 0.4  # It ranks a sighting with no pixels to check below nearly all that have them.


@dataclass(frozen=True)
class Sighting:
    """A template's placement in one frame."""

    frame: KeypointFrame
    template: Template
    placement: Placement
    is_expected: bool = False  # Confirmed sightings in other frames have the object in this place, or at this size.
    agreement: Agreement | None = None  # once it has been compared with the pixels

    @property
    def time(self) -> float:
        return self.frame.time

    @property
    def box(self) -> Box:
        return self.box_at(self.placement.homography)

    @property
    def is_confirmed(self) -> bool:
        if self.agreement is None:
            return False
        if self.is_expected:
            return self.agreement.confirms_expected()
        return self.agreement.confirms(self.placement.inliers)

    @property
    def score(self) -> float:
        """Return a score from 0.5 to 1, by how well all of the object agrees."""
        return 0.5 + 0.5 * max(self.agreement.whole if self.agreement else _UNVERIFIED_AGREEMENT, 0)

    def box_at(self, homography: Floats) -> Box:
        """Return the object's box under a homography, as shares of the frame's width and height."""
        quad = ((projected(homography, self.template.corners) + 0.5) / (self.frame.width, self.frame.height)).clip(0, 1)
        (x, y), (width, height) = quad.min(axis=0).tolist(), np.ptp(quad, axis=0).tolist()
        return x, y, width, height

    def compared(self, picture: Pixels) -> Self:
        """Return this sighting with its agreement with a picture. One that keypoints placed is aligned first."""
        homography = self.placement.homography
        verifier = Verifier.of(self.template, homography)
        if self.is_expected:
            return replace(self, agreement=verifier.agreement(homography, picture))
        homography, agreement = verifier.aligned(homography, picture)
        return replace(self, placement=replace(self.placement, homography=homography), agreement=agreement)


@dataclass(frozen=True)
class Track:
    """One appearance, within a shot."""

    start: float
    end: float
    boxes: dict[float, Box]  # by time
    best: Sighting  # the one that it is shown by
    score: float  # the highest of its sightings'

    def covers(self, time: float) -> bool:
        return self.start - TOLERANCE_SECONDS <= time < self.end - TOLERANCE_SECONDS

    @property
    def stays_in_place(self) -> bool:
        """Return whether the object is confirmed, and stands still for most of the track, as a station's logo does."""
        middles = np.array([_middle(box) for box in self.boxes.values()])
        distances = np.linalg.norm(middles - _middle(self.best.box), axis=1)
        return self.best.is_confirmed and bool(np.median(distances) < _MAX_STILL_DISTANCE)


def is_same_size(first: Box, second: Box) -> bool:
    return bool((np.abs(np.subtract(first[2:], second[2:])) <= _SLACK * np.array(first[2:])).all())


def is_same_place(first: Box, second: Box) -> bool:
    """Return whether two boxes have nearly the same place and size.

    >>> is_same_place((0, 0, 100, 20), (5, 1, 95, 20)), is_same_place((0, 0, 100, 20), (0, 10, 100, 20))
    (True, False)
    """
    is_near = (np.abs(_middle(first) - _middle(second)) <= _SLACK * np.array(first[2:])).all()
    return bool(is_near) and is_same_size(first, second)


def _middle(box: Box) -> Floats:
    left, top, width, height = box
    return np.array([left + width / 2, top + height / 2])
