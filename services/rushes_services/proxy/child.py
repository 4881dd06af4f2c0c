"""Runs the transcoder in a process of its own."""

import os
from collections.abc import Callable
from typing import BinaryIO

from rushes.media import playable
from rushes.media.channels import audible_tracks
from rushes.media.opening import open_recording
from rushes.media.proxy import copy_sound, write_proxy
from rushes.media.video import Video
from rushes.types.formats import SoundTrack
from rushes_services.platform.child_processes import scratch_file, serve, throttled
from rushes_services.proxy.protocol import Event, Progress, Request, Verdict, Written

_PIECE_BYTES = 2**22
_MAX_SECONDS = 7 * 86400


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
    with open_recording(request.file) as again:
        assert isinstance(again, Video)
        tracks = audible_tracks(again, _MAX_SECONDS, on_second=lambda _: report(Progress(0)))
    with scratch_file() as proxy:
        write_proxy(video, proxy, lambda reached: report(Progress(reached)), tracks)
        _send_file(proxy, tracks[0] if tracks else None, send)
        for number, track in enumerate(tracks[1:], 1):
            with scratch_file() as sound:
                copy_sound(proxy, number, sound)
                _send_file(sound, track, send)


def _send_file(file: BinaryIO, track: SoundTrack | None, send: Callable[[Event], None]) -> None:
    send(Written(file.seek(0, os.SEEK_END), track))
    file.seek(0)
    while piece := file.read(_PIECE_BYTES):
        send(piece)
    send(b"")


if __name__ == "__main__":
    os.nice(10)  # Making the next video searchable comes first.
    serve(answer)
