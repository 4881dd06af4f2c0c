"""The decoder's own process."""

import io
import time
from collections.abc import Callable, Iterator

from rushes.media.opening import open_reel
from rushes.media.reel import Frame, Reel
from rushes.segment.cues import Cue
from rushes.segment.shots import Shot
from rushes.segment.splitter import split
from rushes.store.files import MediaFile
from rushes_services.decode.events import Event, Finished, Keyframe, Progress
from rushes_services.runtime.children import serve

_KEYFRAME_SIDE = 640
_REPORT_EVERY = 1.0  # seconds


def decode(file: MediaFile, send: Callable[[Event], None]) -> None:
    with file.open() as stream, open_reel(stream) as reel:
        for found in split(reel, _reporting(reel, send)):
            send(found if isinstance(found, Shot | Cue) else Keyframe(found.time, _jpeg(found)))
        send(Finished(reel.facts))


def _reporting(reel: Reel, send: Callable[[Event], None]) -> Iterator[Frame]:
    due = 0.0
    for frame in reel.frames():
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
