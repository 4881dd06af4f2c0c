"""Chooses the frames whose keypoints are kept. They are closer than keyframes, which an object may fall between."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from rushes.segment.shots import Shot
from rushes.types.arrays import Pixels
from rushes.types.ranges import TimeRange
from rushes.types.stored import stored

EVERY = 2.0  # seconds at most, while the picture changes

_MAX_STILL_SECONDS = 12.0
_KEYPOINTS_PER_SECOND, _MIN_KEYPOINTS, _MAX_KEYPOINTS = 480, 200, 1000
_CELL_SIDE = 8  # pixels
_MIN_CHANGE = 14  # grey levels, in a cell's mean


@stored("time shot width height rows")
@dataclass(frozen=True)
class KeypointFrame:
    time: float
    shot: TimeRange
    width: int  # of the picture that was described
    height: int
    rows: tuple[int, int]  # its place among the video's keypoints


def spans(shots: Iterable[Shot]) -> list[TimeRange]:
    """Return ranges whose first frames may be keypoint frames. They avoid any transition at a shot's ends."""
    ranges: list[TimeRange] = []
    for shot in (shot for shot in shots if shot.keyframes):
        count = int(np.ceil((shot.end - shot.start) / EVERY))
        starts = shot.start + (np.arange(count) + 0.5) * (shot.end - shot.start) / count
        ranges += pairwise([*(starts.tolist() if count > 1 else shot.keyframes[:1]), shot.end])
    return ranges


def chosen(frames: Iterable[tuple[float, Pixels]], shots: Sequence[Shot]) -> Iterator[tuple[float, Shot, Pixels, int]]:
    """Yield the frames that show something new, each with its shot and the most keypoints that it may have."""
    starts = [shot.start for shot in shots]
    last_time, last_shot, last_cells = 0.0, None, np.zeros(0, np.int16)
    for time, picture in frames:
        shot = shots[max(int(np.searchsorted(starts, time + 1e-4)) - 1, 0)]
        size = [max(side // _CELL_SIDE, 1) for side in picture.shape[::-1]]
        cells = cv2.resize(picture, size, interpolation=cv2.INTER_AREA).astype(np.int16)
        comparable = shot is last_shot and time - last_time < _MAX_STILL_SECONDS and last_cells.shape == cells.shape
        if comparable and np.sum(np.abs(cells - last_cells) > _MIN_CHANGE) < 3:
            continue
        last_time, last_shot, last_cells = time, shot, cells
        length = shot.end - shot.start
        if len(shots) == 1 and length < EVERY:  # It is a photo.
            max_keypoints = _MAX_KEYPOINTS
        else:
            max_keypoints = int(max(_KEYPOINTS_PER_SECOND * length / np.ceil(length / EVERY), _MIN_KEYPOINTS))
        yield time, shot, picture, max_keypoints
