"""Marks each frame as part of a shot, the first after a cut, or inside a gradual transition."""

from collections import deque
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from itertools import islice
from typing import TypeVar

import cv2

from rushes.segment.glimpse import Glimpse, distance, likeness

T = TypeVar("T")

_LEAST_CUT = 10.0  # distance
_LEAST_MIX = 14.0  # distance between the two ends of a gradual transition
_BLEND = 0.55  # the furthest off the line that a blend of unlike pictures lies
_ALIKE = 0.92  # likeness at which two pictures are one under another light
_TILED = 1.1
_FLASH = 3  # frames
_REACHES = (0.1, 0.2, 0.4, 0.8)  # seconds each way, for transitions of up to about three seconds


class Mark(IntEnum):
    """Where several fit a frame, the last wins."""

    STEADY = auto()
    DOUBTFUL = auto()  # not enough like a blend to end the shot, but a poor keyframe
    WIPE = auto()
    BLEND = auto()  # in a dissolve or a fade
    CUT = auto()

    @property
    def is_mixed(self) -> bool:
        return self in (Mark.BLEND, Mark.WIPE)


Marked = tuple[Glimpse, Mark]


def mark_transitions(glimpses: Iterable[Glimpse], frame_rate: float) -> Iterator[Marked]:
    """Marks every frame, about a second after it arrives."""
    reaches = sorted({max(round(seconds * min(frame_rate, 60)), 1) for seconds in _REACHES})
    cuts = (
        (after[0], Mark.CUT if _is_cut(before, after) else Mark.STEADY)
        for before, after in _surroundings(glimpses, _FLASH + 1)
    )
    mixtures = (
        (after[0][0], max(after[0][1], *(_mixture(before, after, reach) for reach in reaches)))
        for before, after in _surroundings(cuts, reaches[-1])
    )
    for before, after in _surroundings(mixtures, 2):
        glimpse, mark = after[0]
        # A mixed frame or two on their own are chance, unless frames are so few that they are a transition.
        stray = mark.is_mixed and sum(other.is_mixed for _, other in (*before, *after)) < min(frame_rate / 6, 3)
        yield glimpse, Mark.DOUBTFUL if stray else mark


def _is_cut(before: list[Glimpse], after: list[Glimpse]) -> bool:
    """A cut is a change far above that of the frames around it, after which the old picture stays away."""
    frame = after[0]
    if not before or frame.change < _LEAST_CUT or not (frame.candidate or frame.black):
        return False
    # The largest change nearby may be the next cut of a fast montage, so it does not count as motion.
    nearby = sorted(other.change for other in (*before, *after[1:]))
    motion = nearby[-2] if len(nearby) > 1 else 0.0
    alike = likeness(before[0].pixels, frame.pixels)
    if frame.change < motion * (1.6 if alike < 0.3 else 2.2 if alike < 0.7 else 4.0) + 4:
        return False
    across = min(distance(a.pixels, b.pixels) for a in before[:_FLASH] for b in after[: _FLASH + 1])
    return across > 0.6 * frame.change and alike < _ALIKE


def _mixture(before: list[Marked], after: list[Marked], reach: int) -> Mark:
    """How a frame is made of the two pictures `reach` frames to either side of it, if it is."""
    if len(before) < reach or len(after) <= reach:
        return Mark.STEADY
    old, frame, new = before[reach - 1][0].pixels, after[0][0].pixels, after[reach][0].pixels
    span = distance(old, new)
    if span < _LEAST_MIX or any(mark is Mark.CUT for _, mark in (*before[: reach - 1], *after[: reach + 1])):
        return Mark.STEADY
    # The frame's place along the line from old to new, and how far it lies off that line: 0 for a
    # blend, and about 1 if each pixel is one or the other, as in a wipe and in most motion.
    whole, gone, to_go = (cv2.norm(a, b, cv2.NORM_L2SQR) for a, b in ((old, new), (old, frame), (frame, new)))
    along = (whole + gone - to_go) / (2 * whole)
    if not 0.1 < along < 0.9:
        return Mark.STEADY
    off_line = (gone / whole - along**2) / (along * (1 - along))
    if off_line < _BLEND:  # A slow pan is near the line too, but its two ends are alike.
        return Mark.BLEND if off_line < _BLEND * (1 - max(likeness(old, new) / _ALIKE, 0)) else Mark.DOUBTFUL
    tiled = span > 2 * _LEAST_MIX and distance(old, frame) + distance(frame, new) < _TILED * span
    return Mark.WIPE if tiled and off_line > 0.75 and likeness(old, new) < 0.4 else Mark.STEADY


def _surroundings(items: Iterable[T], reach: int) -> Iterator[tuple[list[T], list[T]]]:
    """For each item: up to `reach` items before it, nearest first; and itself with up to `reach` after."""
    source = iter(items)
    before: deque[T] = deque(maxlen=reach)
    after = deque(islice(source, reach + 1))
    while after:
        yield list(before), list(after)
        before.appendleft(after.popleft())
        after.extend(islice(source, 1))
