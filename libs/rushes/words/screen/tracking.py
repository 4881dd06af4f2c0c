"""Decides which frames to search for text, and follows each row for as long as it stays."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from rushes.types.arrays import Pixels
from rushes.words.screen.collecting import LineCollector
from rushes.words.screen.crawls import Crawl, may_be_crawl
from rushes.words.screen.reader import TextReader
from rushes.words.screen.regions import TextRegion, active_area
from rushes.words.screen.rows import Line, StillRow
from rushes.words.screen.strokes import has_lettering, strokes, widened

_MAX_ROWS = 40  # in a frame, the largest first
_MAX_BACKOFF_SECONDS = 2.0  # between two searches, while they keep finding nothing new
_RECENT_FRAMES = 5  # enough to reach back over the longest backoff
_MAX_CRAWL_SECONDS = 600  # A longer crawl is read in parts, so that its strip stays small.
_SECOND_LOOK_SECONDS = 0.9  # after a banner is found, by when it has finished coming in
_MIN_BANNER_WIDTH = 0.25  # of the picture
_MUTE_SECONDS = 30  # for which a running clock's place is not looked at


class TextTracker:
    """Tracks the text in a video. Push grey frames in order, about two a second, and then call `finish`.

    A frame is searched if it has strokes that have stood still since the one before, and were not there at the last
    search. So is the first frame at or after each of `forced_times`, for text that moves with the camera.
    """

    def __init__(
        self, reader: TextReader, forced_times: Iterable[float] = (), max_crawl_seconds: float = _MAX_CRAWL_SECONDS
    ) -> None:
        self._max_crawl_seconds = max_crawl_seconds
        self._reader = reader
        self._collector = LineCollector(reader)
        self._forced_times = sorted(forced_times, reverse=True)
        self._rows: list[StillRow] = []
        self._crawls: list[Crawl] = []
        self._clocks: dict[TextRegion, float] = {}  # where a running clock is, and until when it is passed over
        self._recent: deque[tuple[float, Pixels]] = deque(maxlen=_RECENT_FRAMES)
        self._last_strokes: Pixels | None = None
        self._searched: Pixels | None = None
        self._backoff = self._next_search = 0.0
        self._second_look = math.inf

    @property
    def frame_size(self) -> tuple[int, int]:
        """Return the width and height of the first frame, to which every box refers."""
        height, width = (1, 1) if self._last_strokes is None else self._last_strokes.shape
        return width, height

    def push(self, time: float, picture: Pixels) -> bool:
        """Take the next frame, and return whether it was searched for text."""
        if self._last_strokes is not None and self._last_strokes.shape != picture.shape:
            picture = np.asarray(cv2.resize(picture, self.frame_size), np.uint8)
        now = strokes(picture)
        self._follow_crawls(time, picture)
        self._follow_rows(time, picture)
        due = bool(self._forced_times) and self._forced_times[-1] <= time + 1e-4
        while self._forced_times and self._forced_times[-1] <= time + 1e-4:
            self._forced_times.pop()
        searched = due or time >= self._second_look or (time >= self._next_search and self._has_new_text(now))
        if searched:
            self._second_look = math.inf
            self._searched = widened(now)
            has_new_rows = self._search(time, picture)
            self._backoff = 0 if has_new_rows or due else min(self._backoff + 0.5, _MAX_BACKOFF_SECONDS)
            self._next_search = time + self._backoff
        self._recent.append((time, picture))
        self._last_strokes = now
        return searched

    def finish(self, end: float) -> list[Line]:
        """Return every row that was shown, in order. `end` is the time at which the frames ended."""
        for row in self._rows:
            row.end = end
            self._close(row)
        for crawl in self._crawls:
            if crawl.is_sliding:
                self._collector.add_crawl(crawl)
        # A stream's last frames may lie past the length that it states.
        lines = self._collector.lines()
        return [replace(line, start=min(line.start, end), end=min(max(line.start, line.end), end)) for line in lines]

    def so_far(self, since: float) -> list[Line]:
        """Return in order the rows that have been shown since a time, with those that still are. Forget the others."""
        self._collector.forget(since)
        return self._collector.lines([row for row in self._rows if row.frames > 1])

    def _follow_crawls(self, time: float, picture: Pixels) -> None:
        crawls, self._crawls = self._crawls, []
        for crawl in crawls:
            if crawl.seconds < self._max_crawl_seconds and crawl.follow(time, picture):
                self._crawls.append(crawl)
                self._rows = [row for row in self._rows if row.box != crawl.box]
            elif crawl.is_sliding:
                self._collector.add_crawl(crawl)
                # Moving strokes start no search, so one is asked for, in case the crawl goes on.
                self._forced_times = sorted([*self._forced_times, time + _MAX_BACKOFF_SECONDS], reverse=True)

    def _follow_rows(self, time: float, picture: Pixels) -> None:
        rows, self._rows = self._rows, []
        for row in rows:
            row.end = time
            if row.follow(picture):
                self._rows.append(row)
                continue
            self._close(row)
            if self._searched is not None:
                row.box.of(self._searched)[:] = 0
        self._clocks = {box: until for box, until in self._clocks.items() if time < until}

    def _close(self, row: StillRow) -> None:
        is_running_clock = self._collector.add_row(row)
        if is_running_clock:
            self._clocks[row.box] = row.end + _MUTE_SECONDS

    def _has_new_text(self, now: Pixels) -> bool:
        if self._last_strokes is None:
            return False
        new = now & self._last_strokes
        if self._searched is not None:
            new &= ~self._searched
            self._searched &= widened(now | self._last_strokes)  # What goes and comes back is new.
        for box in (*self._clocks, *(row.box for row in self._rows)):
            box.of(new)[:] = 0
        for crawl in self._crawls:
            new[crawl.box.top : crawl.box.bottom] = 0
        return has_lettering(new)

    def _search(self, time: float, picture: Pixels) -> bool:
        """Start to follow the rows that are not being followed yet, and return whether any of them stands still."""
        boxes = [box for box in self._reader.find(picture) if not self._is_followed(box)]
        area = active_area(picture)
        has_new_rows = False
        for box in sorted(boxes, key=lambda box: -box.height)[:_MAX_ROWS]:
            row = StillRow(box, area, time, picture)
            for earlier_time, earlier in reversed(self._recent):
                if not row.follow(earlier):
                    break
                row.start = earlier_time
            self._rows.append(row)
            if box.width > _MIN_BANNER_WIDTH * area.width:
                self._second_look = time + _SECOND_LOOK_SECONDS
            if row.frames > 1:
                has_new_rows = True
            elif may_be_crawl(box, area) and not any(box.is_level_with(crawl.box) for crawl in self._crawls):
                self._crawls.append(Crawl(box, area, time, picture))
        return has_new_rows

    def _is_followed(self, box: TextRegion) -> bool:
        if any(box.shared(clock) > 0.7 for clock in self._clocks):
            return True
        if any(box.is_level_with(crawl.box) and box.gap_across(crawl.box) < 0 for crawl in self._crawls):
            return True
        # A row that has grown by a letter or more is followed anew.
        slack = box.height / 2
        return any(
            box.is_level_with(row.box) and row.box.left - slack <= box.left and box.right <= row.box.right + slack
            for row in self._rows
        )
