"""Reads what a video's container says of it, before a picture is decoded."""

from contextlib import suppress
from fractions import Fraction

import av
from av.container import InputContainer

from rushes.media.pyav import fraction
from rushes.types.media import MediaInfo
from rushes.types.timecode import Timecode

MAX_MEGAPIXELS = 64  # 8K is 35
SIZE_LIMIT = {"max_pixels": str(MAX_MEGAPIXELS * 10**6)}  # as an option for a decoder
MAX_INTERLACED_RATE = 31  # frames a second; any more is a rate of fields
PROGRESSIVE = 1  # in FFmpeg's list of field orders. Those above it are interlaced.

_DEFAULT_RATE = Fraction(25)


def header_info(container: InputContainer, stream: av.VideoStream) -> MediaInfo:
    return MediaInfo(
        width=round(stream.codec_context.width * (fraction(stream.sample_aspect_ratio) or 1)),
        height=stream.codec_context.height,
        duration=promised_duration(container, stream) or (container.duration or 0) / av.time_base,
        frame_rate=frame_rate(stream),
    )


def is_spliced(container: InputContainer) -> bool:
    """Return whether the format lets timestamps jump, as a transport stream does."""
    return av.format.Flags.ts_discont in av.format.Flags(container.format.flags)


def promised_duration(container: InputContainer, stream: av.VideoStream) -> float:
    """Return how long the header says that the pictures last, or 0. The sound may well last longer."""
    if is_spliced(container):
        return 0.0  # a guess from the first and last timestamps
    time_base = fraction(stream.time_base)
    if container.format.name == "avi":
        return float(stream.frames * time_base)
    if stream.duration and container.format.name not in ("asf", "ogg"):
        return float(stream.duration * time_base)
    with suppress(KeyError, ValueError):
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))  # Matroska's end time
        return 3600 * hours + 60 * minutes + seconds - float((stream.start_time or 0) * time_base)
    return 0.0


def start_timecode(
    container: InputContainer, stream: av.VideoStream, rate: Fraction, base: int | None
) -> Timecode | None:
    """Return the timecode track that the tags state, if any does.

    `base` is the track's labels in a second. At 50 and 60 frames a second, a track may count pairs of frames.
    """
    step = 2 if base == round(rate) / 2 else 1
    for tags in (stream.metadata, container.metadata, *(other.metadata for other in container.streams)):
        with suppress(ValueError):
            track = Timecode.starting_at(tags.get("timecode") or tags.get("TIMECODE", ""), rate / step)
            return Timecode(rate, step * track.first_frame, track.drop_frame)
    return None


def frame_rate(stream: av.VideoStream, *, interlaced: bool = False) -> Fraction:
    """Return the frame rate. FFmpeg's guess may be that of fields, of stamped frames, or of the clock's tick."""
    coded = fraction(stream.codec_context.framerate)
    guessed, average = fraction(stream.guessed_rate), fraction(stream.average_rate)
    trusted = coded and (coded == average or (interlaced and guessed == 2 * coded))
    rates = (coded if trusted else None, guessed, average)
    return next((rate for rate in rates if rate and rate <= 300), _DEFAULT_RATE)
