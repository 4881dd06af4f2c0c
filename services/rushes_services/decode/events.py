"""What the decoder's process is asked, and what it tells the service."""

from collections.abc import Sequence
from dataclasses import dataclass

from rushes.media.hardware import SOFTWARE
from rushes.segment.cues import Cue
from rushes.segment.shots import Shot
from rushes.store.files import MediaFile
from rushes.types.media import MediaInfo
from rushes.types.ranges import TimeRange


@dataclass(frozen=True)
class Split:
    file: MediaFile
    sampling: tuple[float, int] | None = None  # the rate and the longest side of the samples that are wanted
    decoder: str = SOFTWARE


@dataclass(frozen=True)
class Excerpts:
    """Asks for grey frames."""

    file: MediaFile
    spans: Sequence[TimeRange]
    rate: float
    longest_side: int
    still: float | None
    skim: bool


@dataclass(frozen=True)
class Cut:
    """Asks for the bytes of an MP4 file."""

    file: MediaFile
    start: float
    end: float


@dataclass(frozen=True)
class Progress:
    """Comes first, and then every second or so."""

    info: MediaInfo
    time: float


@dataclass(frozen=True)
class Keyframe:
    """Comes before its shot."""

    time: float
    jpeg: bytes


@dataclass(frozen=True)
class Sample:
    time: float
    jpeg: bytes


@dataclass(frozen=True)
class Finished:
    info: MediaInfo


@dataclass(frozen=True)
class Grey:
    time: float
    width: int
    pixels: bytes
    jpeg: bytes


Request = Split | Excerpts | Cut
Event = Progress | Keyframe | Sample | Shot | Cue | Finished | Grey | bytes
