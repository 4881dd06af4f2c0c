"""Chooses the picture track that is the film, and the sound and subtitles that belong to it."""

from collections import Counter
from contextlib import suppress

import av
from av.container import InputContainer
from av.stream import Disposition

from rushes.errors import BadMediaError
from rushes.media.header import MAX_MEGAPIXELS
from rushes.media.pyav import programmes

_ARTWORK = Disposition.attached_pic | Disposition.timed_thumbnails
# A track is a moving picture if it has _MIN_FRAMES by the time that the busiest track has _PROBED_FRAMES.
_MIN_FRAMES = 5
_PROBED_FRAMES = 150
_MAX_SOUND_STREAMS = 32


def picture_tracks(container: InputContainer) -> list[av.VideoStream]:
    """Return the video streams that are not marked as cover art or thumbnails, with the largest first."""
    tracks = [stream for stream in container.streams.video if not stream.disposition & _ARTWORK]
    return sorted(tracks, key=_pixels, reverse=True)


def main_picture(container: InputContainer) -> int:
    """Return the index of the largest moving picture. Raises BadMediaError if there is none that can be read.

    Where there are several picture tracks, this reads packets, and the file must be opened again.
    """
    tracks = picture_tracks(container)
    if not tracks:
        held = "sound" if container.streams.audio else "timed text or data" if len(container.streams) else "a header"
        raise BadMediaError(f"it holds {held} but no pictures. Rushes indexes video and photos.")
    stream = _largest_moving(container, tracks) if len(tracks) > 1 else tracks[0]
    codec = stream.codec_context
    if codec is None:
        raise BadMediaError("FFmpeg has no decoder for its pictures. Convert it to another codec.")
    if _pixels(stream) > MAX_MEGAPIXELS * 10**6:
        raise BadMediaError(
            f"its pictures are {codec.width}x{codec.height}, past the limit of {MAX_MEGAPIXELS} megapixels. "
            "Scale it down."
        )
    return stream.index


def own_programme(container: InputContainer, picture: av.VideoStream) -> set[int]:
    """Return the indexes of the streams that go with a picture: in a multiplex, only those of its programme."""
    listed = programmes(container)
    in_programme = set[int]().union(*(programme for programme in listed if picture.index in programme))
    unlisted = {stream.index for stream in container.streams}.difference(*listed)
    if not in_programme:
        return unlisted
    # A recorder may keep a stream that no table lists. It is this picture's if there is no other that it could go with.
    has_rival = any(stream.index not in in_programme for stream in container.streams.video)
    return in_programme if has_rival else in_programme | unlisted


def sound_streams(container: InputContainer, picture: av.VideoStream) -> list[av.AudioStream]:
    """Return the sound streams of the picture's own programme that can be decoded."""
    in_programme = own_programme(container, picture)
    streams = [stream for stream in container.streams.audio if stream.index in in_programme]
    decodable = [stream for stream in streams if stream.codec_context is not None and stream.codec_context.channels]
    return decodable[:_MAX_SOUND_STREAMS]


def _largest_moving(container: InputContainer, tracks: list[av.VideoStream]) -> av.VideoStream:
    """Count frames, since a cover need not be marked as one, and most containers do not state a track's length."""
    frames: Counter[int] = Counter()
    with suppress(av.FFmpegError):  # What lies before any damage has to do.
        for packet in container.demux(*tracks):
            frames[packet.stream_index] += packet.size > 0
            if frames[tracks[0].index] >= _MIN_FRAMES or frames[packet.stream_index] >= _PROBED_FRAMES:
                break
    enough = min(max(frames.values(), default=0), _MIN_FRAMES)
    return next(stream for stream in tracks if frames[stream.index] >= enough)


def _pixels(stream: av.VideoStream) -> int:
    codec = stream.codec_context
    return codec.width * codec.height if codec is not None else 0
