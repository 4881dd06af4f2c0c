"""Cuts a feed into segments by time alone, so that a long group of pictures holds nothing back."""

import hashlib
import math
import time
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import chain

import av
from av.container import InputContainer
from av.stream import Discard, Stream

from rushes.errors import BadMediaError
from rushes.media.damage import DamageTracker
from rushes.media.header import is_spliced
from rushes.media.live.muxing import DECODING_ORDER, muxed
from rushes.media.live.timeline import Timeline
from rushes.media.packets import read_packets
from rushes.media.parts import Demuxer
from rushes.media.pyav import Packet, fraction
from rushes.media.raw_header import RawHeader
from rushes.media.streams import main_picture, own_programme
from rushes.media.video import Video
from rushes.types.media import Gap
from rushes.types.recordings import SEGMENT_SECONDS, MediaSegment, Resumption, StreamFormat

_FIRST_TIMESTAMP = 60  # seconds. Packets that come before the first frame need room, since none may be negative.
_SPLICE_SECONDS = 10
_MAX_SOUND_LAG_SECONDS = 1.0  # for which a segment waits for its sound
_MAX_OPENING_BYTES = 2**28  # that are read in search of a picture that can be decoded


class _FeedDemuxer(Demuxer):
    """Ends with its connection, and keeps the packets that it gives until they are taken."""

    def __init__(self, container: InputContainer, picture: av.VideoStream) -> None:
        super().__init__(container, picture)
        self.kept: list[Packet] | None = []
        self._kept_bytes = 0

    def packets(self) -> Iterator[Packet]:
        try:
            for packet in super().packets():
                if self.kept is not None:
                    self.kept.append(packet)
                    self._kept_bytes += packet.size
                if self._kept_bytes > _MAX_OPENING_BYTES:
                    return
                yield packet
        except av.InvalidDataError:
            raise  # Reading goes on past damage.
        except (av.FFmpegError, BadMediaError):
            return


def segments(
    container: InputContainer,
    raw_header: RawHeader,
    *,
    is_on_air: bool,
    resumption: Resumption | None = None,
    clock: Callable[[], float] = time.time,
) -> Iterator[StreamFormat | MediaSegment]:
    """Yield a feed's format, and then its segments until it ends. Raise BadMediaError if it has no picture.

    A feed that `is_on_air` keeps to the time of day: what it loses is a gap. Any other is timed as its file would be.
    """
    video = Video(container, main_picture(container), raw_header)
    demuxer = video.demuxer = _FeedDemuxer(container, video.stream)
    next(video.frames())  # This finds the first frame that can be shown, and the timecode.
    opening, demuxer.kept = demuxer.kept or [], None
    streams = _choose_streams(video)

    rate, tick = video.info.frame_rate, fraction(video.stream.time_base)
    pictures = [packet for packet in opening if packet.stream_index == video.stream.index]
    if pictures[0].pts is None:
        video.stream.metadata[DECODING_ORDER] = "yes"
    opening_seconds = max((picture.dts or 0) * tick for picture in pictures) - video.clock.origin
    origin = _first_timestamp(resumption, rate, clock() - opening_seconds)
    shift = round((origin - video.clock.origin) / tick) * tick
    origin = video.clock.origin + shift
    timeline = Timeline(shift, rate, _SPLICE_SECONDS if is_on_air or is_spliced(container) else math.inf)
    if container.format.name == "mxf":  # With no index, FFmpeg stamps the pictures late by the decoder's delay.
        timeline.sound_delay = min(picture.pts or 0 for picture in pictures) * tick
    if resumption:
        timeline.gaps.append(Gap(resumption.end, origin))
    yield StreamFormat(video.info, origin, _signature(container, streams))

    cutter = _Cutter(streams, rate, timeline, origin)
    epoch = resumption.epoch if resumption else None
    later = read_packets(demuxer, video.stream, DamageTracker(container.format.name))
    for packet in chain(_from_a_keyframe(opening, pictures, origin - shift), later):
        if packet.has_sidedata("new_extradata") and _changes_codec(packet, streams):
            if is_on_air:
                break  # The next connection has the new parameters in its header.
            raise BadMediaError("its codec's parameters change part way through.")
        if segment := cutter.push(packet):
            epoch = epoch or clock() - segment.end
            if is_on_air:
                timeline.lateness = lambda timestamp, epoch=epoch: clock() - epoch - timestamp  # type: ignore[misc]
            yield segment
    if segment := cutter.finish():
        yield segment


class _Cutter:
    """Gathers packets, and gives a segment once every stream has passed its end."""

    def __init__(self, streams: Sequence[Stream], rate: Fraction, timeline: Timeline, start: float) -> None:
        self._streams, self._rate, self._timeline = streams, rate, timeline
        self._indexes = {stream.index for stream in streams}
        self._picture = streams[0].index
        self._sound_until = {stream.index: -math.inf for stream in streams if stream.type == "audio"}
        self._held: list[Packet] = []
        self._start = start
        self._end: float | None = None  # of the next segment, once the pictures have reached it

    def push(self, packet: Packet) -> MediaSegment | None:
        if packet.stream_index == self._picture:
            self._timeline.place_picture(packet)
            self._held.append(packet)
        elif packet.stream_index in self._indexes:
            for placed in self._timeline.place_other(packet):
                self._held.append(placed)
                if placed.stream_index in self._sound_until:
                    self._sound_until[placed.stream_index] = _decoded_at(placed)

        now = self._timeline.now
        if self._end is None and now >= self._start + SEGMENT_SECONDS - 1e-3:
            self._end = now
        if self._end is None:
            return None
        has_sound = min(self._sound_until.values(), default=now) >= self._end
        return self._cut(self._end) if has_sound or now >= self._end + _MAX_SOUND_LAG_SECONDS else None

    def finish(self) -> MediaSegment | None:
        if not any(packet.stream_index == self._picture for packet in self._held):
            return None
        return self._cut(self._timeline.end, is_last=True)

    def _cut(self, end: float, *, is_last: bool = False) -> MediaSegment:
        packets = [packet for packet in self._held if is_last or _decoded_at(packet) < end]
        self._held = [packet for packet in self._held if _decoded_at(packet) >= end]
        pictures = (packet for packet in packets if packet.stream_index == self._picture)
        keyframe = next((_shown_at(packet) for packet in pictures if packet.is_keyframe), None)
        gaps, self._timeline.gaps = tuple(self._timeline.gaps), []
        start, self._start, self._end = self._start, end, None
        data = muxed(self._streams, self._rate, sorted(packets, key=_decoded_at))
        return MediaSegment(start, end, keyframe, data, gaps)


def _choose_streams(video: Video) -> list[Stream]:
    """Return the picture with its programme's sound and subtitles."""
    container, programme = video.container, own_programme(video.container, video.stream)
    subtitles = [stream for stream in container.streams.subtitles if stream.index in programme and stream.codec_context]
    chosen: list[Stream] = [video.stream, *video.sound_streams, *subtitles]
    for stream in container.streams:
        if stream not in chosen:
            stream.discard = Discard.all  # Otherwise every other rendition of a playlist would be fetched.
    return chosen


def _first_timestamp(resumption: Resumption | None, rate: Fraction, on_air: float) -> float:
    """Return the timestamp for a connection's first frame, which was `on_air` at that time of day."""
    if resumption is None:
        return _FIRST_TIMESTAMP
    # Its first packets are decoded some frames before it is shown, and must still follow the last that were stored.
    earliest = max(on_air - resumption.epoch, resumption.end + 0.5)
    return resumption.origin + math.ceil((earliest - resumption.origin) * rate) / rate


def _from_a_keyframe(packets: Sequence[Packet], pictures: Sequence[Packet], first_frame: float) -> Iterator[Packet]:
    """Yield what is needed of a connection's first packets: the pictures from a keyframe, and the sound with them."""
    first = next((picture for picture in pictures if picture.is_keyframe), pictures[0])
    picture_index, has_begun = first.stream_index, False
    for packet in packets:
        has_begun = has_begun or packet is first
        if has_begun if packet.stream_index == picture_index else _shown_at(packet) > first_frame - 0.2:
            yield packet


def _signature(container: InputContainer, streams: Sequence[Stream]) -> str:
    """Return a digest of what a decoder must be told beforehand. A transport stream tells it all as it goes."""
    is_self_describing = container.format.name == "mpegts"
    codecs = [stream.codec_context for stream in streams if stream.codec_context]
    described = [(codec.name, None if is_self_describing else codec.extradata) for codec in codecs]
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16]


def _changes_codec(packet: Packet, streams: Sequence[Stream]) -> bool:
    codecs = [stream.codec_context for stream in streams if stream.index == packet.stream_index]
    return any(codec and codec.extradata != bytes(packet.get_sidedata("new_extradata")) for codec in codecs)


def _decoded_at(packet: Packet) -> float:
    return float((packet.dts or 0) * fraction(packet.time_base))


def _shown_at(packet: Packet) -> float:
    return float((packet.pts or 0) * fraction(packet.time_base))
