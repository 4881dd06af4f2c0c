"""Shows a shot's motion as two pictures, for any feature to describe (Sidiropoulos and others, 2014)."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

_MAX_LINES = 512


def tomographs(frames: Iterable[NDArray[np.uint8]]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Return the frames' middle rows stacked downwards, and their middle columns stacked rightwards.

    Both pictures have the frames' size. A long shot is thinned evenly as it goes by, so the frames may be a stream of
    any length.
    """
    rows, columns, every = [], [], 1
    for number, frame in enumerate(frames):
        if number % every == 0:
            rows.append(frame[len(frame) // 2].copy())
            columns.append(frame[:, frame.shape[1] // 2].copy())
        if len(rows) > _MAX_LINES:
            rows, columns, every = rows[::2], columns[::2], 2 * every
    if not rows:
        raise ValueError("A tomograph needs at least one frame.")
    size = len(rows[0]), len(columns[0])
    across, down = (cv2.resize(lines, size) for lines in (np.stack(rows), np.stack(columns, axis=1)))
    return np.asarray(across, np.uint8), np.asarray(down, np.uint8)
