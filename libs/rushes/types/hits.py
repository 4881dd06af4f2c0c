"""Defines what a search finds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from rushes.types.concepts import ConceptScore
from rushes.types.ranges import Box
from rushes.types.stored import stored

PICTURE, METADATA = "picture", "metadata"  # the sources that are not timed text
FILTER = "filter"  # the source of a hit that has only passed a filter


@dataclass(frozen=True)
class KeyframeRecord:
    """A keyframe, and the shot that it stands for."""

    run_id: str
    video_id: str
    keyframe: str  # its blob
    time: float
    timecode: str
    start: float
    end: float
    start_timecode: str
    concepts: tuple[ConceptScore, ...] = ()

    def overlaps(self, other: "KeyframeRecord") -> bool:
        return self.video_id == other.video_id and self.start < other.end and other.start < self.end


Scored = tuple[float, KeyframeRecord]  # a hit with its score


@stored("keyframe time timecode")
@dataclass(frozen=True)
class Still:
    """A keyframe that is shown as evidence for a hit."""

    keyframe: str
    time: float
    timecode: str


@stored("source start end timecode text highlights language track")
@dataclass(frozen=True)
class Quote:
    """Words that matched, with a few on each side."""

    source: str
    start: float
    end: float
    timecode: str
    text: str
    highlights: tuple[tuple[int, int], ...]
    language: str = ""
    track: str = ""


@stored("run_id video_id keyframe time timecode start end start_timecode concepts evidence box track words sources")
@dataclass(frozen=True)
class SegmentHit(KeyframeRecord):
    """A range of time that need not be a shot, and its best keyframe."""

    evidence: tuple[Still, ...] = ()  # in order of time
    box: Box | None = None  # an object's, at the keyframe
    track: tuple[tuple[float, Box], ...] = ()
    words: tuple[Quote, ...] = ()
    sources: tuple[str, ...] = (PICTURE,)  # what matched, the strongest first

    @classmethod
    def of(cls, record: KeyframeRecord) -> Self:
        """Return any record as a hit. A plain keyframe's only source is its picture."""
        return cls(**vars(record))

    def moment(self) -> tuple[float, str]:
        """Return the time at which to open the hit, and its timecode.

        That is the frame or the word of the strongest match that lies in the hit's range, or else the range's start.
        """
        for time, timecode in self._matched_times():
            if self.start <= time < self.end:
                return time, timecode
        return self.start, self.start_timecode

    def _matched_times(self) -> Iterator[tuple[float, str]]:
        for source in self.sources:
            if source == PICTURE:
                yield self.time, self.timecode
            for quote in self.words:
                if quote.source == source:
                    yield quote.start, quote.timecode


@dataclass(frozen=True)
class NearMiss(SegmentHit):
    """A hit that is not a true match. It is ranked only for a caller who asks for everything."""


def keyframe_key(decode_folder: str, time: float) -> str:
    """Return the name of the blob that holds the keyframe at a time."""
    return f"{decode_folder}/{round(time * 1e6):012}.jpg"
