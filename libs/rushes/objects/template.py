"""Prepares one view of an object to be looked for: as it is, scaled down, and tilted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from rushes.errors import InvalidArgumentError
from rushes.objects.keypoints import Describe, Keypoints, describe
from rushes.types.arrays import Floats, Pixels
from rushes.types.ranges import Box

_MAX_SIDE, _MIN_SIDE = 400, 120  # pixels, the longest of the object
_MARGIN = 0.08  # of that, kept round it so that a keypoint at its edge has surroundings
_MIN_KEYPOINTS = 8

# The scale, the tilt, how many directions it is tilted in, and the most keypoints kept from each.
Variants = tuple[tuple[float, float, int, int], ...]
UPRIGHT: Variants = ((1, 1, 1, 700), (0.5, 1, 1, 300), (0.25, 1, 1, 150), (0.16, 1, 1, 80))
WHOLE_FRAME: Variants = ((1, 1, 1, 900),)
TILTED: Variants = (*UPRIGHT, (0.7, 1.9, 5, 220), (0.3, 1.6, 4, 60))


@dataclass(frozen=True)
class Template:
    """An object's picture and keypoints. Positions are in `picture`, whichever variant a keypoint came from."""

    picture: Pixels
    keypoints: Keypoints
    frames: Floats  # (n, 2, 2): the map from a unit keypoint to each

    @classmethod
    def of(
        cls,
        photo: Pixels,
        box: Box | None = None,
        variants: Variants = TILTED,
        by: Describe = describe,
        shown: tuple[int, int] | None = None,
    ) -> Self:
        """Make the template of a box in a photo. Raises InvalidArgumentError if the box is outside it, or too plain."""
        surroundings, (left, top, width, height) = cut_out(photo, box, shown)
        mask = np.zeros_like(surroundings)
        mask[top : top + height, left : left + width] = 255
        by_variant, frames = [], []
        for scale, tilt, directions, max_keypoints in variants:
            for angle in np.arange(directions) * 180 / directions:
                warp, variant, inside = _variant(surroundings, mask, scale, tilt, angle)
                part, back = by(variant, inside, max_keypoints), cv2.invertAffineTransform(warp)
                points = part.points @ back[:, :2].T + back[:, 2] - [left, top]
                by_variant.append(Keypoints(points.astype(np.float32), part.sizes, part.angles, part.descriptors))
                frames.append(back[:, :2] @ frames_of(part))
        if len(np.unique(np.vstack([part.points for part in by_variant[:2]]) // 6, axis=0)) < _MIN_KEYPOINTS:
            raise InvalidArgumentError(
                "The picture has too little texture to be found again: it needs corners, lettering or a pattern. "
                "Try a larger box or a sharper picture; for things that only look like it, search with the picture."
            )
        keypoints = Keypoints(*map(np.concatenate, zip(*(vars(part).values() for part in by_variant), strict=True)))
        return cls(surroundings[top : top + height, left : left + width].copy(), keypoints, np.concatenate(frames))

    @cached_property
    def distances(self) -> Floats:
        """Return the matrix that gives a descriptor's squared distance to each of the template's.

        Append a 1 to the descriptor, multiply by this, and add the descriptor's own squared length.
        """
        return np.vstack([-2 * self.keypoints.descriptors.T, np.sum(self.keypoints.descriptors**2, axis=1)])

    @cached_property
    def corners(self) -> Floats:
        height, width = self.picture.shape
        return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32) - 0.5


def frames_of(keypoints: Keypoints) -> Floats:
    """Return each keypoint's affine frame, of shape (n, 2, 2): the map from a unit keypoint to it."""
    cos, sin = keypoints.sizes * np.cos(keypoints.angles), keypoints.sizes * np.sin(keypoints.angles)
    return np.moveaxis(np.array([[cos, -sin], [sin, cos]]), 2, 0)


def cut_out(
    photo: Pixels, box: Box | None, shown: tuple[int, int] | None = None
) -> tuple[Pixels, tuple[int, int, int, int]]:
    """Return the object and a margin, at a workable size, and the object's box within that.

    `shown` is the size that the box was drawn on, if the photo has been shrunk since.
    """
    size = np.array(shown or photo.shape[::-1])
    x, y, width, height = box or (0, 0, *size.tolist())
    low, high = np.array([x, y]), np.array([x + width, y + height])
    if not (width > 0 and height > 0 and (low >= -1).all() and (high <= size + 1).all()):
        raise InvalidArgumentError(
            f"The box {x:g},{y:g},{width:g},{height:g} is not inside the picture, which is {size[0]}x{size[1]}. "
            "Write its left, top, width and height in pixels."
        )
    shrunk, size = photo.shape[1] / size[0], np.array(photo.shape[::-1])
    low, high, longest = low * shrunk, high * shrunk, max(width * shrunk, height * shrunk, 1)
    margin, scale = _MARGIN * longest, np.clip(longest, _MIN_SIDE, _MAX_SIDE) / longest
    first, last = np.floor(low - margin).clip(0, size - 1).astype(int), np.ceil(high + margin).clip(1, size).astype(int)
    crop = photo[first[1] : last[1], first[0] : last[0]]
    shape = np.maximum(np.rint((last - first) * scale), 1).astype(int)
    scaled = cv2.resize(crop, shape.tolist(), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    start = np.rint((low - first) * scale).clip(0, shape - 1).astype(int)
    end = np.rint((high - first) * scale).clip(start + 1, shape).astype(int)
    return np.asarray(scaled, np.uint8), (*start.tolist(), *(end - start).tolist())


def _variant(picture: Pixels, mask: Pixels, scale: float, tilt: float, turn: float) -> tuple[Floats, Pixels, Pixels]:
    """Turn and squeeze a picture, as in Morel and Yu's ASIFT. Return the map, the picture and the object's mask."""
    height, width = picture.shape
    warp = cv2.getRotationMatrix2D((0, 0), turn, 1)
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ warp[:, :2].T
    warp[:, 2], size = -corners.min(axis=0), np.ceil(np.ptp(corners, axis=0)).astype(int)
    small = np.maximum(np.rint(size * [scale / tilt, scale]), 2).astype(int)
    turned = cv2.warpAffine(picture, warp, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
    squeeze = small / size
    warp = squeeze[:, None] * warp + np.pad((squeeze[:, None] - 1) / 2, ((0, 0), (2, 0)))
    variant = cv2.resize(turned, small.tolist(), interpolation=cv2.INTER_AREA)
    return (
        warp,
        np.asarray(variant, np.uint8),
        np.asarray(cv2.warpAffine(mask, warp, small.tolist(), flags=0), np.uint8),
    )
