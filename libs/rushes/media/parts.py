"""Reads a camera's clip, which may be in several parts and keep its sound in files of its own, as one video."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
from av.container import InputContainer

from rushes.media.header import promised_duration
from rushes.media.pyav import fraction

Opener = Callable[[], AbstractContextManager[InputContainer]]


@dataclass(frozen=True)
class _Part:
    open: Opener
    start: Fraction  # in the clip, in seconds
    shift: Fraction  # the seconds by which its timestamps follow on from those of the first part


class Demuxer:
    """Gives the packets of a file and then of its later parts, which have the same streams. One is open at a time."""

    def __init__(self, first: InputContainer, picture: av.VideoStream, later: Sequence[Opener] = ()) -> None:
        self._first, self._picture = first, picture
        self._current, self._number = first, 0
        self._opened = ExitStack()
        self.origin = _origin(picture)
        self.duration = promised_duration(first, picture)  # as the headers state it, or 0
        self._parts = [_Part(lambda: nullcontext(first), Fraction(0), Fraction(0))]
        for opener in later:
            start = round(self.duration / fraction(picture.time_base)) * fraction(picture.time_base)
            with opener() as container:
                its_picture = container.streams.video[0]
                self._parts.append(_Part(opener, start, start + self.origin - _origin(its_picture)))
                self.duration += promised_duration(container, its_picture)

    @property
    def starts(self) -> list[Fraction]:
        """Return the time in the clip at which each part starts."""
        return [part.start for part in self._parts]

    def packets(self) -> Iterator["av.Packet[Any]"]:
        """Yield the packets from where reading has got to. After an error it may be called again."""
        while True:
            shift = self._parts[self._number].shift
            for packet in self._current.demux():
                if packet.size:
                    yield _shifted(packet, shift) if shift else packet
            if self._number + 1 == len(self._parts):
                return
            self._turn_to(self._number + 1)

    def seek(self, timestamp: float) -> None:
        """Go to a keyframe at or before a timestamp of the pictures, given in seconds."""
        self._turn_to(max(bisect_right(self.starts, timestamp - self.origin) - 1, 0))
        stamp = (timestamp - self._parts[self._number].shift) / (fraction(self._picture.time_base) or 1)
        self._current.seek(int(stamp), stream=self._current.streams[self._picture.index])

    def close(self) -> None:
        self._opened.close()

    def _turn_to(self, number: int) -> None:
        if number == self._number:
            return
        self._opened.close()
        self._number = number
        self._current = self._opened.enter_context(self._parts[number].open())
        for stream, first in zip(self._current.streams, self._first.streams, strict=False):
            stream.discard = first.discard


@dataclass(frozen=True)
class SoundFiles:
    """One channel of a clip's sound, in a file for each part. A part that lacks its file is silent."""

    stream: av.AudioStream  # of one of the files. It stays open, and decodes them all.
    openers: Sequence[Opener | None]
    demuxer: Demuxer  # of the pictures

    def packets(self, timestamp: float) -> Iterator["av.Packet[Any]"]:
        """Yield the packets from about a timestamp on. They are stamped as if they lay in the pictures' file."""
        starts = [start + self.demuxer.origin for start in self.demuxer.starts]
        first = max(bisect_right(starts, timestamp) - 1, 0)
        for start, opener in zip(starts[first:], self.openers[first:], strict=True):
            if opener is None:
                continue
            with opener() as container:
                stream = container.streams.audio[0]
                if timestamp > start:
                    container.seek(int((timestamp - start) / fraction(stream.time_base)), stream=stream)
                shift = start - _origin(stream)
                yield from (_shifted(packet, shift) for packet in container.demux(stream) if packet.size)


def _origin(stream: av.stream.Stream) -> Fraction:
    return (stream.start_time or 0) * fraction(stream.time_base)


def _shifted(packet: "av.Packet[Any]", seconds: Fraction) -> "av.Packet[Any]":
    ticks = round(seconds / fraction(packet.time_base))
    packet.pts = None if packet.pts is None else packet.pts + ticks
    packet.dts = None if packet.dts is None else packet.dts + ticks
    return packet
