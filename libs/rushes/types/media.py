"""Defines what is known of a video or a photo as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from typing import Self

from rushes.types.dates import DateSource
from rushes.types.formats import MediaFormat
from rushes.types.stored import stored
from rushes.types.timecode import Timecode


@stored("start end")
@dataclass(frozen=True)
class Gap:
    """A gap is the seconds `[start, end)` whose frames are lost or too damaged to use."""

    start: float
    end: float


@stored(
    "width height duration frame_rate start_timecode recorded warnings partial gaps keyframes poster date_source format"
)
@dataclass(frozen=True)
class MediaInfo:
    """The size, length, timing and condition of a video or photo. The size is upright, with square pixels."""

    width: int
    height: int
    duration: float
    frame_rate: Fraction
    start_timecode: str = "00:00:00:00"
    recorded: date | None = None
    warnings: tuple[str, ...] = ()
    partial: bool = False
    gaps: tuple[Gap, ...] = ()
    keyframes: int = 0  # how many were picked; known only once the video has been split
    poster: float | None = None  # the time of one of them
    date_source: DateSource = DateSource.HEADER  # of `recorded`
    format: MediaFormat | None = None  # It is unknown for a photo, and for a video that revision 11 decoded.

    @property
    def is_photo(self) -> bool:
        return round(self.duration * self.frame_rate) <= 1

    def with_keyframes(self, times: Sequence[float]) -> Self:
        """Return a copy that counts these keyframes, and has one of them as its poster."""
        poster = times[len(times) // 3] if times else None  # past any slate or titles
        return replace(self, keyframes=len(times), poster=poster)

    @property
    def timecode(self) -> Timecode:
        return Timecode.starting_at(self.start_timecode, self.frame_rate)
