"""Opens a file of unknown kind as a reel, without letting it open anything else."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import av

from rushes.errors import BadMediaError
from rushes.media.fine_print import FinePrint
from rushes.media.hardware import SOFTWARE, accelerator
from rushes.media.header import SIZE_LIMIT
from rushes.media.photo import open_photo
from rushes.media.reel import Reel
from rushes.media.video import Video

# Left to itself, FFmpeg follows playlists and concat scripts to other files and URLs, and "plays" text.
_CONTAINERS = (
    "mov,matroska,mxf,mpegts,mpeg,avi,asf,flv,ogg,dv,gxf,lxf,nut,ivf,rm,wtv,yuv4mpegpipe,gif,"
    "h264,hevc,mpegvideo,m4v,vc1,dirac,dnxhd,obu,av1,"
    "wav,w64,aiff,mp3,flac,aac,ac3,eac3"  # opened only to say that they hold no pictures
)
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none", "resync_size": str(2**31 - 1)}
# PyAV 18, which Python 3.11 gets, refuses a file whose tags are not UTF-8 unless it is told to do as 19 always does.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}


@contextmanager
def open_reel(file: BinaryIO, decoder: str = SOFTWARE) -> Iterator[Reel]:
    """The video or photo in a seekable file. Raises BadMediaError if there is neither."""
    if photo := open_photo(file):
        yield photo
        return
    fine_print = FinePrint.read(file)
    file.seek(0)
    hardware = accelerator(decoder)
    try:
        # Opening a file decodes its first pictures.
        container = av.open(file, "r", options=SIZE_LIMIT, container_options=_OPTIONS, hwaccel=hardware, **_ANY_TAGS)
    except av.FFmpegError as error:
        raise BadMediaError(
            "it is not a video or a photo, or its header is damaged or missing. Check that it plays."
        ) from error
    with container:
        yield Video(container, fine_print)
