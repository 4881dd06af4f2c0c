"""Follows a sliding crawl, and stitches its frames into one strip, so that each word is read once."""

from collections.abc import Iterator

import cv2
import numpy as np

from rushes.types.arrays import Pixels
from rushes.words.screen.regions import TextRegion

_MIN_CORRELATION = 0.6
_MIN_STEPS = 4  # at one speed. A banner that slides in has stopped by then.
_MAX_ITEM_HEIGHTS = 50  # in heights of the row, which is about 130 letters
_MIN_BREAK_HEIGHTS = 0.75  # the narrowest gap that ends an item; a space is under half as wide


def may_be_crawl(box: TextRegion, area: TextRegion) -> bool:
    """Return whether a row is long, and near the top or the bottom of the picture."""
    from_edge = min(box.middle - area.top, area.bottom - box.middle)
    return box.width > max(0.3 * area.width, 6 * box.height) and from_edge < 0.25 * area.height


class Crawl:
    """A band of the picture whose text may be sliding sideways, in either direction.

    The strip grows by the columns that pass the middle of the band, since logos and clocks cover its ends.
    """

    def __init__(self, box: TextRegion, area: TextRegion, time: float, picture: Pixels) -> None:
        self.box, self.area = box, area
        self._last = box.of(picture).copy()
        self._times = [time]
        self._shifts: list[int] = []  # pixels to the left, from each frame to the next
        self._columns: list[Pixels] = []  # in the order in which they arrived

    @property
    def is_sliding(self) -> bool:
        return len(self._shifts) >= _MIN_STEPS

    @property
    def seconds(self) -> float:
        return self._times[-1] - self._times[0]

    def follow(self, time: float, picture: Pixels) -> bool:
        """Return whether the next frame shows the text moved on at its usual speed, and if so add what is new."""
        band = self.box.of(picture)
        shift = self._shift_to(band)
        if shift is None:
            return False
        half = self.box.width // 2
        self._shifts.append(shift)
        if not self._columns:
            self._columns.append(self._leftwards(self._last)[:, :half].copy())
        self._columns.append(self._leftwards(band)[:, half - abs(shift) : half].copy())
        self._times.append(time)
        self._last = band.copy()
        return True

    def items(self) -> Iterator[tuple[float, float, Pixels]]:
        """Yield the time at which each item of the crawl came in, the time at which it left, and its picture."""
        strip = np.hstack([*self._columns, self._leftwards(self._last)[:, self.box.width // 2 :]])
        travelled = np.cumsum([0, *np.abs(self._shifts)])
        for first, last in _item_columns(strip):
            start, end = np.interp([first - self.box.width, last], travelled, self._times)
            yield float(start), float(end), np.ascontiguousarray(self._leftwards(strip[:, first:last]))

    def _leftwards(self, band: Pixels) -> Pixels:
        """Mirror the picture of a crawl that moves to the right, as those in Arabic do."""
        return band if self._shifts[0] > 0 else band[:, ::-1]

    def _shift_to(self, band: Pixels) -> int | None:
        third = self.box.width // 3
        correlations = cv2.matchTemplate(self._last, band[:, third:-third], cv2.TM_CCOEFF_NORMED)[0]
        shift = int(correlations.argmax()) - third
        if correlations.max() < _MIN_CORRELATION or abs(shift) < self.box.height / 4:
            return None
        if self._shifts and abs(shift - self._shifts[-1]) > 0.35 * abs(self._shifts[-1]):
            return None
        return shift


def _item_columns(strip: Pixels) -> Iterator[tuple[int, int]]:
    """Yield the columns of each item of a strip. Wide gaps part them, and a long one is cut at its widest gap."""
    height = strip.shape[0]
    ink = strip.std(axis=0)
    blank, full = np.percentile(ink, [3, 80])
    inked = np.flatnonzero(ink > blank + 0.3 * (full - blank))
    ink_nearby = np.convolve(ink, np.ones(height // 2), "same")
    longest = _MAX_ITEM_HEIGHTS * height
    for run in np.split(inked, np.flatnonzero(np.diff(inked) > _MIN_BREAK_HEIGHTS * height) + 1):
        if len(run) <= height:
            continue
        first, last = max(run[0] - height // 4, 0), min(run[-1] + height // 4, len(ink))
        while last - first > longest:
            earliest, latest = first + longest // 4, min(first + longest, last - longest // 4)
            cut = earliest + int(ink_nearby[earliest:latest].argmin())
            yield first, cut
            first = cut
        yield first, last
