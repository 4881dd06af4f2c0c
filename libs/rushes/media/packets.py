"""Reads a container's packets, and carries on past damage."""

from collections.abc import Iterator
from typing import Any

import av

from rushes.media.damage import DamageTracker
from rushes.media.parts import Demuxer

_MAX_ERRORS = 1000  # in a row
_AVI_CHUNK_HEADER = 8  # bytes


def read_packets(demuxer: Demuxer, video: av.VideoStream, damage: DamageTracker) -> Iterator["av.Packet[Any]"]:
    """Yield the packets of every stream. Those of `video` come one late, so a stray timestamp can be dropped."""
    before, held = None, None
    for packet in _demux_past_damage(demuxer, video, damage):
        if packet.stream_index != video.index:
            yield packet
            continue
        if held is not None:
            if before is not None and held.dts is not None and before < (packet.dts or before) < held.dts:
                held.pts = held.dts = None
            before = held.dts
            yield held
        held = packet
    if held is not None:
        yield held


def _demux_past_damage(demuxer: Demuxer, video: av.VideoStream, damage: DamageTracker) -> Iterator["av.Packet[Any]"]:
    # FFmpeg times an AVI's frames by counting them, so all that follow a lost one would be early.
    index = video.index_entries if video.container.format.name == "avi" else ()
    places = {entry.pos + _AVI_CHUNK_HEADER: entry.timestamp for entry in index}
    errors = 0
    while errors < _MAX_ERRORS:
        try:
            for packet in demuxer.packets():
                damage.read(packet)
                if packet.pos in places:
                    packet.dts = places[packet.pos]
                errors = 0
                yield packet
            return
        except av.FFmpegError:
            damage.fail()
            errors += 1
