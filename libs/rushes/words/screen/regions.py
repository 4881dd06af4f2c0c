"""Defines the rectangle in which a row of text lies."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rushes.types.arrays import Pixels

_MAX_BLACK = 28  # a grey level


@dataclass(frozen=True)
class TextRegion:
    """A rectangle of a frame, in pixels."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def of(self, picture: Pixels) -> Pixels:
        return picture[self.top : self.bottom, self.left : self.right]

    def shared(self, other: "TextRegion") -> float:
        """Return the share of this region that is inside another."""
        across, down = max(-self.gap_across(other), 0), max(-self.gap_down(other), 0)
        return across * down / (self.width * self.height)

    def gap_across(self, other: "TextRegion") -> int:
        """Return the horizontal distance to another region. It is negative where they overlap."""
        return max(self.left, other.left) - min(self.right, other.right)

    def gap_down(self, other: "TextRegion") -> int:
        """Return the vertical distance to another region. It is negative where they overlap."""
        return max(self.top, other.top) - min(self.bottom, other.bottom)

    def is_level_with(self, other: "TextRegion") -> bool:
        """Return whether two regions could be parts of one row of text."""
        return -self.gap_down(other) > 0.55 * max(self.height, other.height)


def around(regions: Iterable[TextRegion]) -> TextRegion:
    """Return the smallest region that holds all of these."""
    lefts, tops, rights, bottoms = zip(*((one.left, one.top, one.right, one.bottom) for one in regions), strict=True)
    return TextRegion(min(lefts), min(tops), max(rights), max(bottoms))


def active_area(picture: Pixels) -> TextRegion:
    """Return the part of a frame that is inside any black bars.

    A dark scene is not taken for bars: those at the sides are equal, and half of the height is always left.
    """
    height, width = picture.shape
    rows = np.flatnonzero(picture.max(axis=1) > _MAX_BLACK)
    columns = np.flatnonzero(picture.max(axis=0) > _MAX_BLACK)
    if not rows.size or rows[-1] - rows[0] < height / 2:
        return TextRegion(0, 0, width, height)
    side = int(min(columns[0], width - 1 - columns[-1], width / 3))
    return TextRegion(side, int(min(rows[0], height - 1 - rows[-1])), width - side, int(rows[-1]) + 1)
