"""Reads some of a video's sound tracks, on the same clock as its pictures."""

from collections import deque
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import av
import numpy as np

from rushes.media.format import sound_stream
from rushes.media.header import is_spliced
from rushes.media.sound import Sound
from rushes.media.video import Video
from rushes.types.arrays import Samples
from rushes.types.formats import SoundTrack, sound_tracks

RATE = 48_000


def tracks_in(video: Video) -> list[SoundTrack]:
    """Return every sound track that the header lists, whether or not there is anything on it."""
    return sound_tracks(map(sound_stream, video.sound_streams))


class TrackReader:
    """Reads tracks, and decodes each stream once however many of them it is part of.

    Give it packets as they are read, and take the sound some seconds behind the pictures, by which time the clock has
    met any splice.
    """

    def __init__(self, video: Video, tracks: Sequence[SoundTrack], rate: int = RATE, *, apart: bool = False) -> None:
        """Give each track in stereo, unless its channels are wanted `apart`."""
        self.tracks, self._apart = tracks, apart
        self._sounds: list[Sound] = []
        self._in_container: dict[int, Sound] = {}  # by the stream's index
        self._places: dict[int, tuple[Sound, int]] = {}  # for each channel, its stream and its row in that
        self._mixes: dict[tuple[int, ...], Sound] = {}  # by their channels
        self._origins: deque[float] = deque(maxlen=8)

        wanted, first = {channel for track in tracks for channel in track.channels}, 1
        for stream, files in zip_longest(video.sound_streams, video.sound_files):
            described = sound_stream(stream)
            channels = tuple(range(first, first + described.channels))
            first += described.channels
            if wanted.isdisjoint(channels):
                continue
            is_discrete = described.channels > 2 and not described.is_mix
            sound = Sound(stream, files, spliced=is_spliced(video.container), rate=rate, apart=apart or is_discrete)
            self._sounds.append(sound)
            self._places |= {channel: (sound, row) for row, channel in enumerate(channels)}
            if not is_discrete:
                self._mixes[channels] = sound
            if not files:
                self._in_container[stream.index] = sound

    @property
    def remains(self) -> bool:
        return any(sound.remains for sound in self._sounds)

    def add(self, packet: "av.Packet[Any]") -> bool:
        """Take a packet of the pictures' file. Return whether it is of one of the tracks."""
        sound = self._in_container.get(packet.stream_index)
        if sound:
            sound.packets.append(packet)
        return sound is not None

    def follow(self, origin: float) -> None:
        """Note the timestamp that stands for time 0. It changes at each splice, so give it at each frame."""
        if origin not in self._origins:
            self._origins.append(origin)

    def take(self, count: int) -> list[Samples]:
        """Return the next `count` samples of each track, with a row for each channel. A gap is silent."""
        taken = {sound: np.nan_to_num(sound.take(count, self._origins)) for sound in self._sounds}
        tracks = []
        for track in self.tracks:
            if track.channels in self._mixes:
                tracks.append(taken[self._mixes[track.channels]])
                continue
            channels = track.channels if self._apart else (track.channels[0], track.channels[-1])
            places = (self._places[channel] for channel in channels)
            tracks.append(np.stack([taken[sound][row] for sound, row in places]))
        return tracks

    def skip_to(self, sample: int) -> None:
        """Pass over whatever is left of the sound before a sample."""
        for sound in self._sounds:
            sound.skip_to(sample, self._origins)
