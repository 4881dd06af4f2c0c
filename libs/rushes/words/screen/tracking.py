"""Follows each row of text for as long as it stays, so that it is read once."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rushes.types.annotations import Annotation
from rushes.types.arrays import Pixels
from rushes.words.screen.reader import TextReader, TextRegion
from rushes.words.screen.strokes import has_lettering, kept_share, strokes, widened

_MIN_SCORE = 0.85
_MIN_SCORE_IF_SHORT = 0.97
_MIN_KEPT_SHARE = 0.7  # of its strokes, for a row to be still on screen
_MAX_GAP_SECONDS = 1.6  # for which text may go and still be the same showing
_MAX_ROWS = 40  # in a frame, the largest first
_MAX_BACKOFF_SECONDS = 2.0  # between two searches, while they keep finding nothing new
_CLOCK = re.compile(r"[A-Z]{0,3}\W*\d\d?([:;.]\d\d){1,3}\W*([AP]M)?")


@dataclass
class _Row:
    text: str
    box: TextRegion
    strokes: Pixels
    start: float
    end: float


class TextTracker:
    """Tracks the text in a video. Push grey frames in order, about two a second, and then call `finish`.

    A frame is searched if it has strokes that have stood still since the one before, and were not there at the last
    search. So is the first frame at or after each of `forced_times`, for text that moves with the camera.
    """

    def __init__(self, reader: TextReader, forced_times: Iterable[float] = ()) -> None:
        self._reader = reader
        self._forced_times = sorted(forced_times, reverse=True)
        self._showing: list[_Row] = []
        self._gone: list[_Row] = []
        self._clocks: list[TextRegion] = []
        self._last: tuple[float, Pixels] | None = None
        self._searched: Pixels | None = None
        self._backoff = self._next_search = 0.0

    def push(self, time: float, picture: Pixels) -> bool:
        """Take the next frame, and return whether it was searched for text."""
        now = strokes(picture)
        if self._last and self._last[1].shape != now.shape:
            self._gone += self._showing
            self._showing = []
            self._last = self._searched = None
        self._follow(time, now)
        due = bool(self._forced_times) and self._forced_times[-1] <= time + 1e-4
        while self._forced_times and self._forced_times[-1] <= time + 1e-4:
            self._forced_times.pop()
        searched = due or (time >= self._next_search and self._has_new_text(now))
        if searched:
            has_new_rows = self._search(time, picture, now)
            self._backoff = 0 if has_new_rows or due else min(self._backoff + 0.5, _MAX_BACKOFF_SECONDS)
            self._next_search = time + self._backoff
        self._last = time, now
        return searched

    def finish(self, end: float) -> list[Annotation]:
        """Return every line that was shown, in order. `end` is the time at which the frames ended."""
        for row in self._showing:
            row.end = end
        return sorted(_lines(_rejoined(self._gone + self._showing), end), key=lambda line: line.start)

    def _follow(self, time: float, now: Pixels) -> None:
        showing, self._showing = self._showing, []
        for row in showing:
            row.end = time
            stays = kept_share(row.strokes, row.box.of(now)) >= _MIN_KEPT_SHARE
            (self._showing if stays else self._gone).append(row)
            if not stays and self._searched is not None:
                row.box.of(self._searched)[:] = 0

    def _has_new_text(self, now: Pixels) -> bool:
        if self._last is None:
            return False
        if self._searched is None:
            return has_lettering(now & self._last[1])
        new = now & self._last[1] & ~self._searched
        self._searched &= widened(now | self._last[1])  # What goes and comes back is new.
        for box in (*self._clocks, *(row.box for row in self._showing)):
            box.of(new)[:] = 0
        return has_lettering(new)

    def _search(self, time: float, picture: Pixels, now: Pixels) -> bool:
        """Read the rows that are not being followed yet, and return whether there were any."""
        self._searched = widened(now)
        boxes = [box for box in self._reader.find(picture) if all(box.shared(row.box) < 0.8 for row in self._showing)]
        boxes = sorted(boxes, key=lambda box: -box.height)[:_MAX_ROWS]
        self._clocks = []
        has_new_rows = False
        for box, (text, score) in zip(boxes, self._reader.read(picture, boxes), strict=True):
            letters = sum(map(str.isalnum, text))
            if _CLOCK.fullmatch(text):
                self._clocks.append(box)
            elif letters > 1 and score >= (_MIN_SCORE if letters > 3 else _MIN_SCORE_IF_SHORT):
                self._add(_Row(text, box, box.of(now).copy(), time, time))
                has_new_rows = True
        return has_new_rows

    def _add(self, row: _Row) -> None:
        if self._last:
            last_time, last_strokes = self._last
            before = row.box.of(last_strokes)
            if kept_share(row.strokes, before) >= _MIN_KEPT_SHARE:
                row.start = last_time
                row.strokes = row.strokes & before  # without what moves behind it
        # A banner that slides or types itself in has been read in part.
        elsewhere = []
        for earlier in self._showing:
            if earlier.box.shared(row.box) <= 0.7:
                elsewhere.append(earlier)
            elif earlier.text[:-1] in row.text:
                row.start = min(row.start, earlier.start)
            else:
                self._gone.append(earlier)
        self._showing = [*elsewhere, row]


def _rejoined(rows: Iterable[_Row]) -> Iterator[_Row]:
    """Merge repeated readings of one text, as of a row that moves, or that shimmers over a moving picture."""
    latest: dict[str, _Row] = {}
    for row in sorted(rows, key=lambda row: row.start):
        before = latest.get(row.text)
        if before and row.start - before.end <= _MAX_GAP_SECONDS:
            before.end = max(before.end, row.end)
        else:
            latest[row.text] = row
            yield row


def _lines(rows: Iterable[_Row], end: float) -> Iterator[Annotation]:
    """Make one line of the rows that appear together and touch, as a name does with the role under it."""
    together: dict[float, list[list[_Row]]] = {}
    for row in sorted(rows, key=lambda row: row.box.top):
        blocks = together.setdefault(row.start, [])
        block = next((block for block in blocks if any(_touch(row, other) for other in block)), None)
        if block:
            block.append(row)
        else:
            blocks.append([row])
    for start, blocks in together.items():
        for block in blocks:
            yield Annotation(start, min(max(row.end for row in block), end), _text(_in_order(block)))


def _text(rows: Sequence[_Row]) -> str:
    """Join the rows' texts. A comma marks a change of size, since the subject changes there too."""
    text = rows[0].text
    for above, row in pairwise(rows):
        sizes = sorted((above.box.height, row.box.height))
        if sizes[1] > 1.2 * sizes[0] and text[-1].isalnum():
            text += ","
        text += f" {row.text}"
    return text


def _touch(row: _Row, other: _Row) -> bool:
    a, b = row.box, other.box
    size = max(a.height, b.height)
    gap_across = max(a.left - b.right, b.left - a.right)
    gap_down = max(a.top - b.bottom, b.top - a.bottom)
    return gap_across < 1.5 * size and gap_down < size and abs(row.end - other.end) <= _MAX_GAP_SECONDS


def _in_order(block: Sequence[_Row]) -> list[_Row]:
    """Sort the rows from the top, and then from the left."""

    def place(row: _Row) -> tuple[int, int]:
        middle = (row.box.top + row.box.bottom) / 2
        return min(other.box.top for other in block if other.box.top <= middle <= other.box.bottom), row.box.left

    return sorted(block, key=place)
