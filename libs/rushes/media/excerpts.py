"""Reads parts of a video again, after it has been indexed."""

from collections.abc import Iterable, Iterator, Sequence

from rushes.media.source import Frame, MediaSource
from rushes.media.video import Video
from rushes.types.ranges import TimeRange

_TOLERANCE_SECONDS = 1e-4
MIN_SEEK_SECONDS = 8.0  # A shorter way is quicker to decode.


def frames_covering(media: MediaSource, spans: Sequence[TimeRange], *, skim: bool = False) -> Iterator[Frame]:
    """Yield the frames of some ranges, which are in order, with as few other frames as the file allows.

    With `skim`, the frames that no other is made from may be left out.
    """
    frames = media.frames()
    frame = next(frames)  # This sets the clock.
    yield frame
    if skim and isinstance(media, Video):
        media.skim()
    seeking = isinstance(media, Video) and media.can_seek
    for start, end in spans:
        time = frame.time
        if seeking and isinstance(media, Video) and start - time > MIN_SEEK_SECONDS:
            frames = media.frames_from(start)
            frame = next(frames, frame)
            yield frame
            seeking = frame.time > time - MIN_SEEK_SECONDS  # Keyframes may be so rare that seeking only loses ground.
        while frame.time < end - _TOLERANCE_SECONDS and (later := next(frames, None)):
            frame = later
            yield frame


def at_rate(frames: Iterable[Frame], spans: Sequence[TimeRange], rate: float) -> Iterator[Frame]:
    """Yield the frames that start inside one of the ranges, and no more than `rate` of them a second."""
    ahead, due = list(reversed(spans)), 0.0
    for frame in frames:
        while ahead and frame.time >= ahead[-1][1] - _TOLERANCE_SECONDS:
            due = 0.0
            ahead.pop()
        if ahead and frame.time >= max(ahead[-1][0], due) - _TOLERANCE_SECONDS:
            due = max(due, frame.time - 0.5 / rate) + 1 / rate if due else frame.time + 1 / rate
            yield frame
