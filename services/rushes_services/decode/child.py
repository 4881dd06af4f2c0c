"""The decoder's own process."""

import io
import time
from collections.abc import Callable, Iterator

from rushes.media.excerpts import at_rate, towards
from rushes.media.opening import open_reel
from rushes.media.reel import Frame, Reel
from rushes.segment.cues import Cue
from rushes.segment.shots import Shot
from rushes.segment.splitter import split
from rushes_services.decode.events import Event, Excerpts, Finished, Grey, Keyframe, Progress, Request
from rushes_services.runtime.children import serve

_KEYFRAME_SIDE = 640
_REPORT_EVERY = 1.0  # seconds


def decode(request: Request, send: Callable[[Event], None]) -> None:
    file = request.file if isinstance(request, Excerpts) else request
    with file.open() as stream, open_reel(stream) as reel:
        if isinstance(request, Excerpts):
            for frame in at_rate(_reporting(reel, towards(reel, request.spans), send), request.spans, request.rate):
                grey, in_colour = frame.grey(request.longest_side), frame.time == request.still
                send(Grey(frame.time, grey.shape[1], grey.tobytes(), _jpeg(frame) if in_colour else b""))
            return
        for found in split(reel, _reporting(reel, reel.frames(), send)):
            send(found if isinstance(found, Shot | Cue) else Keyframe(found.time, _jpeg(found)))
        send(Finished(reel.facts))


def _reporting(reel: Reel, frames: Iterator[Frame], send: Callable[[Event], None]) -> Iterator[Frame]:
    due = 0.0
    for frame in frames:
        if time.monotonic() >= due:
            send(Progress(reel.facts, frame.time))
            due = time.monotonic() + _REPORT_EVERY
        yield frame


def _jpeg(frame: Frame) -> bytes:
    jpeg = io.BytesIO()
    frame.image(_KEYFRAME_SIDE).save(jpeg, "JPEG", quality=88)
    return jpeg.getvalue()


if __name__ == "__main__":
    serve(decode)
