"""Tells whether a segment is a copy of an anchor: its very footage, with nothing else said over it."""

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
_MIN_TRIPLES = 6  # Fewer runs of three words cannot tell one commentary from another.
_REPEATED_SHARE = (
    1 / 3
)  # of those runs. Two transcripts of one recording have far more in common, and two reports less.


class CopyDetector:
    """Recognises copies of one anchor."""

    def __init__(self, backend: Backend, anchor: Sequence[Keyframe], spoken: Sequence[str], scope: SearchScope) -> None:
        """`spoken` is the terms of what is said in the anchor's story."""
        self._catalog = backend.catalog
        self._calibration = backend.calibration.pictures
        self._anchor = anchor
        self._triples = _triples(spoken)
        self._scope = scope
        self._templates: dict[str, Template] = {}

    def is_copy(self, keyframes: Sequence[Keyframe], spoken: Sequence[str]) -> bool:
        """Return whether a segment is a copy, given its keyframes and the terms of what is said in its story.

        Pictures alone cannot tell: a fixed camera, or a frame of graphics, lines up in items that share no footage.
        """
        return not self._says_other_things(_triples(spoken)) and self._shares_a_picture(keyframes)

    def _says_other_things(self, triples: set[tuple[str, ...]]) -> bool:
        fewer = min(len(triples), len(self._triples))
        return fewer >= _MIN_TRIPLES and len(triples & self._triples) < _REPEATED_SHARE * fewer

    def _shares_a_picture(self, keyframes: Sequence[Keyframe]) -> bool:
        """Return whether any of the keyframes is a copy of one of the anchor's."""
        if not (self._anchor and keyframes):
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


def _triples(terms: Sequence[str]) -> set[tuple[str, ...]]:
    return set(zip(terms, terms[1:], terms[2:], strict=False))
