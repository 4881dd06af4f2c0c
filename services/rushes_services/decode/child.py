"""The decoder's own process. FFmpeg can crash or hang on a strange file; here that takes down nothing else."""

import io
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

import cv2

from rushes.errors import RushesError
from rushes.media.opening import open_reel
from rushes.media.reel import Frame, Reel
from rushes.segment.shots import Shot
from rushes.segment.splitter import split
from rushes.store.files import MediaFile
from rushes_services.decode.events import Event, Finished, Keyframe, Progress

_KEYFRAME_SIDE = 640
_REPORT_EVERY = 1.0  # seconds


def decode(file: MediaFile, send: Callable[[Event], None]) -> None:
    with file.open() as stream, open_reel(stream) as reel:
        for found in split(reel, _reporting(reel, send)):
            send(found if isinstance(found, Shot) else Keyframe(found.time, _jpeg(found)))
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


def _serve(parent: Connection) -> None:
    while True:
        file = parent.recv()
        try:
            decode(file, parent.send)
        except RushesError as error:
            parent.send(error)
        except Exception as error:
            parent.send(RuntimeError(f"{type(error).__name__}: {error}"))


if __name__ == "__main__":
    cv2.setNumThreads(0)  # The pictures are too small to share out.
    with suppress(EOFError, OSError):  # The parent has gone.
        _serve(Connection(int(sys.argv[1])))
