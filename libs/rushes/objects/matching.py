"""Places a template among a picture's keypoints: the ratio test, and then RANSAC."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from rushes.objects.keypoints import Keypoints
from rushes.objects.template import Template, frames_of
from rushes.types.arrays import Floats, Indices, Mask

_MAX_DISTANCE_RATIO = 0.9
_SAME_PLACE = 0.04  # of the template's size
_MAX_TESTED, _MAX_PAIRS = 400, 200
_MIN_INLIERS = 5
_MIN_HOMOGRAPHY_INLIERS = 14  # Fewer get an affine map
_MAX_TRIES = 3
_GRID = 5
_MIN_EXPLAINED_SHARE = 0.4  # of the grid's cells in which the picture has keypoints


@dataclass(frozen=True)
class Placement:
    homography: Floats  # from the template to the picture
    inliers: int
    inlier_share: float  # of the keypoints that the picture has within the object


def projected(homography: Floats, points: Floats) -> Floats:
    return np.asarray(cv2.perspectiveTransform(np.asarray(points, np.float32)[None], homography)[0], np.float32)


def magnification(template: Template, homography: Floats) -> float:
    """Return how many of the picture's pixels one of the template's spans, on average."""
    area = cv2.contourArea(projected(homography, template.corners))
    return float(np.sqrt(area / template.picture.size))


def place(template: Template, seen: Keypoints) -> Placement | None:
    """Return where the template is among a picture's keypoints, or None if it is not there.

    A station's logo, in the corner of both pictures, agrees with itself but explains no more. So a fit that explains
    little is set aside, and the other matches are tried.
    """
    if len(seen) < _MIN_INLIERS:
        return None
    template_rows, seen_rows = _match_descriptors(template, seen)
    sources, targets = template.keypoints.points[template_rows], seen.points[seen_rows]
    maps = frames_of(seen[seen_rows]) @ np.linalg.inv(template.frames[template_rows])
    agree = _agreement(sources, targets, maps)
    for _ in range(_MAX_TRIES):
        if agree.sum(axis=1).max(initial=0) < _MIN_INLIERS:
            break
        rough = agree[np.argmax(agree.sum(axis=1))].copy()
        if fitted := _fit(template, sources, targets, rough):
            homography, inliers = fitted
            if _explains(template, homography, seen.points, targets[inliers]):
                count = _count_distinct(targets[inliers])
                return Placement(homography, count, count / max(_count_within(template, homography, seen.points), 1))
            rough |= inliers
        agree[rough], agree[:, rough] = False, False
    return None


def is_plausible(template: Template, homography: Floats) -> bool:
    """Return whether a placement is possible: not mirrored, folded, vanishing, or seen edge-on."""
    depths = np.append(template.corners, np.ones((4, 1)), axis=1) @ homography[2]
    if not (np.isfinite(homography).all() and (depths * depths[0] > 0).all()):
        return False
    quad = projected(homography, template.corners)
    stretch = np.linalg.norm(quad - np.roll(quad, 1, axis=0), axis=1) / np.tile(template.picture.shape, 2)
    area = cv2.contourArea(quad, oriented=True)
    return bool(
        area > 150 and stretch.max() < 6 * stretch.min() and area > template.picture.size * stretch.max() ** 2 / 10
    )


def _match_descriptors(template: Template, seen: Keypoints) -> tuple[Indices, Indices]:
    """Return the rows of the template's and the seen keypoints that match.

    Each seen keypoint is paired with its nearest in the template, if that is clearly nearer than any from elsewhere on
    the object.
    """
    points = template.keypoints.points
    distances = np.append(seen.descriptors, np.ones((len(seen), 1), np.float32), axis=1) @ template.distances
    nearest, lengths = distances.argmin(axis=1), np.sum(seen.descriptors**2, axis=1)
    best = distances[np.arange(len(seen)), nearest] + lengths
    likeliest = np.argsort(best, kind="stable")[:_MAX_TESTED]
    distances, nearest, lengths, best = distances[likeliest], nearest[likeliest], lengths[likeliest], best[likeliest]
    rows, second = np.arange(len(best)), np.full(len(best), np.nan)
    reach, runner_up = _SAME_PLACE * max(template.picture.shape), nearest
    for _ in range(5):  # Its variants give the same point several times.
        distances[rows, runner_up] = np.inf
        runner_up = distances.argmin(axis=1)
        settled = np.isnan(second) & (np.linalg.norm(points[runner_up] - points[nearest], axis=1) > reach)
        second[settled] = (distances[rows, runner_up] + lengths)[settled]
    ratios = best / np.maximum(np.where(np.isnan(second), distances[rows, runner_up] + lengths, second), 1e-9)
    kept = np.argsort(ratios, kind="stable")[:_MAX_PAIRS]
    kept = kept[ratios[kept] < _MAX_DISTANCE_RATIO**2]
    return nearest[kept], likeliest[kept]


def _agreement(sources: Floats, targets: Floats, maps: Floats) -> Mask:
    """Return, at [i, j], whether pair j lies roughly where the size and angle of pair i say that it should."""
    offsets = maps @ _differences(sources)
    miss = np.linalg.norm(offsets - _differences(targets), axis=1)
    flat, scales = maps.reshape(-1, 4), np.sqrt(np.abs(np.linalg.det(maps)))
    alike = flat @ flat.T > 0.75 * np.outer(*[np.linalg.norm(flat, axis=1)] * 2)
    alike &= np.abs(np.log(scales[:, None] / scales)) < 0.5
    return np.asarray(alike & (miss < 4 + 0.3 * np.linalg.norm(offsets, axis=1)))


def _differences(points: Floats) -> Floats:
    """Return point j less point i at [i, :, j]. NumPy is three times as slow with x and y on the last axis."""
    return np.asarray(points.T.copy() - points[:, :, None])


def _fit(template: Template, sources: Floats, targets: Floats, rough: Mask) -> tuple[Floats, Mask] | None:
    """Return a homography fitted to the `rough` pairs, and its inliers; or None if it is weak or implausible."""
    tolerance = float(np.clip(0.02 * np.ptp(targets[rough], axis=0).max(), 2, 4))
    affine, _ = cv2.estimateAffine2D(
        sources[rough], targets[rough], method=cv2.RANSAC, ransacReprojThreshold=2 * tolerance
    )
    if affine is None:
        return None

    def within(homography: Floats, reach: float) -> Mask:
        return np.asarray(np.linalg.norm(projected(homography, sources) - targets, axis=1) < reach)

    best = np.vstack([affine, [0, 0, 1]])
    for _ in range(2):
        near = within(best, 4 * tolerance) | rough
        if _count_distinct(targets[near]) >= _MIN_HOMOGRAPHY_INLIERS:
            full: Any = cv2.findHomography(sources[near], targets[near], cv2.USAC_MAGSAC, tolerance)[0]
            if (
                full is not None
                and is_plausible(template, full)
                and within(full, tolerance).sum() > within(best, tolerance).sum()
            ):
                best = full
    inliers = within(best, 1.5 * tolerance)
    enough = min(_count_distinct(targets[inliers]), _count_distinct(sources[inliers])) >= _MIN_INLIERS
    return (best, inliers) if enough and is_plausible(template, best) else None


def _explains(template: Template, homography: Floats, seen: Floats, inliers: Floats) -> bool:
    """Return whether the inliers cover enough of the parts of the object in which both pictures have keypoints."""

    def cells(points: Floats) -> Floats:
        return np.histogramdd(points[:, ::-1], _GRID, [(0, side) for side in template.picture.shape])[0]

    back = np.linalg.inv(homography)
    matched = cells(projected(back, inliers)) > 0
    expected = matched | ((cells(projected(back, seen)) >= 4) & (cells(template.keypoints.points) >= 4))
    return bool(matched.sum() >= max(_MIN_EXPLAINED_SHARE * expected.sum(), 3))


def _count_within(template: Template, homography: Floats, seen: Floats) -> int:
    on_template = projected(np.linalg.inv(homography), seen)
    return _count_distinct(seen[((on_template >= 0) & (on_template < template.picture.shape[::-1])).all(axis=1)])


def _count_distinct(points: Floats) -> int:
    return len(np.unique(np.rint(points / 2) @ [1, 4096]))
