"""Tells, from keyframes alone, whether a segment holds the very footage of an anchor."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from rushes.errors import InvalidArgumentError
from rushes.features.calibration import PictureCalibration
from rushes.store.blobs import Blobs
from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord
from rushes_services.pipeline.samples import grey

if TYPE_CHECKING:
    from rushes.objects.template import Template

_PAIRS = 2
_SIDE = 320  # pixels
_LEAST_INLIERS = 20


class Copies:
    def __init__(
        self, blobs: Blobs, anchor: Sequence[tuple[KeyframeRecord, Vectors]], calibration: PictureCalibration
    ) -> None:
        self._blobs, self._anchor = blobs, anchor
        self._calibration = calibration
        self._template = cache(self._prepared)

    def among(self, keyframes: Sequence[tuple[KeyframeRecord, Vectors]]) -> bool:
        """A copy that is cropped or captioned has moved as far as another take; only its keypoints give it away."""
        if not self._anchor:
            return False
        cosines = np.array([ours for _, ours in self._anchor]) @ np.array([theirs for _, theirs in keyframes]).T
        if cosines.max() >= self._calibration.certain_copy:
            return True
        nearest = zip(*np.unravel_index(np.argsort(-cosines, axis=None)[:_PAIRS], cosines.shape), strict=True)
        possible = [pair for pair in nearest if cosines[pair] >= self._calibration.possible_copy]
        return any(self._line_up(self._anchor[a][0], keyframes[b][0]) for a, b in possible)

    def _line_up(self, ours: KeyframeRecord, theirs: KeyframeRecord) -> bool:
        from rushes.objects.keypoints import describe
        from rushes.objects.matching import place

        with suppress(InvalidArgumentError, FileNotFoundError):  # It is flat, or has just been swept.
            seen = describe(grey(self._blobs.get(theirs.keyframe), _SIDE), None, 500)
            placement = place(self._template(ours.keyframe), seen)
            return placement is not None and placement.inliers >= _LEAST_INLIERS
        return False

    def _prepared(self, keyframe: str) -> "Template":
        from rushes.objects.template import WHOLE_FRAME, Template

        return Template.of(grey(self._blobs.get(keyframe), _SIDE), variants=WHOLE_FRAME)
