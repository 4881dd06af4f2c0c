"""Reads a video's sound as stereo, on the same clock as its pictures."""

from collections import deque
from typing import Any

import av
import numpy as np

from rushes.media.header import is_spliced
from rushes.media.sound import Sound, sound_streams
from rushes.media.video import Video
from rushes.types.arrays import Samples

RATE = 48_000


class Soundtrack:
    """Reads the first sound track; or, where each channel is a track of its own as in MXF, the first two.

    Give it packets as they are read, and take the sound some seconds behind the pictures, by which time the clock has
    met any splice.
    """

    def __init__(self, video: Video) -> None:
        streams = sound_streams(video)
        mono = [stream for stream in streams[:2] if stream.codec_context.channels == 1]
        paired = len(mono) == 2 and mono[0].language == mono[1].language
        spliced = is_spliced(video.container)
        self._tracks = {s.index: Sound(s, spliced=spliced, rate=RATE) for s in streams[: 2 if paired else 1]}
        self._video = video
        self._origins: deque[float] = deque(maxlen=8)

    def __bool__(self) -> bool:
        return bool(self._tracks)

    @property
    def remains(self) -> bool:
        return any(track.remains for track in self._tracks.values())

    def add(self, packet: "av.Packet[Any]") -> None:
        if track := self._tracks.get(packet.stream_index):
            track.packets.append(packet)

    def follow_clock(self) -> None:
        """Note the clock's origin. It must be called at each frame."""
        origin = self._video.clock.origin
        if origin not in self._origins:
            self._origins.append(origin)

    def take(self, count: int) -> Samples:
        """Return the next `count` samples, in stereo. Where there is no sound they are silent."""
        taken = [track.take(count, self._origins) for track in self._tracks.values()]
        return np.stack([taken[0][0], taken[-1][1]])

    def skip_to(self, time: float) -> None:
        """Pass over whatever is left of the sound before a time."""
        for track in self._tracks.values():
            track.skip_to(round(time * RATE), self._origins)
