"""Reads the rows that the tracker has followed, and keeps those that are legible."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rushes.words.screen.crawls import Crawl
from rushes.words.screen.linking import linked
from rushes.words.screen.reader import TextReader
from rushes.words.screen.readings import Reading
from rushes.words.screen.rows import CLOCK, Line, StillRow
from rushes.words.screen.scripts import with_lookalikes_respelt

_MIN_SCORE = 0.85
_MIN_SCORE_IF_SHORT = 0.97
_MIN_CLOCK_SECONDS = 12  # A clock that changes sooner is a timecode or a timer, and is left out.
_SETTLED_FRAMES = 4
_SECONDS = re.compile(r"\d[:;.]\d\d[:;.]\d\d")
_BULLET = re.compile(r"^[•·●■▪►▶|\s]+|[•·●■▪◄◀|\s]+$")


class LineCollector:
    """Collects the lines of text of one video."""

    def __init__(self, reader: TextReader) -> None:
        self._reader = reader
        self._lines: list[Line] = []
        self._early_readings: dict[StillRow, tuple[int, Reading]] = {}  # of rows on screen, with their frames then

    def add_row(self, row: StillRow) -> bool:
        """Read a row that has gone, and return whether it was a running clock."""
        line = row.line(row.read(self._reader))
        if _is_running_clock(line):
            return True
        self._lines += _legible([line])
        return False

    def add_crawl(self, crawl: Crawl) -> None:
        for start, end, picture in crawl.items():
            reading = self._reader.read(picture)
            self._lines += _legible([Line(reading.text, reading.score, start, end, crawl.box, crawl.area, slides=True)])

    def forget(self, before: float) -> None:
        self._lines = [line for line in self._lines if line.end >= before]

    def lines(self, on_screen: Sequence[StillRow] = ()) -> list[Line]:
        """Return the lines of the rows that have gone, and of any that are still `on_screen`."""
        self._early_readings = {row: self._early_reading(row) for row in on_screen}
        shown = [row.line(reading) for row, (_, reading) in self._early_readings.items()]
        lines = self._lines + _legible(line for line in shown if not _is_running_clock(line))
        texts = with_lookalikes_respelt([line.text for line in lines])
        return linked(replace(line, text=text) for line, text in zip(lines, texts, strict=True))

    def _early_reading(self, row: StillRow) -> tuple[int, Reading]:
        """Read a row once, or again if it may then still have been coming in."""
        known = self._early_readings.get(row)
        return known if known and known[0] >= _SETTLED_FRAMES else (row.frames, row.read(self._reader))


def _is_running_clock(line: Line) -> bool:
    return bool(CLOCK.fullmatch(line.text) and (line.seconds < _MIN_CLOCK_SECONDS or _SECONDS.search(line.text)))


def _legible(lines: Iterable[Line]) -> list[Line]:
    kept = []
    for line in lines:
        letters = sum(map(str.isalnum, line.text))
        if letters > 1 and line.score >= (_MIN_SCORE if letters > 3 else _MIN_SCORE_IF_SHORT):
            kept.append(replace(line, text=_BULLET.sub("", line.text)))
    return kept
