"""Tells, at next to no cost, whether a frame may hold text that was not there before."""

import cv2
import numpy as np

from rushes.types.arrays import Pixels

_CONTRAST = 56  # grey levels across a stroke's edge
_CELL = 8  # pixels
_BUSY = 0.14  # of a cell's pixels
_SHORTEST = 6  # cells in a row
_NEAR = np.ones((3, 3), np.uint8)


def strokes(picture: Pixels) -> Pixels:
    """255 at the sharp upright edges, which letters have in plenty, and 0 elsewhere."""
    across = cv2.absdiff(picture[:, 2:], picture[:, :-2])
    sharp = cv2.threshold(across, _CONTRAST, 255, cv2.THRESH_BINARY)[1]
    return np.asarray(cv2.copyMakeBorder(sharp, 0, 0, 1, 1, cv2.BORDER_CONSTANT), np.uint8)


def widened(strokes: Pixels) -> Pixels:
    return np.asarray(cv2.dilate(strokes, _NEAR), np.uint8)


def has_lettering(strokes: Pixels) -> bool:
    """Whether they crowd together along a row."""
    size = [max(side // _CELL, 1) for side in strokes.shape[::-1]]
    cells = cv2.resize(strokes[: size[1] * _CELL, : size[0] * _CELL], size, interpolation=cv2.INTER_AREA)
    return bool(cv2.blur(cells, (_SHORTEST, 2), borderType=cv2.BORDER_CONSTANT).max() > 255 * _BUSY)


def kept_share(before: Pixels, now: Pixels) -> float:
    """Of the strokes that there were, in the part of the row where fewest are left. One letter may have changed."""
    parts = max(before.shape[1] // (2 * before.shape[0]), 1)
    had, left = (
        np.add.reduceat(np.count_nonzero(one, axis=0), np.arange(parts) * before.shape[1] // parts)
        for one in (before, before & now)
    )
    enough = had > had.max() / 4
    return float(np.min(left[enough] / had[enough])) if enough.any() else 0.0
