"""Tells, at next to no cost, whether a frame may hold text that was not there before."""

import cv2
import numpy as np

from rushes.types.arrays import Pixels

_MIN_CONTRAST = 56  # grey levels across a stroke's edge
_CELL = 8  # pixels
_MIN_STROKE_DENSITY = 0.14  # of a cell's pixels
_MIN_ROW_CELLS = 6  # cells in a row
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)


def strokes(picture: Pixels, contrast: float = _MIN_CONTRAST) -> Pixels:
    """Return a mask that is 255 at sharp upright edges, which letters have in plenty, and 0 elsewhere."""
    across = cv2.absdiff(picture[:, 2:], picture[:, :-2])
    sharp = cv2.threshold(across, contrast, 255, cv2.THRESH_BINARY)[1]
    return np.asarray(cv2.copyMakeBorder(sharp, 0, 0, 1, 1, cv2.BORDER_CONSTANT), np.uint8)


def contrast_of(row: Pixels) -> float:
    """Return the contrast at which to look for the strokes of a row of text, which is lower for faint lettering."""
    sharpest = np.percentile(cv2.absdiff(row[:, 2:], row[:, :-2]), 97)
    return float(np.clip(sharpest / 2, _MIN_CONTRAST / 4, _MIN_CONTRAST))


def widened(strokes: Pixels) -> Pixels:
    return np.asarray(cv2.dilate(strokes, _NEIGHBOURHOOD), np.uint8)


def has_lettering(strokes: Pixels) -> bool:
    """Return whether the strokes crowd together along a row, as those of letters do."""
    size = [max(side // _CELL, 1) for side in strokes.shape[::-1]]
    cells = cv2.resize(strokes[: size[1] * _CELL, : size[0] * _CELL], size, interpolation=cv2.INTER_AREA)
    return bool(cv2.blur(cells, (_MIN_ROW_CELLS, 2), borderType=cv2.BORDER_CONSTANT).max() > 255 * _MIN_STROKE_DENSITY)


def kept_share(before: Pixels, now: Pixels) -> float:
    """Return the share of a row's strokes that are still there, in its worst part, since one letter may change."""
    height, width = before.shape
    parts = max(width // (2 * height), 1)
    starts = np.arange(parts) * width // parts
    had = np.add.reduceat(np.count_nonzero(before, axis=0), starts)
    kept = np.add.reduceat(np.count_nonzero(before & now, axis=0), starts)
    enough = had > had.max() / 4
    return float(np.min(kept[enough] / had[enough])) if enough.any() else 0.0
