"""Describes how a stored picture is cropped, stretched and turned to be shown."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import av
import numpy as np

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

    @classmethod
    def of(cls, frame: av.VideoFrame, codec: str, pixel_shape: Fraction) -> Self:
        geometry = cls(frame.width, frame.height, pixel_shape)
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
