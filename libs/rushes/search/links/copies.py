"""Tells, from keyframes alone, whether a segment holds the very footage of an anchor."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from rushes.errors import InvalidArgumentError
from rushes.search.backend import Backend, Keyframe
from rushes.types.hits import KeyframeRecord
from rushes.types.search import SearchScope

if TYPE_CHECKING:
    from rushes.objects.template import Template

_MAX_PAIRS = 2  # of keyframes whose keypoints are compared
_SIDE_PIXELS = 320
_MAX_KEYPOINTS = 500
_MIN_INLIERS = 20


class CopyDetector:
    """Recognises copies of one anchor."""

    def __init__(self, backend: Backend, anchor: Sequence[Keyframe], scope: SearchScope) -> None:
        self._catalog = backend.catalog
        self._calibration = backend.calibration.pictures
        self._anchor = anchor
        self._scope = scope
        self._templates: dict[str, Template] = {}

    def has_copy(self, keyframes: Sequence[Keyframe]) -> bool:
        """Return whether any of the keyframes is a copy of one of the anchor's."""
        if not self._anchor:
            return False
        cosines = np.array([vector for _, vector in self._anchor]) @ np.array([vector for _, vector in keyframes]).T
        if cosines.max() >= self._calibration.certain_copy:
            return True
        # A copy that is cropped or captioned has moved as far as another take, so only its keypoints give it away.
        for pair in np.argsort(-cosines, axis=None)[:_MAX_PAIRS]:
            ours, theirs = np.unravel_index(pair, cosines.shape)
            is_possible = cosines[ours, theirs] >= self._calibration.possible_copy
            if is_possible and self._lines_up(self._anchor[ours][0], keyframes[theirs][0]):
                return True
        return False

    def _lines_up(self, ours: KeyframeRecord, theirs: KeyframeRecord) -> bool:
        from rushes.objects.keypoints import describe
        from rushes.objects.matching import place
        from rushes.objects.template import WHOLE_FRAME, Template

        with suppress(InvalidArgumentError, FileNotFoundError):  # The picture is flat, or has just been swept.
            keypoints = describe(self._catalog.grey_keyframe(theirs, _SIDE_PIXELS, self._scope), None, _MAX_KEYPOINTS)
            if ours.keyframe not in self._templates:
                picture = self._catalog.grey_keyframe(ours, _SIDE_PIXELS, self._scope)
                self._templates[ours.keyframe] = Template.of(picture, variants=WHOLE_FRAME)
            placement = place(self._templates[ours.keyframe], keypoints)
            return placement is not None and placement.inliers >= _MIN_INLIERS
        return False
