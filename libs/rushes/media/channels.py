"""Reads every channel of a video's sound, without decoding its pictures."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from av.stream import Discard

from rushes.media.damage import DamageTracker
from rushes.media.header import is_spliced
from rushes.media.packets import read_packets
from rushes.media.pyav import fraction
from rushes.media.sound import Sound, sound_streams
from rushes.media.video import Video
from rushes.types.arrays import Samples

_MAX_STREAMS = 32
_LAG_SECONDS = 5  # By then every stream has come and the clock has met any splice


def channels(video: Video, rate: int, duration: float) -> Iterator[list[Samples]]:
    """Yield each second of sound up to `duration`, as a list with the samples of each stream.

    The video must be freshly opened, and is used up.
    """
    container, spliced = video.container, is_spliced(video.container)
    streams = sound_streams(video)[:_MAX_STREAMS]
    sounds = {stream.index: Sound(stream, spliced=spliced, rate=rate, apart=True) for stream in streams}
    if not sounds:
        return

    def add(packet: "av.Packet[Any]") -> None:
        if sound := sounds.get(packet.stream_index):
            sound.packets.append(packet)

    def take() -> list[Samples]:
        count = min(rate, round((duration - seconds_taken) * rate))
        return [np.nan_to_num(sound.take(count, origins)).clip(-4, 4) for sound in sounds.values()]

    next(video.frames(add))  # which sets the clock
    origins, seconds_taken, first_origin = deque([video.clock.origin], maxlen=8), 0, None
    clock = video.new_clock()
    video.stream.discard = Discard.default if spliced else Discard.all
    for packet in read_packets(container, video.stream, DamageTracker(container.format.name)):
        add(packet)
        reached = 0.0
        if spliced and packet.stream_index == video.stream.index and packet.dts is not None:
            reached = clock.tick(packet.dts, packet.duration)
            first_origin = clock.origin if first_origin is None else first_origin
            origin = video.clock.origin + (clock.origin - first_origin)
            if origin not in origins:
                origins.append(origin)
        elif not spliced and packet.stream_index in sounds and packet.pts is not None:
            reached = float(packet.pts * fraction(packet.time_base)) - origins[0]
        while seconds_taken < min(reached - _LAG_SECONDS, duration):
            yield take()
            seconds_taken += 1
    while seconds_taken < duration and any(sound.remains for sound in sounds.values()):
        yield take()
        seconds_taken += 1
