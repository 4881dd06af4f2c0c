"""Plates: the frames whose keypoints are kept. An object can come and go between keyframes, so these are closer."""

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

_AT_LEAST_EVERY = 12.0
_PER_SECOND, _FEWEST, _MOST = 480, 200, 1000  # keypoints
_CELL = 8  # pixels
_CHANGE = 14  # grey levels, in a cell's mean


@stored("time shot width height rows")
@dataclass(frozen=True)
class KeypointFrame:
    time: float
    shot: TimeRange
    width: int  # of the picture that was described
    height: int
    rows: tuple[int, int]  # its place among the video's keypoints


def spans(shots: Iterable[Shot]) -> list[TimeRange]:
    """The first frame of each may be a plate. They keep clear of a shot's ends, which may hold a transition."""
    found: list[TimeRange] = []
    for shot in (shot for shot in shots if shot.keyframes):
        count = int(np.ceil((shot.end - shot.start) / EVERY))
        starts = shot.start + (np.arange(count) + 0.5) * (shot.end - shot.start) / count
        found += pairwise([*(starts.tolist() if count > 1 else shot.keyframes[:1]), shot.end])
    return found


def chosen(frames: Iterable[tuple[float, Pixels]], shots: Sequence[Shot]) -> Iterator[tuple[float, Shot, Pixels, int]]:
    """Those that show something new, each with its shot and the most keypoints that it may have."""
    starts, last = [shot.start for shot in shots], None
    for time, picture in frames:
        shot = shots[max(int(np.searchsorted(starts, time + 1e-4)) - 1, 0)]
        size = [max(side // _CELL, 1) for side in picture.shape[::-1]]
        cells = cv2.resize(picture, size, interpolation=cv2.INTER_AREA).astype(np.int16)
        recent = last[2] if last and last[1] is shot and time - last[0] < _AT_LEAST_EVERY else None
        if recent is not None and recent.shape == cells.shape and np.sum(np.abs(cells - recent) > _CHANGE) < 3:
            continue
        last, length = (time, shot, cells), shot.end - shot.start
        is_photo = len(shots) == 1 and length < EVERY
        most = _MOST if is_photo else max(_PER_SECOND * length / np.ceil(length / EVERY), _FEWEST)
        yield time, shot, picture, int(most)
