"""Opens a file of unknown kind as a video or a photo, without letting it open anything else."""

import io
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import zip_longest
from typing import BinaryIO, Protocol

import av
from av.container import InputContainer

from rushes.errors import BadMediaError
from rushes.media.hardware import SOFTWARE, accelerator
from rushes.media.header import SIZE_LIMIT
from rushes.media.parts import Demuxer, SoundFiles
from rushes.media.photo import open_photo
from rushes.media.pyav import ANY_TAGS
from rushes.media.raw_header import RawHeader
from rushes.media.source import MediaSource
from rushes.media.streams import main_picture, picture_tracks
from rushes.media.video import Video
from rushes.readers import RangeReader
from rushes.types.formats import Layout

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


class Recording(Protocol):
    """The bytes of a video or a photo, and how they are divided into files."""

    @property
    def layout(self) -> Layout: ...

    def open(self) -> BinaryIO: ...


@contextmanager
def open_recording(recording: Recording, decoder: str = SOFTWARE) -> Iterator[MediaSource]:
    """Open a file, or a camera's clip of several files. Raises BadMediaError if it is neither video nor a photo."""
    layout = recording.layout
    parts = layout.ranges()
    with ExitStack() as stack:
        first = stack.enter_context(_open_range(recording, parts[0][0]) if parts else recording.open())
        media = stack.enter_context(open_media(first, decoder))
        if isinstance(media, Video) and parts:
            openers = [[partial(_open_file, recording, file) if file else None for file in files] for files in parts]
            demuxer = Demuxer(media.container, media.stream, [files[0] for files in openers[1:] if files[0]])
            stack.callback(demuxer.close)
            sounds = []
            for channel in zip_longest(*(files[1:] for files in openers)):
                if any_file := next(filter(None, channel), None):
                    streams = stack.enter_context(any_file()).streams.audio
                    sounds += [SoundFiles(stream, channel, demuxer) for stream in streams[:1]]
            media.join(demuxer, sounds, layout.warnings)
        yield media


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


@contextmanager
def _open_file(recording: Recording, place: range) -> Iterator[InputContainer]:
    with _open_range(recording, place) as file, _open_container(file, SOFTWARE) as container:
        yield container


@contextmanager
def _open_range(recording: Recording, place: range) -> Iterator[BinaryIO]:
    with recording.open() as whole:

        def fetch(offset: int, length: int) -> bytes:
            whole.seek(place.start + offset)
            return whole.read(length)

        yield io.BufferedReader(RangeReader(fetch, len(place)))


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
