"""Joins a recording's segments into its master: one indexed file, with the same packets and the same times."""

import heapq
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import chain

from rushes.media.live.muxing import Muxer, open_nut
from rushes.media.live.reading import RecordedVideo
from rushes.media.pyav import Packet, fraction

_MAX_REORDERING = 16  # pictures that may be decoded before one that is shown earlier


class _Sink:
    """A file that cannot seek, and whose bytes go to a function."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self.write = write


def write_master(video: RecordedVideo, on_air: float, write: Callable[[bytes], object]) -> None:
    """Give `write` the master in pieces. `on_air` is when the first frame was, in seconds since 1970."""
    with open_nut(_Sink(write), is_indexed=True) as container:
        container.metadata["timecode"] = video.info.start_timecode
        container.metadata["date"] = datetime.fromtimestamp(on_air, UTC).astimezone().isoformat()
        muxer = Muxer(container, list(video.container.streams), video.info.frame_rate)
        for packet in _packets(video):
            muxer.write(packet)


def _packets(video: RecordedVideo) -> Iterator[Packet]:
    """Yield the packets from the first frame on, timed from there, and with decoding times that rise."""
    packets, opening = video.demuxer.packets(), []
    for keyframe in packets:
        if keyframe.stream_index != video.stream.index:
            opening.append(keyframe)
        elif keyframe.is_keyframe:
            break
    start = min(video.origin, float((keyframe.pts or 0) * video.time_base))
    undecoded = list(range(-_MAX_REORDERING, 0))  # a heap of the times of pictures
    latest: dict[int, int] = {}  # the decoding time of each stream
    for packet in chain([keyframe], opening, packets):
        shown = decoded = (packet.pts or 0) - round(start / fraction(packet.time_base))
        if shown < 0:  # It belongs to the video before this one.
            continue
        if packet.stream_index == video.stream.index:
            decoded = heapq.heappushpop(undecoded, shown)
        # At a splice, a few packets may claim times that others have had.
        packet.dts = latest[packet.stream_index] = max(decoded, latest.get(packet.stream_index, decoded - 1) + 1)
        packet.pts = max(shown, packet.dts)
        yield packet
