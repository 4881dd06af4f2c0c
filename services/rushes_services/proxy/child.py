"""Runs the transcoder in a process of its own."""

import os
from collections.abc import Callable

from rushes.media import playable
from rushes.media.opening import open_media
from rushes.media.proxy import write_proxy
from rushes.media.video import Video
from rushes_services.platform.child_processes import scratch_file, serve, throttled
from rushes_services.proxy.protocol import Event, Progress, Request, Verdict, Written

_PIECE_BYTES = 2**22


def answer(request: Request, send: Callable[[Event], None]) -> None:
    with request.file.open() as stream, open_media(stream) as media:
        if not isinstance(media, Video):
            send(Verdict())
        elif request.transcode:
            _transcode(media, send)
        elif obstacle := playable.obstacle(media):
            send(Verdict(obstacle=obstacle))
        else:
            send(Verdict(playable.media_type(media)))


def _transcode(video: Video, send: Callable[[Event], None]) -> None:
    report = throttled(send)
    with scratch_file() as proxy:
        write_proxy(video, proxy, lambda reached: report(Progress(reached)))
        send(Written(proxy.seek(0, os.SEEK_END)))
        proxy.seek(0)
        while piece := proxy.read(_PIECE_BYTES):
            send(piece)


if __name__ == "__main__":
    os.nice(10)  # Making the next video searchable comes first.
    serve(answer)
