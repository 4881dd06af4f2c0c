"""Describes a video's format from its header and its first frame."""

from fractions import Fraction

import av
from av.container import InputContainer
from av.stream import Disposition

from rushes.filenames.subtitles import language_tag
from rushes.media.converter import filter_graph
from rushes.media.geometry import Geometry
from rushes.media.header import PROGRESSIVE
from rushes.text import printable
from rushes.types.formats import FieldOrder, MediaFormat, SoundStream

_UPPER_FIELD_FIRST = (2, 4)  # in FFmpeg's list of field orders
_ROLES = {
    Disposition.visual_impaired: "audio description",
    Disposition.descriptions: "audio description",
    Disposition.clean_effects: "clean effects",
    Disposition.hearing_impaired: "for the hard of hearing",
    Disposition.comment: "commentary",
}
_MAX_REEL_CHARACTERS = 200


def media_format(
    container: InputContainer,
    stream: av.VideoStream,
    frame: av.VideoFrame,
    geometry: Geometry,
    sound: list[av.AudioStream],
) -> MediaFormat:
    tags = {name: value for other in container.streams for name, value in other.metadata.items()}
    tags |= container.metadata | stream.metadata
    return MediaFormat(
        container=container.format.name.partition(",")[0],
        codec=stream.codec_context.codec.canonical_name,
        width=geometry.width,
        height=geometry.height - geometry.hidden_lines,
        pixel_shape=geometry.pixel_shape,
        field_order=_field_order(frame, stream),
        sound=tuple(map(sound_stream, sound)),
        reel=printable(tags.get("reel_name", "").strip())[:_MAX_REEL_CHARACTERS],
        material_umid=_umid(tags.get("material_package_umid", "")),
        reel_umid=_umid(tags.get("reel_umid", "")),
    )


def sound_stream(stream: av.AudioStream) -> SoundStream:
    codec = stream.codec_context
    return SoundStream(
        channels=codec.channels,
        sample_rate=codec.sample_rate,
        bits=24 if "24" in codec.name else 16,
        # Channels with no layout, such as IMX's eight, are tracks of their own.
        is_mix=codec.channels == 2 or (codec.channels > 2 and not codec.layout.name.endswith("channels")),
        language=language_tag(stream.language or ""),
        role=next((role for flag, role in _ROLES.items() if stream.disposition & flag), ""),
    )


def _field_order(frame: av.VideoFrame, stream: av.VideoStream) -> FieldOrder:
    if frame.interlaced_frame:
        # PyAV does not tell which field of a frame is first, but a filter can be asked.
        graph = filter_graph(frame, ["select=eq(interlace_type,TOPFIRST)"], Fraction(1, 25), threads=1)
        graph.vpush(frame)
        try:
            graph.vpull()
        except av.BlockingIOError:
            return FieldOrder.LOWER
        return FieldOrder.UPPER
    stated = stream.codec_context.field_order
    if stated <= PROGRESSIVE:
        return FieldOrder.PROGRESSIVE
    return FieldOrder.UPPER if stated in _UPPER_FIELD_FIRST else FieldOrder.LOWER


def _umid(tag: str) -> str:
    digits = tag.lower().removeprefix("0x")
    return digits if len(digits) == 64 and not digits.strip("0123456789abcdef") else ""
