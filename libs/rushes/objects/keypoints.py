"""Finds a picture's keypoints, and packs each into twenty bytes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from rushes.objects.codebook import shipped
from rushes.types.arrays import Floats, Indices, Mask, Pixels

SIDE = 640  # pixels, the longest of a frame that is searched
BYTES = 20

_SIZE_STEP = 8  # to an octave
_CONTRAST = 0.025  # OpenCV's usual 0.04 finds little in dim footage


@dataclass(frozen=True)
class Keypoints:
    points: Floats  # (n, 2): x and y
    sizes: Floats
    angles: Floats  # radians
    descriptors: Floats  # (n, d)

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Indices | Mask) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))

    @classmethod
    def of(cls, detected: "list[cv2.KeyPoint]", descriptors: Floats) -> Self:
        x, y, sizes, angles = (
            np.array([(*point.pt, point.size, point.angle) for point in detected], np.float32).reshape(-1, 4).T
        )
        return cls(np.stack([x, y], axis=1), sizes, np.radians(angles), descriptors)

    def packed(self) -> NDArray[np.uint8]:
        """Return the stored bytes, of shape (n, BYTES). The picture must be no larger than SIDE."""
        x, y = np.rint(self.points * 1023 / SIDE).clip(0, 1023).astype(np.uint32).T
        size = np.rint(_SIZE_STEP * np.log2(self.sizes)).clip(0, 63).astype(np.uint32)
        angle = np.rint(self.angles * 32 / np.pi).astype(np.uint32) % 64
        place = (x | y << 10 | size << 20 | angle << 26).astype("<u4")
        return np.hstack([place[:, None].view(np.uint8), shipped().quantised(self.descriptors)])

    @classmethod
    def unpacked(cls, rows: NDArray[np.uint8]) -> Self:
        place = np.ascontiguousarray(rows[:, :4]).view("<u4")[:, 0]
        points = np.stack([place & 1023, place >> 10 & 1023], axis=1).astype(np.float32) * SIDE / 1023
        sizes, angles = 2 ** ((place >> 20 & 63) / _SIZE_STEP), (place >> 26) * np.pi / 32
        return cls(points, sizes.astype(np.float32), angles.astype(np.float32), shipped().restored(rows[:, 4:]))


Describe = Callable[[Pixels, Pixels | None, int], Keypoints]  # a picture, where to look in it, and the most to keep


def root_sift(picture: Pixels, mask: Pixels | None, max_keypoints: int) -> Keypoints:
    """Return the strongest keypoints, with RootSIFT descriptors of 128 numbers and length 1."""
    sift = cv2.SIFT.create(
        0 if mask is not None else max_keypoints, contrastThreshold=_CONTRAST, enable_precise_upscale=True
    )
    detected, descriptors = sift.detectAndCompute(picture, mask)
    counts = np.asarray(descriptors if detected else np.zeros((0, 128)), np.float32)
    keypoints = Keypoints.of(list(detected), np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)))
    return keypoints[np.argsort([-point.response for point in detected], kind="stable")[:max_keypoints]]


def describe(picture: Pixels, mask: Pixels | None, max_keypoints: int) -> Keypoints:
    """Return keypoints as they are stored and matched: with RootSIFT in the codebook's few dimensions."""
    keypoints = root_sift(picture, mask, max_keypoints)
    return Keypoints(keypoints.points, keypoints.sizes, keypoints.angles, shipped().reduced(keypoints.descriptors))
