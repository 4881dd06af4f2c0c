"""Writes packets into NUT, the one container that takes every broadcast codec, and any timestamps, as they are."""

import io
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import av
from av.container import OutputContainer
from av.stream import Stream

from rushes.errors import BadMediaError
from rushes.media.pyav import Packet, fraction

DECODING_ORDER = "decoding_order"  # A stream with this tag does not say in which order its pictures are shown.

# FFmpeg reads these from NUT by QuickTime's tags, but PyAV refuses to add a stream of them.
_QUICKTIME_TAGS = {"dnxhd": "AVdn", "prores": "apch"}


class Muxer:
    """Writes the packets of some streams, of which the first is the pictures'."""

    def __init__(self, container: OutputContainer, templates: Sequence[Stream], rate: Fraction) -> None:
        self._container = container
        self._streams: dict[int, tuple[Stream, Any]] = {}  # by the template's index
        self._unpacked: set[int] = set()
        for template in templates:
            stream = self._add(template, rate)
            if stream is None:
                continue
            stream.disposition = template.disposition
            stream.time_base = fraction(template.time_base)
            for tag in ("language", DECODING_ORDER):
                if template.metadata.get(tag, "").isalpha():
                    stream.metadata[tag] = template.metadata[tag]
            if template.type == "video":  # NUT stores no durations, so a reader works them out from this.
                stream.metadata["r_frame_rate"] = f"{rate.numerator}/{rate.denominator}"
            self._streams[template.index] = template, stream

    def write(self, packet: Packet) -> None:
        if packet.stream_index not in self._streams:
            return
        template, stream = self._streams[packet.stream_index]
        if template.index not in self._unpacked:
            packet.stream = stream
            self._container.mux(packet)
            return
        assert isinstance(template, av.AudioStream)
        try:
            frames = template.codec_context.decode(packet)
        except av.FFmpegError:  # Damage is silence.
            return
        for frame in frames:
            for converted in av.AudioResampler("s32", stream.codec_context.layout, stream.codec_context.rate).resample(
                frame
            ):
                converted.pts, converted.time_base = packet.pts, fraction(packet.time_base)
                self._container.mux(stream.encode(converted))

    def _add(self, template: Stream, rate: Fraction) -> Any:
        """Return a new stream for a template's packets, or None if it is of subtitles that NUT cannot hold."""
        try:
            return self._container.add_stream_from_template(template, opaque=True)
        except ValueError:
            if isinstance(template, av.AudioStream):  # As a rule it is SMPTE 302M, which is only wrapped samples.
                self._unpacked.add(template.index)
                sound = template.codec_context
                return self._container.add_stream("pcm_s32le", sound.rate, layout=sound.layout.name)
            if not isinstance(template, av.VideoStream):
                return None
            codec = template.codec_context
            if codec.name not in _QUICKTIME_TAGS:
                raise BadMediaError(f"its pictures are {codec.name}, which cannot be recorded.") from None
        stand_in = self._container.add_stream("ffv1", rate, width=codec.width, height=codec.height)
        stand_in.codec_context.codec_tag = _QUICKTIME_TAGS[codec.name]
        stand_in.codec_context.sample_aspect_ratio = fraction(template.sample_aspect_ratio) or Fraction(1)
        return stand_in


def open_nut(file: Any, *, is_indexed: bool) -> OutputContainer:
    options = {"write_index": str(int(is_indexed)), "strict": "unofficial"}
    container: OutputContainer = av.open(file, "w", format="nut", container_options=options, buffer_size=2**20)
    return container


def muxed(templates: Sequence[Stream], rate: Fraction, packets: Iterable[Packet]) -> bytes:
    """Return a file that holds some packets of these streams."""
    file = io.BytesIO()
    with open_nut(file, is_indexed=False) as container:
        muxer = Muxer(container, templates, rate)
        for packet in packets:
            muxer.write(packet)
    return file.getvalue()
