"""Reads parts of a reel again, after it has been indexed."""

from collections.abc import Iterable, Iterator, Sequence

from rushes.media.reel import Frame, Reel
from rushes.media.video import Video

Span = tuple[float, float]  # seconds: [start, end)

_SLACK = 1e-4  # seconds
_WORTH_A_SEEK = 8.0


def towards(reel: Reel, spans: Sequence[Span]) -> Iterator[Frame]:
    """The frames of spans that are in order, with as few of the others as the file allows."""
    frames, time = reel.frames(), -1.0
    for start, end in spans:
        if time < 0 and (first := next(frames)):  # which sets the clock
            time = first.time
            yield first
        if start - time > _WORTH_A_SEEK and isinstance(reel, Video) and reel.can_seek:
            frames = reel.frames_from(start)
        while time < end - _SLACK and (frame := next(frames, None)):
            time = frame.time
            yield frame


def at_rate(frames: Iterable[Frame], spans: Sequence[Span], rate: float) -> Iterator[Frame]:
    """Those that start inside a span, and no more than `rate` of them a second."""
    ahead, due = list(reversed(spans)), 0.0
    for frame in frames:
        while ahead and frame.time >= ahead[-1][1] - _SLACK:
            due = 0.0
            ahead.pop()
        if ahead and frame.time >= max(ahead[-1][0], due) - _SLACK:
            due = max(due, frame.time - 0.5 / rate) + 1 / rate if due else frame.time + 1 / rate
            yield frame
