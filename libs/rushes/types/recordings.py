"""Defines a recording: a video whose end is not known yet, and which is stored a few seconds at a time."""

from dataclasses import dataclass, field
from enum import StrEnum

from rushes.types.media import Gap, MediaInfo
from rushes.types.stored import stored

SEGMENT_SECONDS = 2.0
MAX_GAP_SECONDS = 600  # A feed that has been away for longer goes on in a new video.
CALL_SILENCE_SECONDS = 60  # after which a client that sends a recording is taken to have died
PREVIEW_SECONDS = 2  # of each piece that a browser is given to play


class RecordingKind(StrEnum):
    """Says where a recording comes from."""

    CHANNEL = "channel"  # a stream that the settings name
    FILE = "file"  # a file that is still being written
    CALL = "call"  # a client that sends bytes as it makes them


class RecordingState(StrEnum):
    RECORDING = "recording"
    ENDED = "ended"  # No more will come, but its master has yet to be made.
    COMPLETE = "complete"  # It is an ordinary video.


@stored("offset digest")
@dataclass(frozen=True)
class Landmark:
    """Identifies a growing file by a few of its latest bytes, which end at `offset`."""

    offset: int
    digest: str


@stored(
    "kind state run_id channel started origin streams arrived heard segments gaps problem ended_by stop_at landmark"
)
@dataclass(frozen=True)
class Recording:
    kind: RecordingKind
    state: RecordingState
    run_id: str  # of its live run, which holds its segments
    channel: str = ""
    started: float | None = None  # when its first frame was on air. It is unknown until that has come.
    origin: float = 0.0  # the timestamp of its first frame, in its segments
    streams: str = ""  # the `signature` of its segments
    arrived: float = 0.0  # the seconds that are stored
    heard: float = 0.0  # when it was begun, or when its latest segment came
    segments: int = 0
    gaps: tuple[Gap, ...] = ()  # in which its feed was away
    problem: str = ""  # why nothing is coming just now, or why it has no master yet
    ended_by: str = ""  # what ended it early, if anything did
    stop_at: float | None = None  # when a person asked for it to stop
    landmark: Landmark | None = None


@dataclass(frozen=True)
class StreamFormat:
    """Describes the segments that follow. Segments with one `signature` can be decoded as one stream."""

    info: MediaInfo
    origin: float  # the timestamp of the first frame that can be shown
    signature: str


@dataclass(frozen=True)
class MediaSegment:
    """Holds a few seconds of a feed's packets, as they came, in a file of their own. Times are timestamps."""

    start: float
    end: float
    keyframe: float | None  # the first picture in it from which decoding can start
    data: bytes = field(repr=False)
    gaps: tuple[Gap, ...] = ()


@dataclass(frozen=True)
class Resumption:
    """Tells a new connection where a recording has got to, so that its first frame keeps the time of day."""

    epoch: float  # the time of day that the timestamp 0 stands for
    origin: float
    end: float  # the timestamp at which the latest segment ends
