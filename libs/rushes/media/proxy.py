"""Writes a small H.264 copy of a video, in which every frame keeps its time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import BinaryIO

import av
import langcodes
from av.container import OutputContainer
from av.video.frame import PictureType

from rushes.media.converter import FrameConverter
from rushes.media.frame import VideoFrame
from rushes.media.soundtrack import RATE, TrackReader, tracks_in
from rushes.media.source import fit
from rushes.media.video import Video
from rushes.types.formats import SoundTrack
from rushes.types.media import MediaInfo

SIDE = 960
SOUND_LAG = 3.0  # seconds

TICKS = 120_000  # a second; whole for a frame at every usual rate
_BT709 = 1  # in each of FFmpeg's lists of colour tags; also the limited range
# With no B-frames and a keyframe each second, a player steps and seeks at once.
_X264 = {"preset": "veryfast", "bf": "0"}


@dataclass(frozen=True)
class Quality:
    side: int  # the longest, in pixels
    crf: int
    sound_bits: int  # a second


_PROXY = Quality(SIDE, crf=24, sound_bits=128_000)


def write_proxy(video: Video, output: BinaryIO, tracks: Sequence[SoundTrack] | None = None) -> None:
    """Write a video's proxy to a seekable file, with these sound tracks or else the first.

    Where the source has a gap, the picture before it is held.
    """
    for _ in frames_of_proxy(video, output, tracks):
        pass


def frames_of_proxy(video: Video, output: BinaryIO, tracks: Sequence[SoundTrack] | None) -> Iterator[VideoFrame]:
    """Write the proxy as `write_proxy` does, and yield each of the video's frames on the way."""
    sound, writer = TrackReader(video, tracks_in(video)[:1] if tracks is None else tracks), None
    with av.open(output, "w", format="mp4") as container:
        for frame in video.frames(sound.add):
            writer = writer or Writer(container, video.info, sound, _PROXY)
            sound.follow(video.clock.origin)
            writer.add(frame)
            yield frame
        assert writer is not None
        writer.finish(video.info.duration, (video.container.duration or 0) / av.time_base)


def copy_sound(proxy: BinaryIO, number: int, output: BinaryIO) -> None:
    """Write one of a proxy's sound tracks as a file of its own, since a browser plays only the first of a file's."""
    proxy.seek(0)
    with av.open(proxy, "r", format="mp4") as source, av.open(output, "w", format="mp4") as container:
        stream = source.streams.audio[number]
        copy = container.add_stream_from_template(stream)
        for packet in source.demux(stream):
            if packet.size:
                packet.stream = copy
                container.mux(packet)


def add_picture_stream(container: OutputContainer, info: MediaInfo, side: int, x264: dict[str, str]) -> av.VideoStream:
    """Add an H.264 stream for a video's pictures, shrunk so that neither of their sides is over `side`."""
    stream = container.add_stream("libx264", info.frame_rate, x264, time_base=Fraction(1, TICKS))
    codec = stream.codec_context
    codec.width, codec.height = _even(fit(info.width, info.height, side))
    codec.thread_type = "FRAME"
    codec.colorspace = codec.color_primaries = codec.color_trc = codec.color_range = _BT709
    return stream


class Writer:
    """Encodes frames and their sound as H.264 and AAC. The source's time `start` becomes time 0."""

    def __init__(
        self, container: OutputContainer, info: MediaInfo, sound: TrackReader, quality: Quality, start: float = 0.0
    ) -> None:
        self._container, self._sound, self._converter = container, sound, FrameConverter()
        x264, aac = {**_X264, "crf": str(quality.crf)}, {"aac_coder": "fast", "b": str(quality.sound_bits)}
        self._pictures = add_picture_stream(container, info, quality.side, x264)
        self._pictures.metadata["timecode"] = info.timecode.at(start)
        codec = self._pictures.codec_context
        codec.gop_size = max(round(info.frame_rate), 1)
        self._start, self._size = start, (codec.width, codec.height)
        self._audio = [container.add_stream("aac", RATE, aac, layout="stereo") for _ in sound.tracks]
        for stream, track in zip(self._audio, sound.tracks, strict=True):
            stream.metadata["handler_name"] = track.name
            stream.metadata["language"] = langcodes.get(track.language or "und").to_alpha3()
        self._samples = 0
        self._lengths: dict[int, int] = {}  # of the frames that the encoder holds, by timestamp

    def add(self, frame: VideoFrame) -> None:
        picture = self._converter.convert(frame.stored, frame.geometry, self._size, "yuv420p")
        picture.pts = self._ticks(frame.time) if frame.time > frame.lost else 0  # The first covers any gap before it.
        picture.time_base, picture.pict_type = Fraction(1, TICKS), PictureType.NONE
        self._lengths[picture.pts] = self._ticks(frame.end) - picture.pts
        self._encode(picture)
        self._sound_until(frame.time - SOUND_LAG, min_samples=RATE // 2)

    def finish(self, end: float, longest: float) -> None:
        """Flush the encoders. Sound may outlast the pictures, as under a still, up to the time `longest`."""
        self._encode(None)
        self._sound_until(end, min_samples=1)
        while self._sound.remains and end < longest - 0.1:
            end = min(end + 0.1, longest)
            self._sound_until(end, min_samples=1)
        for stream in self._audio:
            self._container.mux(stream.encode())

    def _ticks(self, time: float) -> int:
        return round((time - self._start) * TICKS)

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._pictures.encode(picture):
            packet.duration = self._lengths.pop(packet.pts or 0)
            self._container.mux(packet)

    def _sound_until(self, time: float, min_samples: int) -> None:
        """Encode the sound up to a time, in pieces of at most a second and at least `min_samples` samples."""
        while self._audio:
            count = min(round((time - self._start) * RATE) - self._samples, RATE)
            if count < min_samples:
                break
            self._sound.skip_to(round(self._start * RATE))
            for stream, samples in zip(self._audio, self._sound.take(count), strict=True):
                frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
                frame.rate, frame.pts, frame.time_base = RATE, self._samples, Fraction(1, RATE)
                self._container.mux(stream.encode(frame))
            self._samples += count


def _even(size: tuple[int, int]) -> tuple[int, int]:
    return max(size[0] // 2 * 2, 2), max(size[1] // 2 * 2, 2)
