"""Tells black, colour bars and lettering from other pictures. Every function takes YUV."""

from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from rushes.types.arrays import Floats, Pixels

_BLACK = np.array([[0, 104, 104], [32, 152, 152]], float)  # least and most; video black is (16, 128, 128)
_MAX_LOGO_SHARE = 0.012  # of the picture
_BAR_HUES = np.radians([171, 283, 234, 54, 103, 351])  # on a vectorscope, from yellow to blue
_MIN_GROUND_SHARE = 0.55  # of a card
_MIN_STROKES = 5  # that a row of pixels crosses in a line of text


def is_black(tiny: Pixels) -> bool:
    """Return whether a picture is black. A station logo on black counts as black; a title in the middle does not."""
    lit = cv2.bitwise_not(cv2.inRange(tiny, *_BLACK))
    return cv2.countNonZero(lit) < _MAX_LOGO_SHARE * lit.size and cv2.countNonZero(lit[8:-8, 12:-12]) < 4


def is_bars(tiny: Pixels) -> bool:
    """Return whether a picture is colour bars, perhaps behind an ident.

    Those are upright stripes of yellow, cyan, green, magenta, red and blue, in that order.
    """
    if not _may_be_bars(tiny[2]) and not _may_be_bars(tiny[17]):
        return False
    band = tiny[1:20].astype(np.float32) - (0, 128, 128)
    stripes = np.median(band, axis=0)
    _, u, v = stripes.T
    nearness = np.cos(np.arctan2(v, u)[:, None] - _BAR_HUES)
    colours = np.where((np.hypot(u, v) > 45) & (nearness.max(axis=1) > 0.95), nearness.argmax(axis=1), -1)
    wide = [colour for colour, columns in groupby(colours) if colour >= 0 and len(list(columns)) >= 3]
    return wide[:6] == list(range(6)) and bool((np.abs(band - stripes).max(axis=2) < 20).mean() > 0.6)


def _may_be_bars(row: Pixels) -> bool:
    """Return whether V swings widely along a row, as it does from cyan to red. This is a quick first test."""
    lowest, highest, _, _ = cv2.minMaxLoc(row[:, 2])
    return lowest < 90 and highest > 166


@dataclass(frozen=True)
class Lettering:
    lines: int
    profile: Floats  # how much ink each row holds

    def risen_from(self, earlier: "Lettering") -> bool:
        """Return whether this is the earlier lettering, moved up."""
        height = len(self.profile)
        misfit = [np.abs(self.profile[: height - rise] - earlier.profile[rise:]).mean() for rise in range(height // 4)]
        return bool(min(misfit[1:]) < 0.6 * misfit[0])


def find_lettering(picture: Pixels) -> Lettering | None:
    """Return the lines of text on a plain ground, if that is all that a picture of about 192x108 shows."""
    luma = cv2.extractChannel(picture, 0)
    ground = int(cv2.calcHist([luma], [0], None, [64], [0, 256]).argmax()) * 4 + 2
    contrast = cv2.absdiff(luma, (ground,))  # type: ignore[call-overload]
    if np.count_nonzero(contrast < 12) < _MIN_GROUND_SHARE * contrast.size:
        return None
    ink = (contrast > max(32, int(contrast.max()) // 3)).astype(np.uint8)
    text_rows = np.count_nonzero(np.diff(ink, axis=1), axis=1) >= 2 * _MIN_STROKES
    heights = [len(list(rows)) for is_text, rows in groupby(text_rows) if is_text]
    lines = sum(height >= 2 for height in heights)
    if not lines or max(heights) > len(ink) // 3 or ink[text_rows].sum() < 0.35 * ink.sum():
        return None
    # Birds, fireworks and lights at night are specks too, but they lie on no line, or their ground is not smooth.
    rough = cv2.morphologyEx(luma, cv2.MORPH_GRADIENT, _square(3))[cv2.dilate(ink, _square(5)) == 0] > 6
    thick = cv2.morphologyEx(ink, cv2.MORPH_OPEN, _square(5))
    if rough.sum() > 0.05 * rough.size or thick.sum() > 0.5 * ink.sum() or ink.any(axis=1).mean() > 0.92:
        return None
    return Lettering(lines, cv2.blur(contrast.mean(axis=1, dtype=np.float32), (1, 2)).ravel())


def _square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)
