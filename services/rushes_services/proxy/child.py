"""The transcoder's own process."""

import errno
import os
import tempfile
import time
from collections.abc import Callable

from rushes.errors import DiskFullError
from rushes.media import playable
from rushes.media.opening import open_reel
from rushes.media.proxy import write_proxy
from rushes.media.video import Video
from rushes_services.proxy.events import Event, Progress, Request, Verdict, Written
from rushes_services.runtime.children import serve

_PIECE = 2**22
_REPORT_EVERY = 1.0  # seconds


def answer(request: Request, send: Callable[[Event], None]) -> None:
    with request.file.open() as stream, open_reel(stream) as reel:
        if not isinstance(reel, Video):
            send(Verdict())
        elif request.transcode:
            _transcode(reel, send)
        elif obstacle := playable.obstacle(reel):
            send(Verdict(obstacle=obstacle))
        else:
            send(Verdict(playable.media_type(reel)))


def _transcode(video: Video, send: Callable[[Event], None]) -> None:
    due = 0.0

    def report(reached: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            send(Progress(reached))
            due = time.monotonic() + _REPORT_EVERY

    try:
        with tempfile.TemporaryFile() as proxy:  # It has no name, so a kill leaves nothing behind.
            write_proxy(video, proxy, report)
            send(Written(proxy.seek(0, os.SEEK_END)))
            proxy.seek(0)
            while piece := proxy.read(_PIECE):
                send(piece)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise DiskFullError(
                f"{tempfile.gettempdir()} has no room for a proxy. Make room, or set TMPDIR."
            ) from error
        raise


if __name__ == "__main__":
    os.nice(10)  # Making the next video searchable comes first.
    serve(answer)
