"""Sums histograms of direction over any rectangle of a frame: of its edges, its flow, and the flow's own edges."""

import cv2
import numpy as np

from rushes.features.motion.flow import Step
from rushes.types.arrays import Floats

BINS = {"hog": 8, "hof": 9, "mbhx": 8, "mbhy": 8}  # The flow's ninth counts what stands still.

_DIRECTIONS = 8
_GRID = 4  # pixels to which a rectangle's corners are rounded
_MIN_SPEED = 0.5  # pixels a step
_FIRST_BINS = np.cumsum([0, *BINS.values()])


class Histograms:
    """An integral image with a channel for each of the BINS. It is made at half size, which is all that flow has."""

    def __init__(self, step: Step) -> None:
        size = tuple(side // _GRID * 2 for side in step.picture.shape[::-1])
        picture = cv2.resize(step.picture, size, interpolation=cv2.INTER_AREA)
        across, down = cv2.split(cv2.resize(step.residual, size, interpolation=cv2.INTER_AREA))
        fields = [_edges(picture), (across, down), _edges(across), _edges(down)]
        strength, angle = np.moveaxis(np.array([cv2.cartToPolar(*field) for field in fields]), 1, 0)
        still = strength[1] < _MIN_SPEED
        strength[1, still] = 0

        # Each pixel's strength is shared between the two nearest directions.
        upper, lower = np.modf(angle * np.float32(_DIRECTIONS / (2 * np.pi)))
        rows, columns = np.ogrid[: size[1], : size[0]]
        shape = (size[1] // 2 + 1, size[0] // 2 + 1, _FIRST_BINS[-1])
        first = ((rows // 2 + 1) * shape[1] + columns // 2 + 1) * shape[2] + _FIRST_BINS[:-1, None, None]
        lower = lower.astype(np.intp)
        totals = np.zeros(np.prod(shape), np.float32)
        for bins, share in ((lower, 1 - upper), (lower + 1, upper)):
            np.add.at(totals, (first + (bins & _DIRECTIONS - 1)).ravel(), (share * strength).ravel())
        np.add.at(totals, first[1, still] + _DIRECTIONS, np.float32(1))
        self._integral = totals.reshape(shape).cumsum(axis=0).cumsum(axis=1)

    def quarters(self, centres: Floats, sides: Floats) -> Floats:
        """Return the histograms of some squares' four quarters, in shape (n, 2, 2, bins). `centres` are (x, y)."""
        edges = np.rint((centres[:, :, None] + sides[:, None, None] * [-0.5, 0, 0.5]) / _GRID).astype(np.intp)
        height, width, _ = self._integral.shape
        corners = self._integral[edges[:, 1, :, None].clip(0, height - 1), edges[:, 0, None, :].clip(0, width - 1)]
        return np.asarray(np.diff(np.diff(corners, axis=1), axis=2))


def _edges(plane: cv2.typing.MatLike) -> tuple[Floats, Floats]:
    across, down = (np.asarray(cv2.Sobel(plane, cv2.CV_32F, x, 1 - x, ksize=1), np.float32) for x in (1, 0))
    return across, down
