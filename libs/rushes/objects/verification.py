"""Whether the pixels at a placement really are the object's. This is what keeps false matches out."""

import cv2
import numpy as np

from rushes.objects.matching import magnification, projected
from rushes.objects.template import Template
from rushes.types.arrays import Floats, Pixels

PRESENT = 0.4  # the likeness of an object that is there, if much of it is hidden

_SIDE = 80  # pixels, the most at which the two are compared
_BLOCK, _LEAST_BLOCK = 10, 7
_TEXTURED = 3.0  # grey levels, as a standard deviation
_AGREES = 0.6  # correlation
_LEAST_SHOWN = 0.2  # of the object: another picture may share a corner with it


def pixel_similarity(template: Template, homography: Floats, picture: Pixels) -> float:
    """The share of the template's textured blocks, of those in view, that correlate with the picture's."""
    height, width = template.picture.shape
    shown = magnification(template, homography)
    scale = min(_SIDE / np.sqrt(height * width), shown)
    block = _BLOCK if scale * min(height, width) >= 5 * _BLOCK else _LEAST_BLOCK
    across, down = (max(round(scale * side / block), 2) for side in (width, height))
    size = (across * block, down * block)
    ours = cv2.resize(template.picture, size, interpolation=cv2.INTER_AREA)

    finer = int(np.clip(shown / scale, 1, 4))  # sampled finely and then averaged, as the template was
    x, y = width / size[0] / finer, height / size[1] / finer
    onto = homography @ np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
    flags, fine = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (finer * size[0], finer * size[1])
    theirs = cv2.resize(cv2.warpPerspective(picture, onto, fine, flags=flags), size, interpolation=cv2.INTER_AREA)

    centres = projected(onto, (np.mgrid[:down, :across][::-1].reshape(2, -1).T + 0.5) * block * finer)
    one, other = (_centred_blocks(np.asarray(own, np.float32), block) for own in (ours, theirs))
    textured = one.std(axis=1) > _TEXTURED
    judged = textured & ((centres >= 0) & (centres < picture.shape[::-1])).all(axis=1)
    correlations = np.mean(one * other, axis=1) / (one.std(axis=1) * other.std(axis=1) + 1)
    agreeing = np.sum(correlations[judged] > _AGREES)
    return float(agreeing / judged.sum()) if agreeing >= max(_LEAST_SHOWN * textured.sum(), 2) else 0.0


def _centred_blocks(picture: Floats, side: int) -> Floats:
    smooth = cv2.GaussianBlur(picture, (3, 3), 0.8)
    blocks = smooth.reshape(len(smooth) // side, side, -1, side).swapaxes(1, 2).reshape(-1, side * side)
    return np.asarray(blocks - blocks.mean(axis=1, keepdims=True))
