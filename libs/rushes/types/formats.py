"""Describes how a video is stored: its pictures, its sound, and the files that it lies in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from rushes.types.stored import stored


class FieldOrder(StrEnum):
    PROGRESSIVE = "progressive"
    UPPER = "upper"  # field first
    LOWER = "lower"


@stored("channels sample_rate bits is_mix language role")
@dataclass(frozen=True)
class SoundStream:
    channels: int
    sample_rate: int = 48_000
    bits: int = 16
    is_mix: bool = False  # Its channels are loudspeakers, as in stereo or 5.1, and not tracks of their own.
    language: str = ""  # a BCP 47 tag, if the file gives one
    role: str = ""  # such as "audio description", if the file says


@stored("channels language role")
@dataclass(frozen=True)
class SoundTrack:
    """Channels that are heard together. They are counted from 1 through all of a file's streams, as suites do."""

    channels: tuple[int, ...]
    language: str = ""
    role: str = ""

    @property
    def name(self) -> str:
        first, last = self.channels[0], self.channels[-1]
        return f"sound track {first}" if first == last else f"sound track {first}-{last}"

    def only(self, channel: int) -> "SoundTrack":
        return SoundTrack((channel,), self.language, self.role)


def sound_tracks(streams: Iterable[SoundStream]) -> list[SoundTrack]:
    """Group a file's channels. A mix is one track, and other channels go in pairs unless their labels differ.

    >>> [track.channels for track in sound_tracks([SoundStream(2, is_mix=True), SoundStream(1), SoundStream(2)])]
    [(1, 2), (3, 4), (5,)]
    """
    tracks: list[SoundTrack] = []
    for stream in streams:
        first = tracks[-1].channels[-1] + 1 if tracks else 1
        channels = tuple(range(first, first + stream.channels))
        if stream.is_mix:
            tracks.append(SoundTrack(channels, stream.language, stream.role))
            continue
        for channel in channels:
            completes_a_pair = tracks[-1:] == [SoundTrack((channel - 1,), stream.language, stream.role)]
            together = (*tracks.pop().channels, channel) if completes_a_pair else (channel,)
            tracks.append(SoundTrack(together, stream.language, stream.role))
    return tracks


@stored("container codec width height pixel_shape field_order sound reel material_umid reel_umid")
@dataclass(frozen=True)
class MediaFormat:
    """What an edit suite must be told of a master in order to link it."""

    container: str
    codec: str
    width: int  # of a whole frame as it is stored, before it is stretched or turned
    height: int
    pixel_shape: Fraction = Fraction(1)
    field_order: FieldOrder = FieldOrder.PROGRESSIVE
    sound: tuple[SoundStream, ...] = ()
    reel: str = ""  # the name of the tape or card that it came from, if the file gives one
    material_umid: str = ""  # in hex. This is an MXF file's own id, which Avid calls the MobID of its master clip.
    reel_umid: str = ""

    @property
    def channels(self) -> int:
        return sum(stream.channels for stream in self.sound)


@stored("picture sounds")
@dataclass(frozen=True)
class Part:
    """The sizes in bytes of the files that hold one stretch of a clip. A sound file that is missing has the size 0."""

    picture: int
    sounds: tuple[int, ...] = ()


@stored("parts warnings")
@dataclass(frozen=True)
class Layout:
    """Says how a camera's clip lies in a run of bytes: each part's picture file, and then its sound files.

    An ordinary file has no parts.
    """

    parts: tuple[Part, ...] = ()
    warnings: tuple[str, ...] = ()  # about files that the card should have had

    @property
    def size(self) -> int:
        return sum(part.picture + sum(part.sounds) for part in self.parts)

    def ranges(self) -> list[Sequence[range]]:
        """Return for each part where its files lie, with the picture's first."""
        parts: list[Sequence[range]] = []
        end = 0
        for part in self.parts:
            files = []
            for size in (part.picture, *part.sounds):
                files.append(range(end, end + size))
                end += size
            parts.append(files)
        return parts
