"""Reads parts of a reel again, after it has been indexed."""

from collections.abc import Iterable, Iterator, Sequence

from rushes.media.source import Frame, MediaSource
from rushes.media.video import Video
from rushes.types.ranges import TimeRange

_SLACK = 1e-4  # seconds
_WORTH_A_SEEK = 8.0


def frames_covering(media: MediaSource, spans: Sequence[TimeRange], *, skim: bool = False) -> Iterator[Frame]:
    """The frames of spans that are in order, with as few of the others as the file allows. `skim` leaves out many."""
    frames = media.frames()
    yield (frame := next(frames))  # which sets the clock
    if skim and isinstance(media, Video):
        media.skim()
    seeking = isinstance(media, Video) and media.can_seek
    for start, end in spans:
        time = frame.time
        if seeking and isinstance(media, Video) and start - time > _WORTH_A_SEEK:
            frames = media.frames_from(start)
            yield (frame := next(frames, frame))
            seeking = frame.time > time - _WORTH_A_SEEK  # Keyframes may be so rare that seeking only loses ground.
        while frame.time < end - _SLACK and (later := next(frames, None)):
            yield (frame := later)


def at_rate(frames: Iterable[Frame], spans: Sequence[TimeRange], rate: float) -> Iterator[Frame]:
    """Those that start inside a span, and no more than `rate` of them a second."""
    ahead, due = list(reversed(spans)), 0.0
    for frame in frames:
        while ahead and frame.time >= ahead[-1][1] - _SLACK:
            due = 0.0
            ahead.pop()
        if ahead and frame.time >= max(ahead[-1][0], due) - _SLACK:
            due = max(due, frame.time - 0.5 / rate) + 1 / rate if due else frame.time + 1 / rate
            yield frame
