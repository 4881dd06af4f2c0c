"""Reads the rows that the tracker has followed, and keeps those that are legible."""

import re
from dataclasses import replace

from rushes.words.screen.crawls import Crawl
from rushes.words.screen.linking import linked
from rushes.words.screen.reader import TextReader
from rushes.words.screen.rows import CLOCK, Line, StillRow
from rushes.words.screen.scripts import with_lookalikes_respelt

_MIN_SCORE = 0.85
_MIN_SCORE_IF_SHORT = 0.97
_MIN_CLOCK_SECONDS = 12  # A clock that changes sooner is a timecode or a timer, and is left out.
_SECONDS = re.compile(r"\d[:;.]\d\d[:;.]\d\d")
_BULLET = re.compile(r"^[•·●■▪►▶|\s]+|[•·●■▪◄◀|\s]+$")


class LineCollector:
    """Collects the lines of text of one video."""

    def __init__(self, reader: TextReader) -> None:
        self._reader = reader
        self._lines: list[Line] = []

    def add_row(self, row: StillRow) -> bool:
        """Read a row that has gone, and return whether it was a running clock."""
        line = row.line(row.read(self._reader))
        if CLOCK.fullmatch(line.text) and (line.seconds < _MIN_CLOCK_SECONDS or _SECONDS.search(line.text)):
            return True
        self._keep(line)
        return False

    def add_crawl(self, crawl: Crawl) -> None:
        for start, end, picture in crawl.items():
            reading = self._reader.read(picture)
            self._keep(Line(reading.text, reading.score, start, end, crawl.box, crawl.area, slides=True))

    def lines(self) -> list[Line]:
        texts = with_lookalikes_respelt([line.text for line in self._lines])
        return linked(replace(line, text=text) for line, text in zip(self._lines, texts, strict=True))

    def _keep(self, line: Line) -> None:
        letters = sum(map(str.isalnum, line.text))
        if letters > 1 and line.score >= (_MIN_SCORE if letters > 3 else _MIN_SCORE_IF_SHORT):
            self._lines.append(replace(line, text=_BULLET.sub("", line.text)))
