"""What a video and a photo have in common: a reel of frames, and the facts about it."""

from collections.abc import Iterator
from typing import Protocol

from PIL import Image

from rushes.types.arrays import Pixels
from rushes.types.media import MediaInfo


class Frame(Protocol):
    """One picture of a reel. Holding a frame holds its full-size pixels."""

    @property
    def time(self) -> float:
        """Seconds from the reel's first frame."""

    @property
    def lost(self) -> float:
        """Seconds of damage that come just before it."""

    def kept(self) -> "Frame":
        """The same, in no more memory than a keyframe needs."""

    def yuv(self, width: int, height: int) -> Pixels:
        """A quick, rough copy for analysis, neither turned nor tone-mapped. Shape (height, width, 3)."""

    def grey(self, longest_side: int) -> Pixels:
        """As displayed, shrunk to fit."""

    def image(self, longest_side: int) -> Image.Image:
        """A good copy as displayed, shrunk to fit."""


class MediaSource(Protocol):
    @property
    def info(self) -> MediaInfo:
        """The header's word until `frames` is exhausted; after that, what was really read."""

    def frames(self) -> Iterator[Frame]:
        """Every frame, once, with rising times. Raises BadMediaError if there is none."""


def fit(width: int, height: int, longest_side: int) -> tuple[int, int]:
    """A size of the same shape with no side over `longest_side`. Never larger than it was."""
    scale = min(longest_side / max(width, height), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)
