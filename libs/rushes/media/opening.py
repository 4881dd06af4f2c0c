"""Opens a file of unknown kind as a video or a photo, without letting it open anything else."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import av
from av.container import InputContainer

from rushes.errors import BadMediaError
from rushes.media.hardware import SOFTWARE, accelerator
from rushes.media.header import SIZE_LIMIT
from rushes.media.photo import open_photo
from rushes.media.pyav import ANY_TAGS
from rushes.media.raw_header import RawHeader
from rushes.media.source import MediaSource
from rushes.media.streams import main_picture, picture_tracks
from rushes.media.video import Video

# Left to itself, FFmpeg follows playlists and concat scripts to other files and URLs, and "plays" text.
_CONTAINERS = (
    "mov,matroska,mxf,mpegts,mpeg,avi,asf,flv,ogg,dv,gxf,lxf,nut,ivf,rm,wtv,yuv4mpegpipe,gif,"
    "h264,hevc,mpegvideo,m4v,vc1,dirac,dnxhd,obu,av1,"
    "wav,w64,aiff,mp3,flac,aac,ac3,eac3"  # opened only to say that they hold no pictures
)
_OPTIONS = {
    "format_whitelist": _CONTAINERS,
    "protocol_whitelist": "none",
    # For transport streams: look past damage of any length, and keep a programme's streams when its table changes.
    "resync_size": str(2**31 - 1),
    "skip_clear": "1",
}


@contextmanager
def open_media(file: BinaryIO, decoder: str = SOFTWARE) -> Iterator[MediaSource]:
    """Open the video or photo in a seekable file. Raises BadMediaError if there is neither."""
    if photo := open_photo(file):
        yield photo
        return
    raw_header = RawHeader.read(file)
    with _open_container(file, decoder) as container:
        picture = main_picture(container)
        if len(picture_tracks(container)) == 1:
            yield Video(container, picture, raw_header)
            return
    with _open_container(file, decoder) as container:  # Choosing among the tracks used up their first packets.
        yield Video(container, picture, raw_header)


def _open_container(file: BinaryIO, decoder: str) -> InputContainer:
    file.seek(0)
    hardware = accelerator(decoder)
    try:
        with warnings.catch_warnings():
            # The format is not known until the file is open, so every format is given a transport stream's options.
            warnings.filterwarnings("ignore", ".*resync_size")
            # Opening a file decodes its first pictures.
            container: InputContainer = av.open(
                file, "r", options=SIZE_LIMIT, container_options=_OPTIONS, hwaccel=hardware, **ANY_TAGS
            )
    except av.FFmpegError as error:
        raise BadMediaError(
            "it is not a video or a photo, or its header is damaged or missing. Check that it plays."
        ) from error
    return container
