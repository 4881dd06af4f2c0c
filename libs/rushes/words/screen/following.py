"""Follows each row of text for as long as it stays, so that it is read once."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rushes.types.arrays import Pixels
from rushes.types.lines import Line
from rushes.words.screen.reader import Reader, TextRegion
from rushes.words.screen.strokes import has_lettering, kept_share, strokes, widened

_LEAST_SCORE, _LEAST_SCORE_IF_SHORT = 0.85, 0.97
_STAYS = 0.7  # of its strokes
_BREAK = 1.6  # seconds for which text may go and still be the same showing
_MOST_ROWS = 40  # in a frame, the largest first
_IN_VAIN = 2.0  # seconds between two looks, at most, where looks keep finding nothing new
_CLOCK = re.compile(r"[A-Z]{0,3}\W*\d\d?([:;.]\d\d){1,3}\W*([AP]M)?")


@dataclass
class _Row:
    text: str
    box: TextRegion
    strokes: Pixels
    start: float
    end: float


class Follower:
    """Push grey frames in order, about two a second, then finish.

    A frame is searched if it has strokes that have stood still since the one before, and were not there at the last
    search. So is the first at or after each of `anyway`, for text that moves with the camera.
    """

    def __init__(self, reader: Reader, anyway: Iterable[float] = ()) -> None:
        self._reader, self._anyway = reader, sorted(anyway, reverse=True)
        self._showing: list[_Row] = []
        self._gone: list[_Row] = []
        self._clocks: list[TextRegion] = []
        self._last: tuple[float, Pixels] | None = None
        self._searched: Pixels | None = None
        self._rest = self._rest_until = 0.0

    def push(self, time: float, picture: Pixels) -> bool:
        """Returns whether it was searched."""
        now = strokes(picture)
        if self._last and self._last[1].shape != now.shape:
            self._gone, self._showing, self._last, self._searched = self._gone + self._showing, [], None, None
        self._follow(time, now)
        due = bool(self._anyway) and self._anyway[-1] <= time + 1e-4
        while self._anyway and self._anyway[-1] <= time + 1e-4:
            self._anyway.pop()
        if searched := due or (time >= self._rest_until and self._holds_news(now)):
            found = self._search(time, picture, now)
            self._rest = 0 if found or due else min(self._rest + 0.5, _IN_VAIN)
            self._rest_until = time + self._rest
        self._last = time, now
        return searched

    def finish(self, end: float) -> list[Line]:
        for row in self._showing:
            row.end = end
        return sorted(_lines(_rejoined(self._gone + self._showing), end), key=lambda line: line.start)

    def _follow(self, time: float, now: Pixels) -> None:
        showing, self._showing = self._showing, []
        for row in showing:
            row.end = time
            stays = kept_share(row.strokes, row.box.of(now)) >= _STAYS
            (self._showing if stays else self._gone).append(row)
            if not stays and self._searched is not None:
                row.box.of(self._searched)[:] = 0

    def _holds_news(self, now: Pixels) -> bool:
        if self._last is None:
            return False
        if self._searched is None:
            return has_lettering(now & self._last[1])
        news = now & self._last[1] & ~self._searched
        self._searched &= widened(now | self._last[1])  # What goes and comes back is new.
        for box in (*self._clocks, *(row.box for row in self._showing)):
            box.of(news)[:] = 0
        return has_lettering(news)

    def _search(self, time: float, picture: Pixels, now: Pixels) -> bool:
        self._searched = widened(now)
        boxes = [box for box in self._reader.find(picture) if all(box.shared(row.box) < 0.8 for row in self._showing)]
        boxes, self._clocks, found = sorted(boxes, key=lambda box: -box.height)[:_MOST_ROWS], [], False
        for box, (text, score) in zip(boxes, self._reader.read(picture, boxes), strict=True):
            letters = sum(map(str.isalnum, text))
            if _CLOCK.fullmatch(text):
                self._clocks.append(box)
            elif letters > 1 and score >= (_LEAST_SCORE if letters > 3 else _LEAST_SCORE_IF_SHORT):
                self._add(_Row(text, box, box.of(now).copy(), time, time))
                found = True
        return found

    def _add(self, row: _Row) -> None:
        if self._last and kept_share(row.strokes, before := row.box.of(self._last[1])) >= _STAYS:
            row.start, row.strokes = self._last[0], row.strokes & before  # without what moves behind it
        # A banner that slides or types itself in has been read in part.
        parts = [one for one in self._showing if one.box.shared(row.box) > 0.7]
        row.start = min([row.start, *(one.start for one in parts if one.text[:-1] in row.text)])
        self._gone += [one for one in parts if one.text[:-1] not in row.text]
        self._showing = [*(one for one in self._showing if not any(one is part for part in parts)), row]


def _rejoined(rows: Iterable[_Row]) -> Iterator[_Row]:
    """Text that moves, or that shimmers over a moving picture, has been read more than once."""
    latest: dict[str, _Row] = {}
    for row in sorted(rows, key=lambda row: row.start):
        if (before := latest.get(row.text)) and row.start - before.end <= _BREAK:
            before.end = max(before.end, row.end)
        else:
            latest[row.text] = row
            yield row


def _lines(rows: Iterable[_Row], end: float) -> Iterator[Line]:
    """Rows that come together and touch are one line, as a name is with the role under it."""
    together: dict[float, list[list[_Row]]] = {}
    for row in sorted(rows, key=lambda row: row.box.top):
        blocks = together.setdefault(row.start, [])
        if block := next((block for block in blocks if any(_touch(row, other) for other in block)), None):
            block.append(row)
        else:
            blocks.append([row])
    for start, blocks in together.items():
        for block in blocks:
            yield Line(start, min(max(row.end for row in block), end), _text(_in_order(block)))


def _text(rows: Sequence[_Row]) -> str:
    """Where the size changes, so does the subject."""
    text = rows[0].text
    for above, row in pairwise(rows):
        sizes = sorted((above.box.height, row.box.height))
        text += f"{',' * (sizes[1] > 1.2 * sizes[0] and text[-1].isalnum())} {row.text}"
    return text


def _touch(one: _Row, other: _Row) -> bool:
    a, b, size = one.box, other.box, max(one.box.height, other.box.height)
    apart = max(a.left - b.right, b.left - a.right), max(a.top - b.bottom, b.top - a.bottom)
    return apart[0] < 1.5 * size and apart[1] < size and abs(one.end - other.end) <= _BREAK


def _in_order(block: Sequence[_Row]) -> list[_Row]:
    """From the top, and then from the left."""

    def place(row: _Row) -> tuple[int, int]:
        middle = (row.box.top + row.box.bottom) / 2
        return min(other.box.top for other in block if other.box.top <= middle <= other.box.bottom), row.box.left

    return sorted(block, key=place)
