"""Decides which frames of a damaged file are unfit to use, and keeps account of the gaps."""

import math
from collections import deque
from typing import Any

import av
from av.container import InputContainer

from rushes.media.header import is_spliced
from rushes.media.pyav import fraction
from rushes.types.media import Gap

# These step over damage without a word. More bytes than this between two packets are no header or padding.
_MIN_HOLE_BYTES = {"matroska,webm": 1000, "mpeg": 1000, "mxf": 1000, "avi": 1000, "flv": 1000, "asf": 20_000}
_MAX_UNREAD_BYTES = 2**20
_DECODER_DELAY_FRAMES = 40  # that may come out between a packet going in and its own
_MAX_WAIT_SECONDS = 5.0  # for a clean keyframe, after which a flawed picture is better than none


class DamageTracker:
    """Follows a file's packets and frames as they are read, and lists in `gaps` the stretches that are lost."""

    def __init__(self, container_format: str) -> None:
        self.gaps: list[Gap] = []
        self.bytes_read = 0
        self._min_hole = _MIN_HOLE_BYTES.get(container_format, math.inf)
        self._holes: deque[int] = deque(maxlen=10 * _DECODER_DELAY_FRAMES)
        self._latest: dict[int, av.Packet[Any]] = {}  # by stream
        self._suspect_frames = 0  # frames for which a step in time will be put down to damage
        self._broken_since: float | None = None
        self._failed = False
        self._skipped = False
        self.good_until = self._seen_until = 0.0

    def read(self, packet: "av.Packet[Any]") -> None:
        """Note a packet. It must be called with the packets of every stream."""
        hole = max((packet.pos or 0) - self.bytes_read, 0)
        self._holes.append(hole if self.bytes_read else 0)
        if packet.is_corrupt or self._holes[-1] > self._min_hole:
            self._suspect_frames = _DECODER_DELAY_FRAMES
        self.bytes_read += hole + packet.size
        self._latest[packet.stream_index] = packet

    def fail(self) -> None:
        """Note that a packet could not be read or decoded."""
        self._failed = self._seen_until > 0  # A recording may begin anywhere.
        self._suspect_frames = _DECODER_DELAY_FRAMES

    @property
    def may_hide(self) -> float:
        """Return the most seconds that the bytes just stepped over could have held."""
        if not self._suspect_frames:
            return 0
        hole = max(self._holes, default=0)
        return 10 * hole * self._seen_until / max(self.bytes_read - hole, 1)

    def passes(self, frame: av.VideoFrame, start: float, end: float) -> bool:
        """Return whether the next frame is fit to use. Those after a bad one are made from it, until a keyframe."""
        missing = self._suspect_frames > 0 and start - self._seen_until > (end - start) / 2
        if frame.key_frame and not frame.is_corrupt:
            self._broken_since = None
        elif (frame.is_corrupt or self._failed or missing) and self._broken_since is None:
            self._broken_since = start
        self._suspect_frames, self._failed, self._seen_until = max(self._suspect_frames - 1, 0), False, end
        if self._broken_since is not None and start < self._broken_since + _MAX_WAIT_SECONDS:
            self._skipped = True
            return False
        if missing or self._skipped:
            self.gaps.append(Gap(self.good_until, start))
        self.good_until, self._skipped = end, False
        return True

    def ends_badly(self, container: InputContainer) -> bool:
        """Return whether the file was cut short or its end is damaged, by any sign but its pictures' length."""
        unread = (container.size or 0) - self.bytes_read
        match container.format.name:
            case "dv":
                short = (container.size or 0) % max(packet.size for packet in self._latest.values()) > 0
            case "matroska,webm" | "flv":  # They state how long the longest stream lasts.
                ends = (((p.pts or 0) + (p.duration or 0)) * fraction(p.time_base) for p in self._latest.values())
                short = max(ends) < (container.duration or 0) / av.time_base - 1
            case _:
                short = is_spliced(container) and unread > max(_MAX_UNREAD_BYTES, self.bytes_read / 20)
        return short or self._skipped or self._failed
