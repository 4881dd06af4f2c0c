"""Checks that the pixels at a placement really are the object's. This is what keeps false matches out."""

import cv2
import numpy as np

from rushes.objects.matching import magnification, projected
from rushes.objects.template import Template
from rushes.types.arrays import Floats, Pixels

PRESENT = 0.4  # the pixel similarity of an object that is there, if much of it is hidden

_MAX_SIDE = 80  # pixels, the most at which the two are compared
_BLOCK, _SMALL_BLOCK = 10, 7
_MIN_TEXTURE = 3.0  # grey levels, as a standard deviation
_MIN_CORRELATION = 0.6  # of two blocks that agree
_MIN_VISIBLE_SHARE = 0.2  # of the object: another picture may share a corner with it


def pixel_similarity(template: Template, homography: Floats, picture: Pixels) -> float:
    """Return the share of the template's textured blocks, of those in view, that correlate with the picture's."""
    height, width = template.picture.shape
    magnified = magnification(template, homography)
    scale = min(_MAX_SIDE / np.sqrt(height * width), magnified)
    block = _BLOCK if scale * min(height, width) >= 5 * _BLOCK else _SMALL_BLOCK
    across, down = (max(round(scale * side / block), 2) for side in (width, height))
    size = (across * block, down * block)
    expected = cv2.resize(template.picture, size, interpolation=cv2.INTER_AREA)

    oversampling = int(np.clip(magnified / scale, 1, 4))  # sampled finely and then averaged, as the template was
    x, y = width / size[0] / oversampling, height / size[1] / oversampling
    onto = homography @ np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
    flags, fine = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (oversampling * size[0], oversampling * size[1])
    actual = cv2.resize(cv2.warpPerspective(picture, onto, fine, flags=flags), size, interpolation=cv2.INTER_AREA)

    centres = projected(onto, (np.mgrid[:down, :across][::-1].reshape(2, -1).T + 0.5) * block * oversampling)
    expected_blocks, actual_blocks = (
        _centred_blocks(np.asarray(pixels, np.float32), block) for pixels in (expected, actual)
    )
    textured = expected_blocks.std(axis=1) > _MIN_TEXTURE
    judged = textured & ((centres >= 0) & (centres < picture.shape[::-1])).all(axis=1)
    correlations = np.mean(expected_blocks * actual_blocks, axis=1) / (
        expected_blocks.std(axis=1) * actual_blocks.std(axis=1) + 1
    )
    agreeing = np.sum(correlations[judged] > _MIN_CORRELATION)
    return float(agreeing / judged.sum()) if agreeing >= max(_MIN_VISIBLE_SHARE * textured.sum(), 2) else 0.0


def _centred_blocks(picture: Floats, side: int) -> Floats:
    smooth = cv2.GaussianBlur(picture, (3, 3), 0.8)
    blocks = smooth.reshape(len(smooth) // side, side, -1, side).swapaxes(1, 2).reshape(-1, side * side)
    return np.asarray(blocks - blocks.mean(axis=1, keepdims=True))
