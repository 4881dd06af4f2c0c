"""Whether two shots that match are the same footage, and not just the same scene; and how they line up in time."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from rushes.objects.flow_tracker import FlowTracker
from rushes.objects.tracking import Sighting, Timed
from rushes.objects.verification import pixel_similarity
from rushes.types.arrays import Floats, Pixels

STILL = math.inf  # in place of an offset, where nothing moves to line the two up by

_SIDE = 128  # pixels
_ALIKE = 0.6
_NOISE = 2.5  # grey levels
_STILL = 3  # pixels that change; with fewer, a shot is a still picture
_SAME_STILL = 0.8
_SAME_MOTION = 0.7  # correlation
_BACK = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
_TRIED = 30  # frames: in slow movement, many look alike


def offset(sighting: Sighting, ours: Sequence[Timed], theirs: Sequence[Timed]) -> float | None:
    """What to add to our time to get theirs; None if they differ.

    `ours` are the template's own frame and one a little later or earlier. A second take, from the same camera,
    looks the same but does not change in the same way; and that is also what captions and grading leave alone.
    """
    template, times = sighting.template, np.array([time for time, _ in theirs])
    (time, first), (other_time, other) = ours
    height, width = template.picture.shape
    size = [max(round(side * _SIDE / max(height, width)), 8) for side in (width, height)]
    onto = np.diag([width / size[0], height / size[1], 1])
    first_small, other_small = (_small(picture, size) for picture in (first, other))

    def unwarped(picture: Pixels, homography: Floats) -> Floats:
        back, fine = homography @ onto @ np.diag([1, 1, 2]), [2 * side for side in size]
        return _small(
            cv2.warpPerspective(picture.astype(np.float32), back, fine, flags=_BACK, borderValue=np.nan), size
        )

    placed, anchor = {}, int(np.argmin(np.abs(times - sighting.frame.time)))
    follower = FlowTracker(template, np.eye(3), template.picture)  # From our frame: theirs may have a caption.
    for onward in (range(anchor, len(theirs)), range(anchor, -1, -1)):
        homography = sighting.placement.homography
        for at in onward:
            placed[at] = homography = follower.moved(homography, theirs[at][1])
    merits = {at: _correlation(first_small, unwarped(theirs[at][1], own)) for at, own in placed.items()}

    change, found = _above_noise(other_small - first_small), {}
    for at in sorted(merits, key=lambda at: -merits[at])[:_TRIED]:
        homography = follower.moved(placed[at], theirs[at][1])
        if (alike := pixel_similarity(template, homography, theirs[at][1])) >= _ALIKE:
            then = theirs[int(np.argmin(np.abs(times - times[at] - (other_time - time))))][1]
            now = unwarped(theirs[at][1], homography)
            their_change = _above_noise(unwarped(then, homography) - now)
            if not _is_still(change):
                found[at] = _correlation(change, their_change)
            elif alike >= _SAME_STILL and _is_still(their_change):
                return STILL
    best = max(found, key=lambda at: found[at], default=None)
    return float(times[best] - time) if best is not None and found[best] > _SAME_MOTION else None


def _above_noise(change: Floats) -> Floats:
    return np.asarray(change - change.clip(-_NOISE, _NOISE))


def _is_still(change: Floats) -> bool:
    return bool(np.sum(np.abs(change) > _NOISE) < _STILL)


def _small(picture: cv2.typing.MatLike, size: list[int]) -> Floats:
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.float32)


def _correlation(one: Floats, other: Floats) -> float:
    """Where both are known."""
    known = ~np.isnan(other)
    if known.mean() < 0.1:
        return 0.0
    one, other = one[known] - one[known].mean(), other[known] - other[known].mean()
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))
