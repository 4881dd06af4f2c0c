"""Follows one row of text while it stands still, and reads it from all the frames that showed it."""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from rushes.types.arrays import Pixels
from rushes.words.screen.reader import TextReader
from rushes.words.screen.readings import Reading, consensus
from rushes.words.screen.regions import TextRegion
from rushes.words.screen.strokes import contrast_of, kept_share, strokes

CLOCK = re.compile(r"[A-Z]{0,3}\W*\d\d?(([:;.]\d\d){1,3}\W*(?i:[AP]M)?|\d\d ?[AP]M)( ?[A-Z]{2,4})?")

_MIN_KEPT_SHARE = 0.7  # of its strokes, for a row to be still on screen
_MAX_PICTURES = 8  # of a row, spread over its time
_MIN_SURE_CONFIDENCE = 0.9  # of every character, for one reading to be enough
_MIN_HOPEFUL_SCORE = 0.7  # Below this, more readings would not make a row legible.
_MIN_INK_CHANGE = 100  # grey levels
_MAX_PLATE_SPREAD = 12  # grey levels


@dataclass(frozen=True)
class Line:
    """A row of text that has been read, with where and when it was shown."""

    text: str
    score: float
    start: float
    end: float
    box: TextRegion
    area: TextRegion  # the picture around it, without black bars
    is_steady: bool = False  # It stood still from one frame to the next, as graphics do.
    has_plate: bool = False  # It lies on a plain ground.
    slides: bool = False  # It is part of a sliding crawl.

    @property
    def seconds(self) -> float:
        return self.end - self.start


class StillRow:
    """A row of text that is being followed. It keeps a few pictures of itself, and is read when it has gone."""

    def __init__(self, box: TextRegion, area: TextRegion, time: float, picture: Pixels) -> None:
        self.box, self.area = box, area
        self.start = self.end = time
        self.frames = 1
        self._pictures = [box.of(picture).copy()]
        self._stride = 1
        self._contrast = contrast_of(self._pictures[0])
        self._strokes = strokes(self._pictures[0], self._contrast)

    def follow(self, picture: Pixels) -> bool:
        """Return whether another frame shows this row too, and if so take that frame into account."""
        row = self.box.of(picture)
        now = strokes(row, self._contrast)
        if kept_share(self._strokes, now) < _MIN_KEPT_SHARE or _has_new_digit(self._pictures[-1], row):
            return False
        if self.frames == 1:
            self._strokes &= now  # without what moves behind it
        if self.frames % self._stride == 0:
            self._pictures.append(row.copy())
        if len(self._pictures) > _MAX_PICTURES:
            self._pictures = self._pictures[::2]
            self._stride *= 2
        self.frames += 1
        return True

    def picture(self) -> Pixels:
        """Return the median of the row's pictures, which has less noise than any, and no frame of an animation."""
        return np.asarray(np.median(self._pictures, axis=0), np.uint8)

    def read(self, reader: TextReader) -> Reading:
        """Read the median picture. If any character is in doubt, two single frames have a vote too."""
        readings = [reader.read(self.picture())]
        count = len(self._pictures)
        if count > 3 and readings[0].weakest < _MIN_SURE_CONFIDENCE and readings[0].score > _MIN_HOPEFUL_SCORE:
            readings += [reader.read(self._pictures[count * third // 3]) for third in (1, 2)]
        return consensus(readings)

    def line(self, reading: Reading) -> Line:
        has_plate = _has_plate(self.picture())
        return Line(reading.text, reading.score, self.start, self.end, self.box, self.area, self.frames > 1, has_plate)


def _has_new_digit(before: Pixels, now: Pixels) -> bool:
    """Return whether a short row, such as a clock or a score, has changed in one place and nowhere else.

    Its strokes would not tell, since a 6 has most of those of a 5.
    """
    height, width = now.shape
    if width > 6 * height:
        return False
    changed = np.count_nonzero(cv2.absdiff(before, now) > _MIN_INK_CHANGE, axis=0)
    columns = np.flatnonzero(changed)
    return bool(changed.sum() > 0.02 * height**2 and columns[-1] - columns[0] < 0.7 * height)


def _has_plate(row: Pixels) -> bool:
    """Return whether about half of a row's picture, or more, is of one shade."""
    levels = np.cumsum(np.bincount(row.ravel(), minlength=256))
    padded = np.concatenate([np.zeros(_MAX_PLATE_SPREAD), levels])
    return bool((levels - padded[:256]).max() > 0.35 * row.size)
