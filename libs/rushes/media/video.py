"""A video file, decoded in one pass with PyAV."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image

from rushes.errors import BadMediaError
from rushes.media.clock import Clock
from rushes.media.facts import Facts
from rushes.media.reel import Pixels, fit
from rushes.media.timecode import Timecode

MAX_MEGAPIXELS = 140  # 16K

_DEFAULT_RATE = Fraction(25)


@dataclass(frozen=True)
class VideoFrame:
    time: float
    _frame: av.VideoFrame
    _pixel_shape: Fraction
    _scaler: VideoReformatter

    def yuv(self, width: int, height: int) -> Pixels:
        small = self._scaler.reformat(self._frame, width, height, "yuv444p", interpolation="POINT", threads=1)
        planes = [np.asarray(plane, np.uint8).reshape(height, -1)[:, :width] for plane in small.planes]
        return np.asarray(cv2.merge(planes), np.uint8)

    def image(self, longest_side: int) -> Image.Image:
        frame = self._frame
        width, height = fit(round(frame.width * self._pixel_shape), frame.height, longest_side)
        image: Image.Image = frame.to_image(width=width, height=height, interpolation="AREA", threads=1)  # type: ignore[no-untyped-call]
        return image.rotate(frame.rotation, expand=True)


class Video:
    def __init__(self, container: InputContainer) -> None:
        self._container = container
        self._stream = _main_stream(container)
        self._pixel_shape = self._stream.sample_aspect_ratio or Fraction(1)
        self._damaged = False
        self.facts = _header_facts(container, self._stream, self._pixel_shape)

    def frames(self) -> Iterator[VideoFrame]:
        container, scaler = self._container, VideoReformatter()
        clock = Clock(
            self._stream.time_base or 1 / self.facts.frame_rate,
            self.facts.frame_rate,
            spliced=_is_spliced(container),
        )
        # AVI stores no presentation times; those that FFmpeg makes up are in decoding order.
        counted = container.format.name == "avi"
        for frame in self._decode():
            if not clock.end:
                self.facts = _with_first_frame(self.facts, frame)
            time = clock.tick(frame.dts if counted else frame.pts, frame.duration)
            yield VideoFrame(time, frame, self._pixel_shape, scaler)
        if not clock.end:
            raise BadMediaError("not one picture in it can be decoded. It is damaged; export it again.")
        self.facts = self._as_read(clock.end)

    def _decode(self) -> Iterator[av.VideoFrame]:
        codec = self._stream.codec_context
        codec.thread_type = "AUTO"
        # No other frame is made from those that go unfiltered, so their slight blockiness does not build up.
        codec.options = {"max_pixels": str(MAX_MEGAPIXELS * 10**6), "skip_loop_filter": "noref"}
        for packet in self._packets():
            try:
                yield from codec.decode(packet)
            except av.FFmpegError:
                self._damaged = True

    def _packets(self) -> Iterator["av.Packet[av.VideoStream] | None"]:
        try:
            for packet in self._container.demux(self._stream):
                self._damaged |= packet.is_corrupt
                if packet.size:
                    yield packet
        except av.FFmpegError:
            self._damaged = True
        yield None  # drains the decoder

    def _as_read(self, duration: float) -> Facts:
        warnings = []
        promised = _promised_duration(self._container, self._stream)
        if duration < promised - max(0.5, 3 / float(self.facts.frame_rate)):
            warnings.append(f"The pictures end after {duration:.1f} s of {promised:.1f} s: it is cut short.")
        elif self._damaged:
            warnings.append("Some frames are damaged and were passed over.")
        return replace(self.facts, duration=duration, warnings=tuple(warnings), partial=bool(warnings))


def _main_stream(container: InputContainer) -> av.VideoStream:
    streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    if not streams:
        holds = "sound but no pictures" if container.streams.audio else "no pictures"
        raise BadMediaError(f"it holds {holds}. Rushes indexes video and photos.")
    readable = [stream for stream in streams if stream.codec_context is not None]
    if not readable:
        raise BadMediaError("FFmpeg has no decoder for its pictures. Convert it to another codec.")
    stream = max(readable, key=lambda stream: stream.width * stream.height)
    if stream.width * stream.height > MAX_MEGAPIXELS * 10**6:
        raise BadMediaError(
            f"its pictures are {stream.width}x{stream.height}, past the limit of {MAX_MEGAPIXELS} megapixels."
        )
    return stream


def _header_facts(container: InputContainer, stream: av.VideoStream, pixel_shape: Fraction) -> Facts:
    # Where the rate varies, FFmpeg's guess may be the clock's tick and no frame rate at all.
    rate = next((r for r in (stream.guessed_rate, stream.average_rate) if r and r <= 300), _DEFAULT_RATE)
    return Facts(
        width=round(stream.width * pixel_shape),
        height=stream.height,
        duration=_promised_duration(container, stream) or (container.duration or 0) / av.time_base,
        frame_rate=rate,
        start_timecode=_start_timecode(container, stream, rate).label(0),
        recorded=_date_recorded(container),
    )


def _with_first_frame(facts: Facts, frame: av.VideoFrame) -> Facts:
    if frame.rotation % 180:
        facts = replace(facts, width=facts.height, height=facts.width)
    if not facts.timecode.first_frame:  # MPEG-2 keeps its timecode with the pictures.
        with suppress(ValueError):
            start = Timecode.starting_at(frame.metadata.get("timecode", ""), facts.frame_rate)
            return replace(facts, start_timecode=start.label(0))
    return facts


def _is_spliced(container: InputContainer) -> bool:
    """Whether the format lets timestamps jump, as a transport stream does."""
    return av.format.Flags.ts_discont in av.format.Flags(container.format.flags)


def _promised_duration(container: InputContainer, stream: av.VideoStream) -> float:
    """How long the header says that the pictures last, or 0. The sound may well last longer."""
    if _is_spliced(container):
        return 0.0  # a guess from the first and last timestamps
    time_base = stream.time_base or 0
    if container.format.name == "avi":
        return float(stream.frames * time_base)
    if stream.duration and container.format.name not in ("asf", "ogg"):
        return float(stream.duration * time_base)
    with suppress(KeyError, ValueError):
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))  # Matroska's end time
        return 3600 * hours + 60 * minutes + seconds - float((stream.start_time or 0) * time_base)
    return 0.0


def _start_timecode(container: InputContainer, stream: av.VideoStream, rate: Fraction) -> Timecode:
    for tags in (stream.metadata, container.metadata, *(other.metadata for other in container.streams)):
        with suppress(ValueError):
            return Timecode.starting_at(tags.get("timecode") or tags.get("TIMECODE", ""), rate)
    return Timecode(rate)


def _date_recorded(container: InputContainer) -> date | None:
    with suppress(ValueError):
        recorded = date.fromisoformat(container.metadata.get("creation_time", "")[:10])
        if recorded.year > 1970:  # A clock that was never set writes its epoch.
            return recorded
    return None
