"""Follows a placed object from frame to frame."""

import cv2
import numpy as np

from rushes.objects.matching import is_plausible, magnification
from rushes.objects.template import Template
from rushes.types.arrays import Floats, Pixels

_MAX_SIDE = 96  # pixels, the most at which the object is followed
_MARGIN = 16
_MIN_HOMOGRAPHY_POINTS = 25  # Fewer get a similarity transform.


class FlowTracker:
    """Tracks an object by optical flow.

    Each frame is unwarped by the last placement and compared with the first, so errors do not build up.
    """

    def __init__(self, template: Template, homography: Floats, picture: Pixels) -> None:
        self._template, (height, width) = template, template.picture.shape
        magnified = magnification(template, homography)
        scale = min(_MAX_SIDE / np.sqrt(height * width), magnified)
        self._from_patch = np.array([[1, 0, -_MARGIN], [0, 1, -_MARGIN], [0, 0, scale]]) / scale
        self._size = (round(scale * width) + 2 * _MARGIN, round(scale * height) + 2 * _MARGIN)
        self._oversampling = int(np.clip(magnified / scale, 1, 3))
        self._first = self._patch(homography, picture)
        inside = np.zeros_like(self._first)
        inside[_MARGIN + 2 : -_MARGIN - 2, _MARGIN + 2 : -_MARGIN - 2] = 255
        self._points = cv2.goodFeaturesToTrack(
            self._first, 60, 0.02, max(scale * min(height, width) / 12, 2), mask=inside
        )

    def moved(self, homography: Floats, picture: Pixels) -> Floats:
        """Refine a rough placement in a new picture. If the object cannot be followed, return it as it was given."""
        if self._points is None or len(self._points) < 3:
            return homography
        patch = self._patch(homography, picture)
        after, tracked, _ = cv2.calcOpticalFlowPyrLK(
            self._first, patch, self._points, None, winSize=(11, 11), maxLevel=2
        )  # type: ignore[call-overload]
        pairs = self._points[tracked[:, 0] == 1], after[tracked[:, 0] == 1]
        if len(pairs[0]) < 3:
            return homography
        if len(pairs[0]) >= _MIN_HOMOGRAPHY_POINTS:
            step = cv2.findHomography(*pairs, cv2.RANSAC, 1, maxIters=100)[0]
        else:
            affine = cv2.estimateAffinePartial2D(*pairs, ransacReprojThreshold=1, maxIters=100)[0]
            step = None if affine is None else np.vstack([affine, [0, 0, 1]])
        if step is None:
            return homography
        refined = homography @ self._from_patch @ step @ np.linalg.inv(self._from_patch)
        return np.asarray(refined / refined[2, 2]) if is_plausible(self._template, refined) else homography

    def _patch(self, homography: Floats, picture: Pixels) -> Pixels:
        onto, fine = (
            homography @ self._from_patch @ np.diag([1, 1, self._oversampling]),
            np.multiply(self._size, self._oversampling),
        )
        patch = cv2.warpPerspective(picture, onto, fine.tolist(), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        return np.asarray(cv2.resize(patch, self._size, interpolation=cv2.INTER_AREA), np.uint8)
