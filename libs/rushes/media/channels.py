"""Every channel of a video's sound, read without decoding its pictures."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from av.stream import Discard

from rushes.media.clock import Clock
from rushes.media.damage import DamageTracker
from rushes.media.header import is_spliced
from rushes.media.packets import read_packets
from rushes.media.pyav import fraction
from rushes.media.sound import Sound, sound_streams
from rushes.media.video import Video
from rushes.types.arrays import Samples

_MOST_STREAMS = 32
_LAG = 5  # seconds, by which time every stream has come and the clock has met any splice


def channels(video: Video, rate: int, duration: float) -> Iterator[list[Samples]]:
    """Each second of each stream, up to `duration`. The video must be freshly opened, and is used up."""
    container, spliced = video.container, is_spliced(video.container)
    sounds = {s.index: Sound(s, spliced=spliced, rate=rate, apart=True) for s in sound_streams(video)[:_MOST_STREAMS]}
    if not sounds:
        return

    def add(packet: "av.Packet[Any]") -> None:
        if sound := sounds.get(packet.stream_index):
            sound.packets.append(packet)

    def take() -> list[Samples]:
        count = min(rate, round((duration - taken) * rate))
        return [np.nan_to_num(sound.take(count, origins)).clip(-4, 4) for sound in sounds.values()]

    next(video.frames(add))  # which sets the clock
    origins, taken, first = deque([video.clock.origin], maxlen=8), 0, None
    clock = Clock(video.time_base or 1 / video.info.frame_rate, video.info.frame_rate, spliced=True)
    video.stream.discard = Discard.default if spliced else Discard.all
    for packet in read_packets(container, video.stream, DamageTracker(container.format.name)):
        add(packet)
        reached = 0.0
        if spliced and packet.stream_index == video.stream.index and packet.dts is not None:
            reached = clock.tick(packet.dts, packet.duration)
            first = clock.origin if first is None else first
            if (origin := video.clock.origin + (clock.origin - first)) not in origins:
                origins.append(origin)
        elif not spliced and packet.stream_index in sounds and packet.pts is not None:
            reached = float(packet.pts * fraction(packet.time_base)) - origins[0]
        while taken < min(reached - _LAG, duration):
            yield take()
            taken += 1
    while taken < duration and any(sound.remains for sound in sounds.values()):
        yield take()
        taken += 1
