"""Decodes a video file in one pass, with PyAV."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count, islice
from typing import Any

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from rushes.errors import BadMediaError
from rushes.media import header
from rushes.media.clock import Clock
from rushes.media.colour import normalise_tags
from rushes.media.converter import FrameConverter, FrameSampler
from rushes.media.damage import DamageTracker
from rushes.media.format import media_format
from rushes.media.frame import VideoFrame
from rushes.media.geometry import Geometry, is_separate_field
from rushes.media.hardware import in_memory
from rushes.media.packets import read_packets
from rushes.media.parts import Demuxer, SoundFiles
from rushes.media.pyav import fraction
from rushes.media.raw_header import RawHeader
from rushes.media.recording_date import recording_date
from rushes.media.streams import sound_streams
from rushes.media.transparency import flattened
from rushes.types.media import MediaInfo
from rushes.types.timecode import Timecode

_MAX_GAPS = 1000
_THREADS = 8  # Even two cores need so many frames in hand to stay busy. A large machine runs more decoders.
_MIN_SKIM_RATE = 20  # frames a second
_MAX_OPENING_PACKETS = 300
_PREROLL_SECONDS = 1.0  # for frames that are shown before the keyframe that they need
_SEQUENCE_HEADER = b"\0\0\1\xb3"  # of MPEG-2

Listener = Callable[["av.Packet[Any]"], object]


class Video:
    def __init__(self, container: InputContainer, stream_index: int, raw_header: RawHeader) -> None:
        self.container, self.raw_header = container, raw_header
        self.stream = stream = next(stream for stream in container.streams.video if stream.index == stream_index)
        self.time_base = fraction(stream.time_base)  # of the pictures' timestamps, or 0 if the file does not state it
        self.info = header.header_info(container, stream)
        self.clock = self.new_clock()
        self.demuxer = Demuxer(container, stream)
        self.sound_files: Sequence[SoundFiles] = ()
        self._missing: Sequence[str] = ()  # warnings about its files
        self._has_pictures_for_fields = False
        self._damage = DamageTracker(container.format.name)
        self._opening: list[av.Packet[Any]] = []  # the packets until a frame comes
        self._timed_by_dts = self._unstamped = False
        self._decode_every = 1  # Only one packet in so many is decoded.
        self._lead = 0.0  # seconds of frames before the first that can be decoded

    def join(self, demuxer: Demuxer, sound_files: Sequence[SoundFiles], warnings: Sequence[str]) -> None:
        """Make this the whole of a camera's clip, before a frame is read."""
        self.demuxer, self.sound_files, self._missing = demuxer, sound_files, warnings
        self.info = replace(self.info, duration=demuxer.duration or self.info.duration)

    @property
    def sound_streams(self) -> list[av.AudioStream]:
        """Return the streams of sound that belong to the pictures. Separate files take the place of any inside."""
        return [files.stream for files in self.sound_files] or sound_streams(self.container, self.stream)

    def frames(self, others: Listener = lambda packet: None) -> Iterator[VideoFrame]:
        """Yield every frame that is fit to use. `others` is given the packets of the other streams on the way."""
        damage, converter = self._damage, FrameConverter()
        sampler, flattener = FrameSampler(), VideoReformatter()
        for frame, geometry in self._without_second_fields(self._with_geometry(self._decode(others))):
            normalise_tags(frame)
            if not self.clock.end:
                self.info = self._with_first_frame(in_memory(frame), geometry)
                self.clock = self.new_clock()
            clock, length = self.clock, frame.duration
            if frame.interlaced_frame and length < 0.6 * self._one_frame:  # its first field's, where each is a packet
                length = round(self._one_frame)
            time = clock.tick(frame.dts if self._timed_by_dts else frame.pts, length, damage.may_hide)
            if damage.passes(frame, time, clock.end):
                lost = time - damage.gaps[-1].start if damage.gaps and damage.gaps[-1].end == time else 0
                yield VideoFrame(time, clock.end, lost, flattened(frame, flattener), geometry, sampler, converter)
        if not damage.good_until:
            raise BadMediaError(
                "not one picture in it can be decoded: it is damaged, or its pictures are past the limit of "
                f"{header.MAX_MEGAPIXELS} megapixels. Export it again."
            )
        self.info = self._final_info()

    @property
    def can_seek(self) -> bool:
        """Return whether a frame's time follows from its own timestamp. This is known once a frame has been read."""
        return not (self._timed_by_dts or self._unstamped or header.is_spliced(self.container))

    @property
    def has_gaps(self) -> bool:
        """Return whether any of the frames that have been read so far were lost to damage."""
        return bool(self._damage.gaps)

    def skim(self) -> None:
        """From here on, pass over the frames that no other is made from, if that leaves several a second."""
        needs_every_picture = self._timed_by_dts or self._unstamped or self._has_pictures_for_fields
        if self.info.frame_rate > _MIN_SKIM_RATE and not needs_every_picture:
            codec = self.stream.codec_context
            codec.skip_frame, self._decode_every = "NONREF", 4 if codec.codec.intra_only else 1

    def frames_from(self, time: float, others: Listener = lambda packet: None) -> Iterator[VideoFrame]:
        """Return the frames from a keyframe before a time. Abandon any in hand. `info` will lack the gaps before it."""
        self.seek(time)
        self.stream.codec_context.flush_buffers()
        self._damage = DamageTracker(self.container.format.name)
        self.clock.expect_jump()
        return self.frames(others)

    def part_from(self, time: float) -> Iterator[VideoFrame]:
        """Yield what `frames_from` does. What cannot be decoded at its start, as in an open GOP, is no gap."""
        frames = self.frames_from(time)
        for first in islice(frames, 1):
            self._damage.gaps.clear()
            yield replace(first, lost=0)
        yield from frames

    def seek(self, time: float) -> None:
        """Have the packets go on from a keyframe before a time."""
        with suppress(av.FFmpegError):  # With no index to seek by, they go on from the next keyframe.
            self.demuxer.seek(self.clock.origin + time - _PREROLL_SECONDS)

    def new_clock(self) -> Clock:
        rate = self.info.frame_rate
        return Clock(self.time_base or 1 / rate, rate, spliced=header.is_spliced(self.container))

    @property
    def _one_frame(self) -> Fraction:
        """Return the length of a frame, in the stream's ticks."""
        return 1 / self.info.frame_rate / (self.time_base or 1)

    def _packets(self, others: Listener) -> Iterator["av.Packet[Any] | None"]:
        """Yield the picture's packets, and None wherever the decoder should be drained."""
        is_mpeg2, size, numbers = self.stream.codec_context.name == "mpeg2video", b"", count()
        for packet in read_packets(self.demuxer, self.stream, self._damage):
            if packet.stream_index != self.stream.index:
                others(packet)
                continue
            if next(numbers) % self._decode_every:
                continue
            is_shown = packet.pts is not None and not packet.is_discard
            if is_shown and not self.clock.end and len(self._opening) < _MAX_OPENING_PACKETS:
                self._opening.append(packet)
            if is_mpeg2 and (head := bytes(memoryview(packet)[:8])).startswith(_SEQUENCE_HEADER):
                if size and size != head:  # At a new size or shape, the decoder would drop the frame in hand.
                    yield None
                size = head
            yield packet
        yield None

    def _decode(self, others: Listener) -> Iterator[av.VideoFrame]:
        codec = self.stream.codec_context
        if not codec.is_open:
            codec.thread_type, codec.thread_count = "AUTO", _THREADS
            # No other frame is made from those that go unfiltered, so their slight blockiness does not build up.
            codec.options = {**header.SIZE_LIMIT, "skip_loop_filter": "noref"}
        for packet in self._packets(others):
            try:
                yield from codec.decode(packet)
            except av.FFmpegError:
                self._damage.fail()
            if packet is None:
                codec.flush_buffers()

    def _with_geometry(self, frames: Iterator[av.VideoFrame]) -> Iterator[tuple[av.VideoFrame, Geometry]]:
        """Yield each frame with its geometry.

        A channel may change its size or shape between programmes. A container that overrules the codec cannot.
        """
        codec, stated = self.stream.codec_context, fraction(self.stream.sample_aspect_ratio)
        overruled = stated and stated != fraction(codec.sample_aspect_ratio)
        seen = None
        for frame in frames:
            size = frame.width, frame.height
            if seen is None or frame.key_frame or size != seen[0]:
                shape = (stated if overruled else fraction(codec.sample_aspect_ratio)) or Fraction(1)
                if seen != (size, shape):
                    seen = size, shape
                    geometry = Geometry.of(frame, codec.name, shape, is_field=is_separate_field(frame, self.stream))
            yield frame, geometry

    def _without_second_fields(
        self, pictures: Iterator[tuple[av.VideoFrame, Geometry]]
    ) -> Iterator[tuple[av.VideoFrame, Geometry]]:
        """Where each field is a picture of its own, let the first of each two stand for its frame."""
        field_rate = header.frame_rate(self.stream)
        first_field: av.VideoFrame | None = None
        for picture, geometry in pictures:
            self._has_pictures_for_fields = geometry.is_field and field_rate > header.MAX_INTERLACED_RATE
            if self._has_pictures_for_fields and first_field is not None:
                fields_later = ((picture.pts or 0) - (first_field.pts or 0)) * self.time_base * field_rate
                first_field = None
                if 0 <= fields_later < 1.5:
                    continue
            first_field = picture
            yield picture, geometry

    def _with_first_frame(self, frame: av.VideoFrame, geometry: Geometry) -> MediaInfo:
        """Return the information that the first decoded frame gives: the size, rate, timecode, date and format.

        A timecode is that of the first frame stored, or of its group; the first that can be shown may be later.
        """
        opening, self._opening, kind = self._opening, [], self.container.format.name
        # AVI stores no presentation times, nor does some MXF. Those that FFmpeg makes up are in decoding order.
        unordered = kind == "mxf" and self.stream.codec_context.name == "h264" and all(p.pts == p.dts for p in opening)
        self._timed_by_dts, self._unstamped = kind == "avi" or unordered, frame.pts is None
        rate = header.frame_rate(self.stream, interlaced=frame.interlaced_frame)
        if self._has_pictures_for_fields:
            rate = header.frame_rate(self.stream) / 2
        self.info, stamps = replace(self.info, frame_rate=rate), [packet.pts or 0 for packet in opening]
        lead = self._frames_before(frame, stamps)
        self._lead = float(lead / rate)
        start = header.start_timecode(self.container, self.stream, rate, self.raw_header.timecode_base)
        if not (start and start.first_frame):
            with suppress(ValueError):  # MPEG-2 keeps its timecode with the pictures.
                in_group = Timecode.starting_at(frame.metadata.get("timecode", ""), rate)
                key = next((number for number, packet in enumerate(opening) if packet.is_keyframe), 0)
                start, lead = in_group, self._frames_before(frame, stamps[key:])
        width, height = geometry.shown
        label = start.label(lead) if start else self.info.start_timecode
        codec, packets = self.stream.codec_context.name, (memoryview(packet) for packet in opening)
        recorded, date_source = recording_date(self.container.metadata, self.raw_header, codec, packets)
        return replace(
            self.info,
            width=width,
            height=height,
            start_timecode=label,
            recorded=recorded,
            date_source=date_source,
            format=media_format(self.container, self.stream, frame, geometry, self.sound_streams),
        )

    def _frames_before(self, frame: av.VideoFrame, stamps: list[int]) -> int:
        if frame.pts is None or not stamps or self._timed_by_dts:
            return 0
        return max(round((frame.pts - min(stamps)) * self.time_base * self.info.frame_rate), 0)

    def _final_info(self) -> MediaInfo:
        """Return the information once all frames are read, with the true duration, the gaps and any warnings."""
        damage, timecode, warnings = self._damage, self.info.timecode, list(self._missing)
        if gaps := damage.gaps:
            first = f"from {timecode.at(gaps[0].start)} to {timecode.at(gaps[0].end)}"
            more = f", and in {len(gaps) - 1} more gaps ({sum(g.end - g.start for g in gaps):.1f} s in all)"
            warnings.append(f"Damaged frames were passed over {first}{more if gaps[1:] else ''}.")
        duration, promised = damage.good_until, self.demuxer.duration - self._lead
        if duration < promised - max(0.5, 3 / float(self.info.frame_rate)):
            warnings.append(f"The pictures end after {duration:.1f} s of {promised:.1f} s: it is cut short.")
        elif damage.ends_badly(self.container):
            warnings.append(f"The pictures break off after {duration:.1f} s: it is cut short, or its end is damaged.")
        gaps_kept = tuple(gaps[:_MAX_GAPS])
        return replace(self.info, duration=duration, warnings=tuple(warnings), partial=bool(warnings), gaps=gaps_kept)
