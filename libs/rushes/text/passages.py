"""Cuts tracks into the overlapping passages that are indexed, so that a phrase may run from one line into the next."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from rushes.text.terms import spans, terms, words
from rushes.types.annotations import Annotation, Track
from rushes.types.ranges import CharacterRange
from rushes.types.timecode import Timecode

STRIDE = 40  # terms. A passage has twice as many, so every run of this many is whole in one.

_PAUSE_SECONDS = 8.0  # No phrase runs across a pause this long.


@dataclass(frozen=True)
class Passage:
    """A stretch of one track's text, with the times of its pieces."""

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
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def spans(self) -> list[CharacterRange]:
        return spans(self.text)

    def piece(self, place: int) -> int:
        """Return the number of the timed piece that holds the term at this place."""
        return max(bisect_right(self.offsets, self.spans[place][0]) - 1, 0)


def passages(tracks: Iterable[Track], standalone: Collection[str] = ()) -> Iterator[Passage]:
    """Yield the passages of each track, in order. On a track in `standalone`, none spans two annotations."""
    for track in tracks:
        for lines in _runs_of_lines(track, track.name in standalone):
            yield from _overlapping(_joined(track, lines))


def _runs_of_lines(track: Track, is_standalone: bool) -> Iterator[list[Annotation]]:
    """Split a track at its pauses, or after every annotation if each stands alone."""
    run: list[Annotation] = []
    for line in track.annotations:
        if run and (is_standalone or line.start - run[-1].end > _PAUSE_SECONDS):
            yield run
            run = []
        run.append(line)
    yield run


def _joined(track: Track, lines: Sequence[Annotation]) -> Passage:
    offsets, starts, ends = [], [], []
    length = 0
    for line in lines:
        for offset, start in line.marks or [(0, line.start)]:
            offsets.append(length + offset)
            starts.append(start)
            ends.append(line.end)
        length += len(line.text) + 1
    text = " ".join(line.text for line in lines)
    return Passage(track.name, track.language, text, offsets, starts, ends, track.origin)


def _overlapping(whole: Passage) -> Iterator[Passage]:
    """Cut a passage of any length into passages of twice STRIDE terms, which start STRIDE apart."""
    count = len(whole.spans)
    if not count:
        return
    for first in range(0, max(count - STRIDE, 1), STRIDE):
        end = min(first + 2 * STRIDE, count)
        text_start = whole.spans[first][0] if first else 0
        text_end = whole.spans[end][0] if end < count else None
        text = whole.text[text_start:text_end].rstrip()
        pieces = slice(whole.piece(first), whole.piece(end - 1) + 1)
        offsets = [max(offset - text_start, 0) for offset in whole.offsets[pieces]]
        yield replace(whole, text=text, offsets=offsets, starts=whole.starts[pieces], ends=whole.ends[pieces])


@dataclass(frozen=True)
class PlacedPassage:
    """A passage, with all that is needed to show a hit in it."""

    run_id: str
    video_id: str
    folder: str  # of its keyframes
    rate: str
    start_timecode: str  # of the video
    stills: Sequence[float]  # for each of the passage's pieces, the time of a keyframe; none if the video has none
    passage: Passage

    @property
    def timecode(self) -> Timecode:
        return _timecode(self.start_timecode, self.rate)


@lru_cache(1024)  # A search asks for that of each passage, and a video has many.
def _timecode(start: str, rate: str) -> Timecode:
    return Timecode.starting_at(start, Fraction(rate))
