"""Cuts tracks into the overlapping passages that are indexed, so that a phrase may run from one line into the next."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rushes.text.terms import spans, terms
from rushes.types.lines import Line, Source, Track
from rushes.types.ranges import CharacterRange

STRIDE = 40  # terms. A passage has twice as many, so every run of this many is whole in one.

_PAUSE = 8.0  # seconds, across which no phrase runs


@dataclass(frozen=True)
class Passage:
    source: str
    language: str
    text: str
    offsets: Sequence[int]  # where each timed piece starts in the text: a line, or a spoken word
    starts: Sequence[float]
    ends: Sequence[float]  # of the piece's line
    track: str = ""

    @cached_property
    def terms(self) -> list[str]:
        return terms(self.text)

    @cached_property
    def spans(self) -> list[CharacterRange]:
        return spans(self.text)

    def piece(self, place: int) -> int:
        """The piece that holds a term."""
        return max(bisect_right(self.offsets, self.spans[place][0]) - 1, 0)


def passages(tracks: Iterable[Track]) -> Iterator[Passage]:
    for track in tracks:
        for lines in _unbroken(track):
            yield from _cut(_joined(track, lines))


def _unbroken(track: Track) -> Iterator[list[Line]]:
    """What is on screen together is one line already."""
    run: list[Line] = []
    for line in track.lines:
        if run and (track.source is Source.SCREEN or line.start - run[-1].end > _PAUSE):
            yield run
            run = []
        run.append(line)
    yield run


def _joined(track: Track, lines: Sequence[Line]) -> Passage:
    offsets, starts, ends, length = list[int](), list[float](), list[float](), 0
    for line in lines:
        for offset, start in line.marks or [(0, line.start)]:
            offsets.append(length + offset)
            starts.append(start)
            ends.append(line.end)
        length += len(line.text) + 1
    return Passage(
        track.source, track.language, " ".join(line.text for line in lines), offsets, starts, ends, track.name
    )


def _cut(whole: Passage) -> Iterator[Passage]:
    count = len(whole.spans)
    for first in range(0, max(count - STRIDE, 1) if count else 0, STRIDE):
        end = min(first + 2 * STRIDE, count)
        begins, pieces = whole.spans[first][0] if first else 0, slice(whole.piece(first), whole.piece(end - 1) + 1)
        text = whole.text[begins : whole.spans[end][0] if end < count else None].rstrip()
        offsets = [max(offset - begins, 0) for offset in whole.offsets[pieces]]
        yield replace(whole, text=text, offsets=offsets, starts=whole.starts[pieces], ends=whole.ends[pieces])
