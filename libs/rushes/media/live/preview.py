"""Encodes a few seconds of a recording for a browser. Pieces that are made apart play on as one, without a click."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import BinaryIO

import av
import numpy as np
from av.video.frame import PictureType

from rushes.media.converter import FrameConverter
from rushes.media.frame import VideoFrame
from rushes.media.live.reading import RecordedVideo
from rushes.media.proxy import SIDE, TICKS, add_picture_stream
from rushes.media.pyav import Packet
from rushes.media.soundtrack import RATE, TrackReader, tracks_in

LEAD_SECONDS = 0.25  # of sound before and after a piece that are needed to encode it

_AAC_FRAME = 1024  # samples
_SPARE_FRAMES = 3  # of sound on each side, which prime the encoder and are thrown away
_X264 = {"preset": "superfast", "tune": "zerolatency", "crf": "25", "profile": "main"}
# Each piece has its own header, and its timestamps are those of the recording.
_FRAGMENTED = {
    "movflags": "empty_moov+default_base_moof+frag_discont+frag_custom",
    "avoid_negative_ts": "disabled",
    "use_editlist": "0",
}


def write_preview(video: RecordedVideo, start: float, end: float, output: BinaryIO) -> None:
    """Write the seconds `[start, end)` as fragmented MP4. It always has one track of sound, and in a gap is black."""
    sound, converter = TrackReader(video, tracks_in(video)[:1]), FrameConverter()
    sound.follow(video.origin)
    with av.open(output, "w", format="mp4", options=_FRAGMENTED) as container:
        pictures = add_picture_stream(container, video.info, SIDE, _X264)
        audio = container.add_stream("aac", RATE, {"aac_coder": "fast", "b": "128000"}, layout="stereo")
        size, lengths = (pictures.codec_context.width, pictures.codec_context.height), []
        packets: list[Packet] = []
        for time, until, frame in _covering(video.frames(sound.add), start, end, float(1 / video.info.frame_rate)):
            picture = converter.convert(frame.stored, frame.geometry, size, "yuv420p") if frame else _black(size)
            picture.pts, picture.time_base = round(time * TICKS), Fraction(1, TICKS)
            picture.pict_type = PictureType.NONE
            lengths.append(round(until * TICKS) - picture.pts)
            packets += pictures.encode(picture)
        packets += pictures.encode()
        for packet, length in zip(packets, lengths, strict=True):
            packet.duration = length
        for packet in video.demuxer.packets():
            sound.add(packet)
        container.mux([*packets, *_encoded_sound(sound, audio, start, end)])


def _covering(
    frames: Iterator[VideoFrame], start: float, end: float, length: float
) -> Iterator[tuple[float, float, VideoFrame | None]]:
    """Yield what to show from when until when. A piece has the frames that start in it, and None where any are lost."""
    reached = math.ceil(start / length - 1e-3) * length
    for frame in frames:
        if frame.time < start - 1e-4:
            continue
        while reached + length / 2 < min(frame.time, end + length / 2 - 1e-4):
            yield reached, reached + length, None
            reached += length
        if frame.time >= end - 1e-4:
            return
        if frame.time > reached - length / 2:
            yield frame.time, frame.time + length, frame
            reached = frame.time + length
    while reached < end - 1e-4:
        yield reached, reached + length, None
        reached += length


def _black(size: tuple[int, int]) -> av.VideoFrame:
    picture = av.VideoFrame(*size, "yuv420p")
    for plane, level in zip(picture.planes, (16, 128, 128), strict=True):
        plane.update(bytes([level]) * plane.buffer_size)
    return picture


def _encoded_sound(sound: TrackReader, stream: av.AudioStream, start: float, end: float) -> list[Packet]:
    """Return the AAC frames that start in a range. Every piece divides the recording's sound at the same samples."""
    first, last = (math.ceil(time * RATE / _AAC_FRAME) * _AAC_FRAME for time in (start, end))
    lead = min(_SPARE_FRAMES * _AAC_FRAME, first)
    count = lead + last - first + _SPARE_FRAMES * _AAC_FRAME
    sound.skip_to(first - lead)
    (samples,) = sound.take(count) or [np.zeros((2, count), np.float32)]
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
    frame.rate, frame.pts, frame.time_base = RATE, first - lead, Fraction(1, RATE)
    return [packet for packet in (*stream.encode(frame), *stream.encode()) if first <= (packet.pts or 0) < last]
