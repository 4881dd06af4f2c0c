"""Defines what a video and a photo have in common: their frames, and what is known of the whole."""

from collections.abc import Iterator
from typing import Protocol

from PIL import Image

from rushes.types.arrays import Pixels
from rushes.types.media import MediaInfo


class Frame(Protocol):
    """One picture of a video or a photo. Holding a frame holds its full-size pixels."""

    @property
    def time(self) -> float:
        """Return the seconds from the first frame to this one."""

    @property
    def lost(self) -> float:
        """Return the seconds of damage that come just before this frame."""

    def kept(self) -> "Frame":
        """Return the same frame, in no more memory than a keyframe needs."""

    def yuv(self, width: int, height: int) -> Pixels:
        """Return a quick, rough copy for analysis, of shape (height, width, 3). It is not turned or tone-mapped."""

    def grey(self, longest_side: int) -> Pixels:
        """Return the picture in grey as it is displayed, shrunk to fit."""

    def image(self, longest_side: int) -> Image.Image:
        """Return a good copy of the picture as it is displayed, shrunk to fit."""


class MediaSource(Protocol):
    @property
    def info(self) -> MediaInfo:
        """Return what the header says until `frames` is exhausted, and after that what was really read."""

    def frames(self) -> Iterator[Frame]:
        """Yield every frame once, with rising times. Raises BadMediaError if there is none."""


def fit(width: int, height: int, longest_side: int) -> tuple[int, int]:
    """Return a size of the same shape with no side over `longest_side`. It is never larger than it was."""
    scale = min(longest_side / max(width, height), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)
