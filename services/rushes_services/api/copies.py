"""Tells, from keyframes alone, whether a segment holds the very footage of an anchor."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from rushes.errors import InvalidArgumentError
from rushes.media.reel import Pixels
from rushes.retrieve.margins import Vectors
from rushes.store.blobs import Blobs
from rushes.store.entries import Entry
from rushes_services.runtime.samples import grey

_SURELY, _PERHAPS = 0.97, 0.82  # cosines
_PAIRS = 2
_LEAST_INLIERS = 20


class Copies:
    def __init__(self, blobs: Blobs, anchor: Sequence[tuple[Entry, Vectors]]) -> None:
        self._blobs, self._anchor = blobs, anchor
        self._grey = cache(self._read)

    def among(self, keyframes: Sequence[tuple[Entry, Vectors]]) -> bool:
        """A copy that is cropped or captioned has moved as far as another take; only its keypoints give it away."""
        if not self._anchor:
            return False
        cosines = np.array([ours for _, ours in self._anchor]) @ np.array([theirs for _, theirs in keyframes]).T
        if cosines.max() >= _SURELY:
            return True
        nearest = zip(*np.unravel_index(np.argsort(-cosines, axis=None)[:_PAIRS], cosines.shape), strict=True)
        return any(cosines[a, b] >= _PERHAPS and self._line_up(self._anchor[a][0], keyframes[b][0]) for a, b in nearest)

    def _line_up(self, ours: Entry, theirs: Entry) -> bool:
        from rushes.objects.keypoints import describe
        from rushes.objects.matching import place
        from rushes.objects.template import WHOLE_FRAME, Template

        with suppress(InvalidArgumentError, FileNotFoundError):  # It is flat, or has just been swept.
            template = Template.of(self._grey(ours.keyframe), variants=WHOLE_FRAME)
            placement = place(template, describe(self._grey(theirs.keyframe), None, 900))
            return placement is not None and placement.inliers >= _LEAST_INLIERS
        return False

    def _read(self, keyframe: str) -> Pixels:
        return grey(self._blobs.get(keyframe))
