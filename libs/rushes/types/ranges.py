"""Defines the values that say where something is: in a video, in a picture or in a text."""

import math
from bisect import bisect_right
from collections.abc import Sequence

TimeRange = tuple[float, float]  # [start, end), in seconds from the video's first frame
Box = tuple[float, float, float, float]  # x, y, width and height, in pixels; display pixels unless stated otherwise
CharacterRange = tuple[int, int]  # [start, end), in characters of a text


def range_at(ranges: Sequence[TimeRange], time: float, slack: float = 0) -> TimeRange | None:
    """Return the range that holds a time, or comes within `slack` of it. The ranges must be in order, and apart."""
    place = bisect_right(ranges, (time + slack, math.inf)) - 1
    return ranges[place] if place >= 0 and time < ranges[place][1] + slack else None


def shared_seconds(first: TimeRange, second: TimeRange) -> float:
    """Return for how long two ranges overlap."""
    return max(min(first[1], second[1]) - max(first[0], second[0]), 0)
