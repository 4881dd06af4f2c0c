"""Decodes MPEG-2 without the B-frames of passages in which little moves. They are two thirds of XDCAM's."""

from collections.abc import Iterator
from typing import Any

import av
import cv2
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from rushes.media.reel import Pixels

OPTIONS = {"flags": "+low_delay"}  # for the decoder, which then gives frames in the order in which they are stored

_CALM = 4.0  # levels of grey between two reference frames, on average
_JOLT = 0.5  # levels by which that may exceed half as much again as the last two's


class Shortcut:
    """A B-frame is stored after both of the frames that it lies between, so those can be compared first.

    Where they are alike, the earlier is given again in its place, as the same object with a new timestamp.
    """

    def __init__(self, codec: VideoCodecContext) -> None:
        self._codec, self._scaler = codec, VideoReformatter()
        self._shown: av.VideoFrame | None = None  # the reference before the B-frames that come next
        self._waiting: av.VideoFrame | None = None  # and the one after them
        self._tiny: Pixels | None = None
        self._change = 0.0
        self._calm = False

    def decode(self, packet: "av.Packet[Any] | None") -> Iterator[av.VideoFrame]:
        """In the order in which they are shown. None drains it."""
        if packet is None:
            yield from filter(None, [self._waiting])
            self._shown, self._waiting, self._tiny, self._calm = None, None, None, False
        elif self._calm and self._shown and self._is_between(packet):
            self._shown.pts = packet.pts
            yield self._shown
        else:
            for frame in self._codec.decode(packet):
                if frame.pict_type == PictureType.B:
                    yield frame
                else:
                    self._shown, self._waiting = self._waiting, frame
                    self._compare(frame)
                    yield from filter(None, [self._shown])

    def _is_between(self, packet: "av.Packet[Any]") -> bool:
        before, own, after = (one.pts if one else None for one in (self._shown, packet, self._waiting))
        return before is not None and own is not None and after is not None and before < own < after

    def _compare(self, reference: av.VideoFrame) -> None:
        sampled = self._scaler.reformat(reference, 192, 108, "gray", interpolation="POINT", threads=1).to_ndarray()
        tiny = np.asarray(cv2.resize(sampled, (64, 36), interpolation=cv2.INTER_AREA), np.uint8)
        change = np.inf if self._tiny is None else cv2.norm(tiny, self._tiny, cv2.NORM_L1) / tiny.size
        # A jump cut in a still interview changes little, but much more than the frames before it did.
        self._calm = not reference.is_corrupt and change < min(_CALM, 1.5 * self._change + _JOLT)
        self._tiny, self._change = tiny, change if change < _CALM else 0.0
