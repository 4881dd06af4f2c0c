"""Reads a recording's segments as one video, with one decoder, so that nothing shows where they join."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO, Protocol

import av
from av.container import InputContainer

from rushes.media.clock import Clock
from rushes.media.frame import VideoFrame
from rushes.media.geometry import Geometry
from rushes.media.header import SIZE_LIMIT
from rushes.media.live.muxing import DECODING_ORDER
from rushes.media.parts import Demuxer
from rushes.media.pyav import Packet
from rushes.media.raw_header import RawHeader
from rushes.media.soundtrack import TrackReader, tracks_in
from rushes.media.video import Listener, Video
from rushes.types.arrays import Samples
from rushes.types.media import MediaInfo

# A segment's header says all that is needed, so no time is spent on looking at its pictures.
_NO_PROBING = {"probesize": "32", "analyzeduration": "1", "fpsprobesize": "0"}


class SegmentFile(Protocol):
    def open(self) -> BinaryIO: ...


@dataclass(frozen=True)
class Excerpt:
    """Names consecutive segments of a recording. To show pictures, the first must have a keyframe."""

    files: Sequence[SegmentFile]
    origin: float  # the timestamp of the recording's first frame
    info: MediaInfo

    def contents(self) -> Iterator[bytes]:
        for file in self.files:
            with file.open() as stream:
                yield stream.read()


class _SegmentDemuxer(Demuxer):
    def __init__(self, first: InputContainer, later: Iterator[bytes]) -> None:
        super().__init__(first, first.streams.video[0])
        self._packets = self._read(first, later)

    def packets(self) -> Iterator[Packet]:
        while (packet := next(self._packets, None)) is not None:  # A caller that stops must not close the source.
            yield packet

    def _read(self, first: InputContainer, later: Iterator[bytes]) -> Iterator[Packet]:
        yield from _packets_of(first)
        for data in later:
            with av.open(io.BytesIO(data), "r", format="nut", container_options=_NO_PROBING) as container:
                yield from _packets_of(container)


class RecordedVideo(Video):
    """Gives frames their times in the recording, at whichever segment reading starts."""

    def __init__(self, first: InputContainer, later: Iterator[bytes], origin: float, info: MediaInfo) -> None:
        self.origin = origin
        super().__init__(first, first.streams.video[0].index, RawHeader(None, is_webm=False))
        self.info, self.demuxer = info, _SegmentDemuxer(first, later)
        self.clock = self.new_clock()

    @property
    def can_seek(self) -> bool:
        return False

    def frames(self, others: Listener = lambda packet: None) -> Iterator[VideoFrame]:
        return (frame for frame in super().frames(others) if frame.time > -1e-4)

    def new_clock(self) -> Clock:
        return Clock(self.time_base, self.info.frame_rate, spliced=False, origin=self.origin)

    def _decode(self, others: Listener) -> Iterator[av.VideoFrame]:
        is_counted = DECODING_ORDER in self.stream.metadata
        for number, frame in enumerate(super()._decode(others)):
            if is_counted and number:
                frame.pts = None  # The clock puts it after the one before.
            yield frame

    def _with_first_frame(self, frame: av.VideoFrame, geometry: Geometry) -> MediaInfo:
        self._opening.clear()
        return self.info


@contextmanager
def open_segments(contents: Iterable[bytes], origin: float, info: MediaInfo) -> Iterator[RecordedVideo]:
    """Open one or more segments. Each is taken from `contents` only when it is needed, so that may wait for it."""
    segments = iter(contents)
    with av.open(io.BytesIO(next(segments)), "r", format="nut", options=SIZE_LIMIT) as first:
        yield RecordedVideo(first, segments, origin, info)


def sound_between(video: RecordedVideo, rate: int, start: float, end: float) -> list[Samples]:
    """Return the channels of each of `tracks_in` over some seconds. No picture is decoded."""
    reader = TrackReader(video, tracks_in(video), rate, apart=True)
    reader.follow(video.origin)
    for packet in video.demuxer.packets():
        reader.add(packet)
    first = round(start * rate)
    reader.skip_to(first)
    return [samples.clip(-4, 4) for samples in reader.take(round(end * rate) - first)]


def _packets_of(container: InputContainer) -> Iterator[Packet]:
    """Yield a segment's packets. Their decoding times are FFmpeg's guesses, which start afresh in each segment."""
    for packet in container.demux():
        if packet.size:
            packet.dts = None
            yield packet
