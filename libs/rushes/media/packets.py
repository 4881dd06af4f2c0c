"""Reads a container's packets, and carries on past damage."""

from collections.abc import Iterator
from typing import Any

import av
from av.container import InputContainer

from rushes.media.damage import Damage

_MOST_ERRORS = 1000  # in a row
_AVI_CHUNK_HEADER = 8  # bytes


def read_packets(container: InputContainer, video: av.VideoStream, damage: Damage) -> Iterator["av.Packet[Any]"]:
    """The packets of every stream."""
    # FFmpeg times an AVI's frames by counting them, so all that follow a lost one would be early.
    index = video.index_entries if container.format.name == "avi" else ()
    places = {entry.pos + _AVI_CHUNK_HEADER: entry.timestamp for entry in index}
    errors = 0
    while errors < _MOST_ERRORS:
        try:
            for packet in filter(lambda packet: packet.size, container.demux()):
                damage.read(packet)
                if packet.pos in places:
                    packet.dts = places[packet.pos]
                errors = 0
                yield packet
            return
        except av.FFmpegError:
            damage.fail()
            errors += 1
