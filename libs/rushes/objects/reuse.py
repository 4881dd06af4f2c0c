"""Tells whether two shots that match are the same footage, not just the same scene, and lines them up in time."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from rushes.objects.flow_tracker import FlowTracker
from rushes.objects.matching import magnification, projected
from rushes.objects.sighting import Sighting, Timed
from rushes.objects.template import Template
from rushes.types.arrays import Floats, Pixels

STILL = math.inf  # in place of an offset, where nothing moves to line the two up by

_SIDE = 128  # pixels
_MIN_SIMILARITY = 0.6
_NOISE_LEVELS = 2.5
_MIN_CHANGED_PIXELS = 3  # With fewer, a shot is a still picture
_MIN_STILL_SIMILARITY = 0.8
_MIN_MOTION_CORRELATION = 0.7
_INVERSE_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
_MAX_FRAMES_TRIED = 30  # In slow movement, many look alike

_COMPARED_SIDE = 80  # pixels, the most at which two frames' blocks are compared
_BLOCK, _SMALL_BLOCK = 10, 7
_MIN_TEXTURE = 3.0  # grey levels, as a standard deviation
_MIN_BLOCK_CORRELATION = 0.6  # of two blocks that agree
_MIN_VISIBLE_SHARE = 0.2  # of the frame: another may share a corner with it


def offset(sighting: Sighting, ours: Sequence[Timed], theirs: Sequence[Timed]) -> float | None:
    """Return what to add to our time to get theirs, or None if the footage differs.

    `ours` are the template's own frame and one a little later or earlier. A second take, from the same camera, looks
    the same but does not change in the same way; and that is also what captions and grading leave alone.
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
            cv2.warpPerspective(picture.astype(np.float32), back, fine, flags=_INVERSE_WARP, borderValue=np.nan), size
        )

    placed, anchor = {}, int(np.argmin(np.abs(times - sighting.frame.time)))
    tracker = FlowTracker(template, np.eye(3), template.picture)  # From our frame: theirs may have a caption.
    for onward in (range(anchor, len(theirs)), range(anchor, -1, -1)):
        homography = sighting.placement.homography
        for index in onward:
            placed[index] = homography = tracker.moved(homography, theirs[index][1])
    correlations = {
        index: _correlation(first_small, unwarped(theirs[index][1], placement)) for index, placement in placed.items()
    }

    change, motion_correlations = _above_noise(other_small - first_small), {}
    for index in sorted(correlations, key=lambda index: -correlations[index])[:_MAX_FRAMES_TRIED]:
        homography = tracker.moved(placed[index], theirs[index][1])
        similarity = _block_similarity(template, homography, theirs[index][1])
        if similarity >= _MIN_SIMILARITY:
            then = theirs[int(np.argmin(np.abs(times - times[index] - (other_time - time))))][1]
            now = unwarped(theirs[index][1], homography)
            their_change = _above_noise(unwarped(then, homography) - now)
            if not _is_still(change):
                motion_correlations[index] = _correlation(change, their_change)
            elif similarity >= _MIN_STILL_SIMILARITY and _is_still(their_change):
                return STILL
    best = max(motion_correlations, key=lambda index: motion_correlations[index], default=None)
    return (
        float(times[best] - time) if best is not None and motion_correlations[best] > _MIN_MOTION_CORRELATION else None
    )


def _block_similarity(template: Template, homography: Floats, picture: Pixels) -> float:
    """Return the share of the template's textured blocks, of those in view, that correlate with the picture's."""
    height, width = template.picture.shape
    magnified = magnification(template, homography)
    scale = min(_COMPARED_SIDE / np.sqrt(height * width), magnified)
    block = _BLOCK if scale * min(height, width) >= 5 * _BLOCK else _SMALL_BLOCK
    across, down = (max(round(scale * side / block), 2) for side in (width, height))
    size = (across * block, down * block)
    expected = cv2.resize(template.picture, size, interpolation=cv2.INTER_AREA)

    oversampling = int(np.clip(magnified / scale, 1, 4))  # sampled finely and then averaged, as the template was
    x, y = width / size[0] / oversampling, height / size[1] / oversampling
    onto = homography @ np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
    fine = (oversampling * size[0], oversampling * size[1])
    actual = cv2.resize(
        cv2.warpPerspective(picture, onto, fine, flags=_INVERSE_WARP), size, interpolation=cv2.INTER_AREA
    )

    centres = projected(onto, (np.mgrid[:down, :across][::-1].reshape(2, -1).T + 0.5) * block * oversampling)
    expected_blocks, actual_blocks = (
        _centred_blocks(np.asarray(pixels, np.float32), block) for pixels in (expected, actual)
    )
    textured = expected_blocks.std(axis=1) > _MIN_TEXTURE
    judged = textured & ((centres >= 0) & (centres < picture.shape[::-1])).all(axis=1)
    correlations = np.mean(expected_blocks * actual_blocks, axis=1) / (
        expected_blocks.std(axis=1) * actual_blocks.std(axis=1) + 1
    )
    agreeing = np.sum(correlations[judged] > _MIN_BLOCK_CORRELATION)
    return float(agreeing / judged.sum()) if agreeing >= max(_MIN_VISIBLE_SHARE * textured.sum(), 2) else 0.0


def _centred_blocks(picture: Floats, side: int) -> Floats:
    smooth = cv2.GaussianBlur(picture, (3, 3), 0.8)
    blocks = smooth.reshape(len(smooth) // side, side, -1, side).swapaxes(1, 2).reshape(-1, side * side)
    return np.asarray(blocks - blocks.mean(axis=1, keepdims=True))


def _above_noise(change: Floats) -> Floats:
    return np.asarray(change - change.clip(-_NOISE_LEVELS, _NOISE_LEVELS))


def _is_still(change: Floats) -> bool:
    return bool(np.sum(np.abs(change) > _NOISE_LEVELS) < _MIN_CHANGED_PIXELS)


def _small(picture: cv2.typing.MatLike, size: list[int]) -> Floats:
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.float32)


def _correlation(first: Floats, second: Floats) -> float:
    """Return the correlation of two pictures, over the pixels that are not NaN in the second."""
    known = ~np.isnan(second)
    if known.mean() < 0.1:
        return 0.0
    first, second = first[known] - first[known].mean(), second[known] - second[known].mean()
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-6))
