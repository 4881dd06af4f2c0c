"""Samples a frame where it lies, so that only those that are stored are copied from the GPU.

A frame of HD has 3 MB, and its sample has 62 KB. The same code runs on frames in memory, with torch's CPU device.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import torch
from PIL import Image

from rushes.media.frame import VideoFrame
from rushes.media.hardware import in_memory
from rushes.types.arrays import Pixels


@dataclass(frozen=True)
class ResidentFrame:
    """A `Frame` whose pixels are as NVDEC leaves them: a plane of Y and one of U and V, in 8 bits or 16."""

    whole: VideoFrame

    @property
    def time(self) -> float:
        return self.whole.time

    @property
    def lost(self) -> float:
        return self.whole.lost

    def kept(self) -> "ResidentFrame":
        return self

    def yuv(self, width: int, height: int) -> Pixels:
        geometry = self.whole.geometry
        hidden_share = geometry.hidden_lines / geometry.height
        samples = []
        for plane in self.whole.stored.planes:
            # Given the plane itself, torch would name a CUDA stream, which PyAV refuses.
            pixels = torch.from_dlpack(plane.__dlpack__())
            if pixels.element_size() == 2:
                pixels = pixels.view(torch.uint8)[..., 1::2]  # the high bytes
            rows = _spread(pixels.shape[0], height, hidden_share, pixels.device)
            columns = _spread(pixels.shape[1], width, 0, pixels.device)
            samples.append(pixels[rows[:, None], columns].reshape(height, width, -1))
        return np.asarray(torch.cat(samples, dim=2).cpu())

    def grey(self, longest_side: int) -> Pixels:
        return self._copied().grey(longest_side)

    def image(self, longest_side: int) -> Image.Image:
        return self._copied().image(longest_side)

    def _copied(self) -> VideoFrame:
        return replace(self.whole, stored=in_memory(self.whole.stored))


@lru_cache(16)
def _spread(size: int, count: int, hidden_share: float, device: torch.device) -> torch.Tensor:
    """Return the middles of so many equal parts of a side, without its hidden start."""
    first = hidden_share * size
    step = round((size - first) / count * 2**16) / 2**16  # as FFmpeg rounds it, so that both pick the same pixels
    return torch.asarray((first + (np.arange(count) + 0.5) * step).astype(np.int64), device=device)
