"""Marks each frame as part of a shot, the first after a cut, or inside a gradual transition."""

from collections import deque
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import islice
from typing import TypeVar

from rushes.segment.glimpse import Glimpse, distance, likeness

T = TypeVar("T")

_LEAST_CUT = 10.0  # distance
_LEAST_MIX = 14.0  # distance between the two ends of a gradual transition
_FLASH = 3  # frames
_REACHES = (0.1, 0.2, 0.4, 0.8)  # seconds each way, for transitions of up to about three seconds


class Mark(Enum):
    STEADY = auto()
    CUT = auto()
    MIXED = auto()


Marked = tuple[Glimpse, Mark]


def mark_transitions(glimpses: Iterable[Glimpse], frame_rate: float) -> Iterator[Marked]:
    """Marks every frame, about a second after it arrives."""
    reaches = sorted({max(round(seconds * min(frame_rate, 60)), 1) for seconds in _REACHES})
    cuts = (
        (after[0], Mark.CUT if _is_cut(before, after) else Mark.STEADY)
        for before, after in _surroundings(glimpses, _FLASH + 1)
    )
    for before, after in _surroundings(cuts, reaches[-1]):
        glimpse, mark = after[0]
        if mark is Mark.STEADY and any(_is_mixed(before, after, reach) for reach in reaches):
            mark = Mark.MIXED
        yield glimpse, mark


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
    return across > 0.6 * frame.change and alike < 0.93


def _is_mixed(before: list[Marked], after: list[Marked], reach: int) -> bool:
    """In a dissolve, fade or wipe every pixel lies between those of two unlike pictures on either side."""
    if len(before) < reach or len(after) <= reach:
        return False
    old, frame, new = before[reach - 1][0].pixels, after[0][0].pixels, after[reach][0].pixels
    span = distance(old, new)
    if span < _LEAST_MIX:
        return False
    gone, to_go = distance(old, frame), distance(frame, new)
    return (
        gone + to_go < 1.2 * span
        and min(gone, to_go) > 0.15 * span
        and all(mark is not Mark.CUT for _, mark in (*before[: reach - 1], *after[: reach + 1]))
        and likeness(old, new) < 0.45
    )


def _surroundings(items: Iterable[T], reach: int) -> Iterator[tuple[list[T], list[T]]]:
    """For each item: up to `reach` items before it, nearest first; and itself with up to `reach` after."""
    source = iter(items)
    before: deque[T] = deque(maxlen=reach)
    after = deque(islice(source, reach + 1))
    while after:
        yield list(before), list(after)
        before.appendleft(after.popleft())
        after.extend(islice(source, 1))
