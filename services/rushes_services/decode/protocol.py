"""Defines the requests that the decoder's process takes, and the events that it sends back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rushes.media.hardware import SOFTWARE
from rushes.media.live.reading import Excerpt
from rushes.segment.cues import Cue
from rushes.segment.shots import Shot
from rushes.segment.splitter import Seam
from rushes.store.files import MediaFile
from rushes.types.media import MediaInfo
from rushes.types.ranges import TimeRange
from rushes_services.pipeline.transcoding import Written
from rushes_services.platform.child_processes import WantsBytes


@dataclass(frozen=True)
class Split:
    file: MediaFile
    sampling: tuple[float, int] | None = None  # the rate and the longest side of the samples that are wanted
    decoder: str = SOFTWARE
    part: TimeRange | None = None  # It starts there, and soon after the end asks with `WantsBytes` whether to go on.
    proxies: Literal["needed", "all", "none"] = "none"  # of which videos to make one from the same frames


@dataclass(frozen=True)
class Excerpts:
    """A request for the grey frames of some ranges."""

    file: MediaFile | Excerpt
    spans: Sequence[TimeRange]
    rate: float
    longest_side: int
    still: float | None
    skim: bool


@dataclass(frozen=True)
class Cut:
    """A request for a clip, as the bytes of an MP4 file."""

    file: MediaFile | Excerpt
    start: float
    end: float
    is_preview: bool = False


@dataclass(frozen=True)
class Follow:
    """A request to split a recording, whose segments the parent will be asked for one by one."""

    origin: float
    info: MediaInfo
    sampling: tuple[float, int] | None


@dataclass(frozen=True)
class Probe:
    """A request for what the header and the first frame say. It is answered by `Finished`."""

    file: MediaFile


@dataclass(frozen=True)
class Progress:
    """Says how far decoding has got. It is the first event, and then comes every second or so."""

    info: MediaInfo
    time: float


@dataclass(frozen=True)
class Keyframe:
    """A keyframe's picture. It is sent before its shot."""

    time: float
    jpeg: bytes


@dataclass(frozen=True)
class Sample:
    time: float
    jpeg: bytes


@dataclass(frozen=True)
class Transcoding:
    """Says that a proxy will be sent after the last frame, and why one is needed."""

    reason: str


@dataclass(frozen=True)
class Finished:
    info: MediaInfo


@dataclass(frozen=True)
class Grey:
    time: float
    width: int
    pixels: bytes
    jpeg: bytes


Request = Split | Excerpts | Cut | Probe | Follow
Event = Progress | Keyframe | Sample | Shot | Cue | Seam | Transcoding | Written | Finished | Grey | WantsBytes | bytes
