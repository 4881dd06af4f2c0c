"""Describes how a stored picture is cropped, stretched and turned to be shown."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import av
import numpy as np

from rushes.media.header import MAX_INTERLACED_RATE, PROGRESSIVE, frame_rate

_MAX_FRAME_SHAPE = 2.2  # Interlaced television is 4:3 or 16:9, so anything wider is half of a frame.
_IMX_BLANKING = {(720, 608): 32, (720, 512): 26}  # lines of timecode and teletext that IMX stores above the picture


@dataclass(frozen=True)
class Geometry:
    width: int  # as stored
    height: int
    pixel_shape: Fraction = Fraction(1)
    hidden_lines: int = 0
    transposed: bool = False  # done first
    mirrored: bool = False
    flipped: bool = False
    is_field: bool = False  # What is stored is one field of the frame, which has `height` lines.

    @classmethod
    def of(cls, frame: av.VideoFrame, codec: str, pixel_shape: Fraction, *, is_field: bool = False) -> Self:
        geometry = cls(frame.width, frame.height, pixel_shape)
        if is_field:
            # Some files state the shape of the frame's pixels, and some that of the field's.
            is_of_frame = frame.width * pixel_shape > _MAX_FRAME_SHAPE * frame.height
            geometry = cls(frame.width, 2 * frame.height, pixel_shape * (1 if is_of_frame else 2), is_field=True)
        if codec == "mpeg2video" and (hidden := _IMX_BLANKING.get((frame.width, frame.height))):
            # Some files count those lines in the picture's shape, and some do not.
            shape = Fraction(16, 9) if frame.width * pixel_shape > 1.5 * frame.height else Fraction(4, 3)
            geometry = cls(frame.width, frame.height, shape * (frame.height - hidden) / frame.width, hidden)
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
            return geometry
        a, b, _, c, d = np.frombuffer(matrix, np.int32, 5).tolist()  # (x, y) is shown at (ax + cy, bx + dy).
        if abs(b) > abs(a):
            return replace(geometry, transposed=True, mirrored=c < 0, flipped=b < 0)
        return replace(geometry, mirrored=a < 0, flipped=d < 0)

    @property
    def shown(self) -> tuple[int, int]:
        """Return the width and height as displayed, in square pixels."""
        width, height = max(round(self.width * self.pixel_shape), 1), self.height - self.hidden_lines
        return (height, width) if self.transposed else (width, height)


def is_separate_field(frame: av.VideoFrame, stream: av.VideoStream) -> bool:
    """Return whether a decoded picture is one field. HEVC and JPEG 2000 store interlaced video so.

    Their flags are not enough, since encoders also put them on whole frames.
    """
    codec = stream.codec_context
    if codec.name not in ("hevc", "jpeg2000") or not (frame.interlaced_frame or codec.field_order > PROGRESSIVE):
        return False
    return frame.width > _MAX_FRAME_SHAPE * frame.height or frame_rate(stream) > MAX_INTERLACED_RATE
