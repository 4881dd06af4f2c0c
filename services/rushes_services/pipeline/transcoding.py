"""Makes a proxy in a child process, and sends it to the parent. Both the proxy service and decode do so."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from rushes.media.channels import audible_tracks
from rushes.media.frame import VideoFrame
from rushes.media.opening import open_recording
from rushes.media.proxy import copy_sound, frames_of_proxy
from rushes.media.video import Video
from rushes.store.files import MediaFile
from rushes.types.formats import SoundTrack
from rushes_services.platform.child_processes import scratch_file

ALWAYS = "proxies is set to all"  # the reason for the proxy of a video that browsers could play

_PIECE_BYTES = 2**22
_MAX_SECONDS = 7 * 86400


@dataclass(frozen=True)
class Written:
    """Announces a finished file: first the proxy, and then one for each further track. Its bytes follow, in pieces.

    An empty piece ends them.
    """

    size: int
    track: SoundTrack | None  # that it plays


Send = Callable[[Written | bytes], None]


def transcoded(video: Video, file: MediaFile, send: Send, on_survey: Callable[[], None]) -> Iterator[VideoFrame]:
    """Yield a video's frames as they go into its proxy, and then send that. First its sound tracks are surveyed."""
    with open_recording(file) as again:
        assert isinstance(again, Video)
        tracks = audible_tracks(again, _MAX_SECONDS, on_second=lambda _: on_survey())
    with scratch_file() as proxy:
        yield from frames_of_proxy(video, proxy, tracks)
        _send_file(proxy, tracks[0] if tracks else None, send)
        for number, track in enumerate(tracks[1:], 1):
            with scratch_file() as sound:
                copy_sound(proxy, number, sound)
                _send_file(sound, track, send)


def _send_file(file: BinaryIO, track: SoundTrack | None, send: Send) -> None:
    send(Written(file.seek(0, os.SEEK_END), track))
    file.seek(0)
    while piece := file.read(_PIECE_BYTES):
        send(piece)
    send(b"")
