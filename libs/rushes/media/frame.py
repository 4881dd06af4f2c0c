"""Holds one decoded picture of a video, and makes copies of it in the sizes and colours that are asked for."""

from dataclasses import dataclass, replace

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from rushes.media.converter import FrameConverter, FrameSampler
from rushes.media.geometry import Geometry
from rushes.media.source import fit
from rushes.types.arrays import Pixels

_MAX_UNSCALED_PIXELS = 2048 * 1152
_SHRUNK_SIDE = 960


@dataclass(frozen=True)
class VideoFrame:
    time: float
    end: float
    lost: float
    stored: av.VideoFrame
    geometry: Geometry
    _sampler: FrameSampler
    _converter: FrameConverter

    def kept(self) -> "VideoFrame":
        stored = self.stored
        # At a low rate every frame is kept, and there is time to shrink it.
        max_pixels = _MAX_UNSCALED_PIXELS if self.end - self.time < 0.09 or stored.interlaced_frame else _SHRUNK_SIDE**2
        if stored.width * stored.height <= max_pixels:
            return self
        size = fit(stored.width, stored.height, _SHRUNK_SIDE)
        return replace(self, stored=VideoReformatter().reformat(stored, *size, interpolation="AREA", threads=1))

    def yuv(self, width: int, height: int) -> Pixels:
        lines = -(-height * self.geometry.height // (self.geometry.height - self.geometry.hidden_lines))
        small = self._sampler.sample(self.stored, width, lines)
        planes = [np.asarray(plane, np.uint8).reshape(lines, -1)[-height:, :width] for plane in small.planes]
        return np.asarray(cv2.merge(planes), np.uint8)

    def grey(self, longest_side: int) -> Pixels:
        shown = self._converter.convert(self.stored, self.geometry, fit(*self.geometry.shown, longest_side), "gray")
        return np.asarray(shown.to_ndarray(), np.uint8)

    def image(self, longest_side: int) -> Image.Image:
        shown = self._converter.convert(self.stored, self.geometry, fit(*self.geometry.shown, longest_side), "rgb24")
        return Image.fromarray(shown.to_ndarray())
