"""Runs the transcoder in a process of its own."""

import os
from collections.abc import Callable

from rushes.media import playable
from rushes.media.opening import open_recording
from rushes.media.video import Video
from rushes_services.pipeline.transcoding import transcoded
from rushes_services.platform.child_processes import serve, throttled
from rushes_services.proxy.protocol import Event, Progress, Request, Verdict


def answer(request: Request, send: Callable[[Event], None]) -> None:
    with open_recording(request.file) as media:
        if not isinstance(media, Video):
            send(Verdict())
        elif request.transcode:
            _transcode(media, request, send)
        elif obstacle := playable.obstacle(media):
            send(Verdict(obstacle=obstacle))
        else:
            send(Verdict(playable.media_type(media)))


def _transcode(video: Video, request: Request, send: Callable[[Event], None]) -> None:
    report = throttled(send)
    for frame in transcoded(video, request.file, send, lambda: report(Progress(0))):
        report(Progress(frame.time))


if __name__ == "__main__":
    os.nice(10)  # Making the next video searchable comes first.
    serve(answer)
