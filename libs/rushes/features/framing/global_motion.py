"""Measures how the camera has moved between two frames, from corners that are tracked by Lucas and Kanade's method.

Corners that stay still and corners that move together are two accounts of the camera. One is believed only if its
corners lie all over the picture, since a person, a logo or a crawl takes up only part of it.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from rushes.types.arrays import Floats, Pixels

SIDE = 320  # pixels, of a frame's longer side

_COLUMNS, _ROWS = 12, 7  # Each cell gives one corner, so that sharp lettering has no more votes than a soft scene.
_SCENE_BAND = (0.12, 0.74)  # of the height. Logos and clocks lie above it, and banners and crawls below.
_MARGIN = 0.04  # of the width, on each side
_MIN_CORNER_STRENGTH = 1e-4
_WINDOW, _PYRAMID_LEVELS = 13, 3
_ENOUGH_ITERATIONS = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.02
_MIN_TRACKED_SHARE = 0.5
_MAX_ROUND_TRIP_PIXELS = 1.0
_STILL_PIXELS = 0.3
_FIT_PIXELS, _FIT_SHARE = 0.35, 0.12  # A corner may miss by so much, plus this share of the usual displacement.
_MIN_CORNERS = 10
_MIN_FITTING_SHARE = 0.4  # of the corners that move
_MIN_SPREAD = 0.3  # of the scene's area, for the corners that an account rests on
_MAX_RIVAL_SPREAD = 0.6  # of that account's spread, for the corners that speak against it


class CameraMotion(NamedTuple):
    """Says how far the camera has turned and zoomed."""

    right: float = 0.0  # in picture widths
    up: float = 0.0  # in picture heights
    zoom: float = 0.0  # the natural logarithm of the magnification


def camera_motion(before: Pixels, after: Pixels) -> CameraMotion | None:
    """Return the motion between two grey frames of up to `SIDE` pixels, or None if they do not show it clearly."""
    if before.shape != after.shape:
        return None
    starts, ends = _tracked_corners(before, after)
    is_still = np.linalg.norm(ends - starts, axis=1) < _STILL_PIXELS
    transform, fits = _common_motion(starts, ends, ~is_still)

    def spread(chosen: NDArray[np.bool_]) -> float:
        return _spread(starts[chosen], before.shape)

    if transform is not None and _prevails(spread(fits), spread(is_still & ~fits)):
        return _as_camera_motion(transform, before.shape)
    if _prevails(spread(is_still), spread(fits & ~is_still)):
        return CameraMotion()
    return None


def _prevails(spread: float, rival_spread: float) -> bool:
    return spread >= _MIN_SPREAD and rival_spread <= _MAX_RIVAL_SPREAD * spread


def _tracked_corners(before: Pixels, after: Pixels) -> tuple[Floats, Floats]:
    """Return where the corners that can be tracked are in each of two frames, in shape (n, 2)."""
    corners = _corners(before)
    if len(corners) < _MIN_CORNERS:
        return corners[:0], corners[:0]
    tracked = _track(before, after, corners, np.zeros(2, np.float32))
    if len(tracked[0]) >= _MIN_TRACKED_SHARE * len(corners):
        return tracked
    # A fast pan goes further than the tracker looks, so phase correlation tells it where to begin.
    retried = _track(before, after, corners, _overall_shift(before, after))
    return max(tracked, retried, key=lambda pair: len(pair[0]))


def _track(before: Pixels, after: Pixels, starts: Floats, shift: Floats) -> tuple[Floats, Floats]:
    """Track corners from a guess at their shift, and keep those that come back when they are tracked backwards."""
    ends, is_found = _flow(before, after, starts, shift)
    returns, is_back = _flow(after, before, ends, -shift)
    is_kept = is_found & is_back & (np.linalg.norm(returns - starts, axis=1) < _MAX_ROUND_TRIP_PIXELS)
    return starts[is_kept], ends[is_kept]


def _flow(before: Pixels, after: Pixels, starts: Floats, shift: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    ends, is_found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        starts,
        starts + shift,
        winSize=(_WINDOW, _WINDOW),
        maxLevel=_PYRAMID_LEVELS,
        criteria=_ENOUGH_ITERATIONS,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return np.asarray(ends, np.float32), is_found.ravel().astype(bool)


def _overall_shift(before: Pixels, after: Pixels) -> Floats:
    """Return roughly how far the scene has moved, as x and y."""
    scenes = [cv2.pyrDown(frame[_scene(frame.shape)]).astype(np.float32) for frame in (before, after)]
    shift, _ = cv2.phaseCorrelate(scenes[0], scenes[1], cv2.createHanningWindow(scenes[0].shape[::-1], cv2.CV_32F))
    return 2 * np.array(shift, np.float32)


def _scene(shape: tuple[int, ...]) -> tuple[slice, slice]:
    """Return the rows and the columns of a frame that are looked at. They hold a whole number of cells."""
    height, width = shape
    top, bottom = (round(edge * height) for edge in _SCENE_BAND)
    left = round(_MARGIN * width)
    return slice(top, bottom - (bottom - top) % _ROWS), slice(left, width - left - (width - 2 * left) % _COLUMNS)


def _corners(frame: Pixels) -> Floats:
    """Return the strongest corner of each cell of the scene that has one, as x and y."""
    scene_rows, scene_columns = _scene(frame.shape)
    scene = frame[scene_rows, scene_columns]
    cell_height, cell_width = scene.shape[0] // _ROWS, scene.shape[1] // _COLUMNS
    if min(cell_height, cell_width) < 2:
        return np.zeros((0, 2), np.float32)
    strengths = cv2.cornerMinEigenVal(scene, 5).reshape(_ROWS, cell_height, _COLUMNS, cell_width)
    cells = strengths.swapaxes(1, 2).reshape(_ROWS, _COLUMNS, -1)
    rows, columns = np.nonzero(cells.max(axis=2) > _MIN_CORNER_STRENGTH)
    y, x = np.divmod(cells.argmax(axis=2)[rows, columns], cell_width)
    corners = np.column_stack([columns * cell_width + x, rows * cell_height + y])
    return np.asarray(np.add(corners, (scene_columns.start, scene_rows.start)), np.float32)


def _common_motion(starts: Floats, ends: Floats, moves: NDArray[np.bool_]) -> tuple[Floats | None, NDArray[np.bool_]]:
    """Return the similarity transform that most moving corners share, and which of all the corners fit it."""
    none_fit = np.zeros(len(starts), bool)
    if moves.sum() < _MIN_CORNERS:
        return None, none_fit
    tolerance = _FIT_PIXELS + _FIT_SHARE * float(np.median(np.linalg.norm(ends - starts, axis=1)[moves]))
    transform, inliers = cv2.estimateAffinePartial2D(
        starts[moves], ends[moves], ransacReprojThreshold=tolerance, maxIters=200
    )
    if transform is None or inliers.sum() < max(_MIN_CORNERS, _MIN_FITTING_SHARE * moves.sum()):
        return None, none_fit
    errors = np.linalg.norm(starts @ transform[:, :2].T + transform[:, 2] - ends, axis=1)
    return np.asarray(transform, np.float32), errors < tolerance


def _spread(corners: Floats, shape: tuple[int, ...]) -> float:
    """Return the share of the scene that some corners enclose, or 0 if they are too few to tell."""
    if len(corners) < _MIN_CORNERS:
        return 0.0
    rows, columns = _scene(shape)
    return float(cv2.contourArea(cv2.convexHull(corners)) / (rows.stop - rows.start) / (columns.stop - columns.start))


def _as_camera_motion(transform: Floats, shape: tuple[int, ...]) -> CameraMotion:
    height, width = shape
    middle = np.array([width / 2, height / 2])
    x, y = transform[:, :2] @ middle + transform[:, 2] - middle
    return CameraMotion(right=float(-x / width), up=float(y / height), zoom=math.log(math.hypot(*transform[:, 0])))
