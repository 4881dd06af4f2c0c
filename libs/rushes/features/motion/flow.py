"""Measures the motion from one frame to the next, and takes the camera's share out of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from rushes.types.arrays import Floats, Mask, Pixels

_SPACING = 12  # pixels between the points that the camera's motion is fitted to
_MIN_POINTS = 20
_MIN_CORNER_SHARE = 1e-3  # the least corner strength, as a share of the frame's greatest
_NOISE_STRENGTH = 1e-5  # the corner strength of mere noise


@dataclass(frozen=True)
class Step:
    """The motion between two frames. Displacements are in pixels, in shape (height, width, 2)."""

    picture: Pixels  # the earlier frame
    textured: Mask  # where it can be tracked, at half size
    flow: Floats  # as seen
    residual: Floats  # less what the camera did


class Flow:
    """Computes optical flow. It must not be shared between threads."""

    def __init__(self) -> None:
        self._search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._search.setFinestScale(1)
        self._search.setVariationalRefinementIterations(2)

    def step(self, before: Pixels, after: Pixels) -> Step:
        flow = np.asarray(self._search.calc(before, after, None), np.float32)  # type: ignore[call-overload]
        strength = cv2.cornerMinEigenVal(cv2.pyrDown(before), 3)
        textured = np.asarray(strength > max(_MIN_CORNER_SHARE * strength.max(), _NOISE_STRENGTH))
        return Step(before, textured, flow, flow - _camera(flow, textured))


def _camera(flow: Floats, textured: Mask) -> Floats | float:
    """Return the flow of the homography that most of the textured picture follows."""
    rows, columns = (_SPACING * indices for indices in np.nonzero(textured[:: _SPACING // 2, :: _SPACING // 2]))
    if len(rows) < _MIN_POINTS:
        return 0.0
    points = np.stack([columns, rows], axis=1).astype(np.float32)
    homography, inliers = cv2.findHomography(points, points + flow[rows, columns], cv2.RANSAC, 0.7, maxIters=200)
    if homography is None or inliers.sum() < _MIN_POINTS:
        return 0.0
    x, y = (np.arange(size, dtype=np.float32) for size in flow.shape[1::-1])
    across, down, depth = (a * x + (b * y + c)[:, None] for a, b, c in homography.astype(np.float32))
    return np.asarray(cv2.merge([across / depth - x, down / depth - y[:, None]]), np.float32)
