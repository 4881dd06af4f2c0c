"""Reads the subtitles in a video's own file: streams of text, teletext, DVB's pictures, and closed captions."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import av
from av.stream import Discard, Disposition, Stream
from av.subtitles.codeccontext import SubtitleCodecContext

from rushes.errors import InvalidArgumentError
from rushes.filenames.subtitles import language_tag
from rushes.media import header
from rushes.media.damage import DamageTracker
from rushes.media.packets import read_packets
from rushes.media.pyav import fraction
from rushes.media.streams import own_programme
from rushes.media.video import Video
from rushes.types.annotations import Track, TrackName
from rushes.words.subtitles import cea608, teletext, ttml
from rushes.words.subtitles.dvb import dvb_cues
from rushes.words.subtitles.markup import without_overrides, without_tags
from rushes.words.subtitles.plain import plain_lines
from rushes.words.subtitles.script import Cue

_TEXT_CODECS = frozenset({"ass", "ssa", "mov_text", "srt", "subrip", "text", "webvtt", "ttml", "cc_dec"})
_TELETEXT, _DVB = "teletext", "dvbsub"
_READABLE_CODECS = _TEXT_CODECS | {_TELETEXT, _DVB}
_BITMAP_CODECS = frozenset({"dvdsub", "pgssub", "xsub"})
_ASS_FIELDS = 8  # before the text
# ATSC A/53, in an SEI message or in MPEG-2's user data. A pattern that starts with a fixed text is found far sooner.
_A53 = re.compile(rb"GA94(?:(?<=\xb5\x00\x31GA94)|(?<=\x00\x01\xb2GA94))\x03(.).", re.DOTALL)
_CODECS_WITH_CAPTIONS = ("h264", "hevc", "mpeg2video")
_UNTIMED_CONTAINERS = ("avi", "h264", "hevc")  # These do not say in which order their pictures are shown.
_PICTURES_TO_PROBE = 30  # An encoder that carries captions pads every picture, even while nobody speaks.
_NEXT_STEP = "To search them, put them beside the video as a file, such as SRT or EBU STL."


@dataclass(frozen=True)
class _Sample:
    stamp: float  # seconds
    length: float
    data: bytes


def embedded(video: Video) -> tuple[list[Track], list[str]]:
    """Return the tracks, and a warning for each that cannot be read. This uses up a freshly opened video."""
    container, pictures = video.container, video.stream
    in_programme = own_programme(container, pictures)
    streams = [stream for stream in container.streams if stream.type == "subtitle" and stream.index in in_programme]
    warnings = [_warning(stream) for stream in streams if _codec(stream) not in _READABLE_CODECS]
    streams = [stream for stream in streams if _codec(stream) in _READABLE_CODECS]
    packets = read_packets(video.demuxer, pictures, DamageTracker(container.format.name))
    opening = list(_opening(video, packets))
    if any(packet.stream_index == pictures.index and _A53.search(memoryview(packet)) for packet in opening):
        if container.format.name in _UNTIMED_CONTAINERS and pictures.codec_context.has_b_frames:
            warnings.append(f"The closed captions were not read, as this container does not time them. {_NEXT_STEP}")
        else:
            streams.append(pictures)
    if not streams:
        return [], warnings
    receivers = {
        stream.index: teletext.Receiver(_languages(stream)) for stream in streams if _codec(stream) == _TELETEXT
    }
    samples, origin, duration = _gather(video, chain(opening, packets), streams, receivers)
    tracks = []
    for stream in streams:
        try:
            by_name = _scripts(stream, samples[stream.index], receivers.get(stream.index), warnings.append)
        except InvalidArgumentError as error:
            warnings.append(f"The subtitles in {_name(stream)} were not read: {error}")
            continue
        languages = _languages(stream) if stream is not pictures else set()
        language = languages.pop() if len(languages) == 1 else ""  # Otherwise it is told from the words.
        for name, stated in by_name.items():
            lines = plain_lines([Cue(cue.start - origin, cue.end - origin, cue.text) for cue in stated], duration)
            if lines:
                tracks.append(Track(TrackName.SUBTITLE, lines, language, name))
            if any("\N{REPLACEMENT CHARACTER}" in line.text for line in lines):
                warnings.append(
                    f"The subtitles in {name} have lost letters, as they are not all in UTF-8. {_NEXT_STEP}"
                )
    return tracks, warnings


def _scripts(
    stream: Stream, samples: list[_Sample], receiver: teletext.Receiver | None, warn: Callable[[str], None]
) -> dict[str, list[Cue]]:
    """Return the cues of each track in a stream, by its name. Only teletext has more than one."""
    name = _name(stream)
    if receiver:
        if not receiver.has_teletext:
            warn(f"The subtitles in {name} were not read, as they are empty or in an unknown format. {_NEXT_STEP}")
        return {f"{name}, page {page}": cues for page, cues in receiver.finish().items()}
    if isinstance(stream.codec_context, SubtitleCodecContext) and _codec(stream) == _DVB:
        cues, unread = dvb_cues(stream.codec_context, ((sample.stamp, sample.data) for sample in samples))
        if unread:
            warn(f"The subtitles in {name} are pictures, and {unread} of them could not be made out. {_NEXT_STEP}")
        return {name: cues}
    return {name: _cues(stream, samples)}


def _languages(stream: Stream) -> set[str]:
    """Return a stream's languages. One of teletext lists a language for each page."""
    return set(filter(None, map(language_tag, (stream.language or "").split(","))))


def _name(stream: Stream) -> str:
    """Return a track's name. A forced track holds only a part of what is said, such as the foreign lines."""
    if stream.type == "video":
        return "closed captions"
    return f"stream {stream.index} (forced)" if stream.disposition & Disposition.forced else f"stream {stream.index}"


def _codec(stream: Stream) -> str:
    """Return a stream's codec. PyAV names only those that it can decode.

    Subtitles that it cannot decode are TTML in MP4, and mostly teletext elsewhere.
    """
    if stream.codec_context is None:
        return "ttml" if "mp4" in stream.container.format.name else _TELETEXT
    return stream.codec_context.name


def _warning(stream: Stream) -> str:
    kind = "pictures" if _codec(stream) in _BITMAP_CODECS else "in a format that cannot be decoded"
    return f"The subtitles in stream {stream.index} were not read, as they are {kind}. {_NEXT_STEP}"


def _opening(video: Video, packets: Iterator["av.Packet[Any]"]) -> Iterator["av.Packet[Any]"]:
    """Yield enough of the first packets to tell whether the pictures carry captions."""
    left = _PICTURES_TO_PROBE if _codec(video.stream) in _CODECS_WITH_CAPTIONS else 0
    while left and (packet := next(packets, None)) is not None:
        left -= packet.stream_index == video.stream.index
        yield packet


def _gather(
    video: Video,
    packets: Iterator["av.Packet[Any]"],
    streams: list[Stream],
    receivers: Mapping[int, teletext.Receiver],
) -> tuple[dict[int, list[_Sample]], float, float]:
    """Return each stream's samples with any splices closed, the first frame's timestamp, and the video's length.

    A stream of teletext is mostly other pages, so it goes straight to its receiver.
    """
    pictures, spliced = video.stream, header.is_spliced(video.container)
    samples: dict[int, list[_Sample]] = {stream.index: [] for stream in streams}
    for stream in video.container.streams:
        if stream.index not in (*samples, pictures.index):
            stream.discard = Discard.all
    clock = video.new_clock()
    origin = first = None
    for packet in packets:
        is_picture = packet.stream_index == pictures.index
        if is_picture:
            clock.tick(packet.dts, packet.duration)
            if first is None and packet.dts is not None:
                first = clock.origin
            if origin is None:
                origin = _first_shown(video, packet)
            elif pictures.index not in samples and not spliced:
                pictures.discard = Discard.all
        stamp = packet.dts if packet.pts is None else packet.pts
        if packet.stream_index in samples and stamp is not None:
            jump = clock.origin - first if spliced and first is not None else 0
            time_base = fraction(packet.time_base)
            start, length = float(stamp * time_base) - jump, float((packet.duration or 0) * time_base)
            data = _caption_data(packet) if is_picture else bytes(packet)
            if receiver := receivers.get(packet.stream_index):
                receiver.receive(start, data)
            else:
                samples[packet.stream_index].append(_Sample(start, length, data))
    origin = _first_shown(video, None) if origin is None else origin
    duration = clock.end if pictures.index in samples or spliced else video.info.duration
    return samples, origin or 0.0, duration or float("inf")


def _first_shown(video: Video, packet: "av.Packet[Any] | None") -> float | None:
    """Return the timestamp of the first frame, if this packet brings it out. A packet of None drains the decoder."""
    codec = video.stream.codec_context
    if not codec.is_open:
        codec.options = dict(header.SIZE_LIMIT)
    with suppress(av.FFmpegError):
        for frame in codec.decode(packet):
            return float((frame.pts or 0) * video.time_base)
    return None


def _caption_data(packet: "av.Packet[Any]") -> bytes:
    """Return a picture's caption data, which is three bytes for each pair."""
    data = memoryview(packet)
    return b"".join(data[marker.end() : marker.end() + 3 * (marker[1][0] & 0x1F)] for marker in _A53.finditer(data))


def _cues(stream: Stream, samples: list[_Sample]) -> list[Cue]:
    codec = _codec(stream)
    if codec == "cc_dec" or stream.type == "video":
        return cea608.captions(chain.from_iterable(map(_pairs, sorted(samples, key=lambda sample: sample.stamp))))
    if codec == "ttml":  # Each sample is a document, with the times of the whole track.
        return [cue for sample in samples for cue in ttml.parse(sample.data.decode("utf-8-sig", "replace")).cues]
    return [Cue(sample.stamp, sample.stamp + sample.length, _text(codec, sample.data)) for sample in samples]


def _pairs(sample: _Sample) -> Iterator[tuple[float, int]]:
    """Return the sample's pairs of bytes that are valid and of the first field, with their times."""
    data, frame = sample.data, float(1 / cea608.RATE)
    pairs = (data[place + 1 : place + 3] for place in range(0, len(data) - 2, 3) if data[place] & 0b111 == 0b100)
    return ((sample.stamp + count * frame, int.from_bytes(pair)) for count, pair in enumerate(pairs))


def _text(codec: str, data: bytes) -> str:
    if codec == "mov_text":  # its length, the text, then styles
        data = data[2 : 2 + int.from_bytes(data[:2])]
    text = data.decode("utf-16" if data.startswith(b"\xfe\xff") else "utf-8", "replace")
    return without_overrides(text.split(",", _ASS_FIELDS)[-1]) if codec in ("ass", "ssa") else without_tags(text)
